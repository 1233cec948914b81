// Builds dist/: the one-file client, the SDK, the server with its workers, and the web app. `--types` adds the SDK's types.
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { buildWeb } from "./build-web.js";
import { writeLicences } from "./licences.js";

const common = { bundle: true, platform: "node", target: "node20.19", metafile: true, logLevel: "warning" };

/** A small launcher runs the program, and keeps what V8 compiles of it. The one-file client holds both. */
async function buildClient() {
  const client = { ...common, format: "cjs", minify: true };
  const program = await build({
    ...client,
    entryPoints: ["src/cli/main.ts"],
    write: false,
    // Its main file loads its parts in a way that no bundler can follow.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    // `require` spares every command the start-up of Node's module loader.
    supported: { "dynamic-import": false },
  });
  const [{ text, hash }] = program.outputFiles;
  // The launcher reads it as Latin-1, which is quickest. The bundler escapes all but regular expressions.
  const escaped = text.replace(
    /[\u0080-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  const source = `(function(require){${escaped}})`;
  mkdirSync("dist", { recursive: true });
  writeFileSync("dist/program.js", source);
  const launcher = (outfile, PROGRAM) =>
    build({
      ...client,
      entryPoints: ["src/cli/launch.ts"],
      outfile,
      banner: { js: "#!/usr/bin/env node" },
      define: { PROGRAM, PROGRAM_HASH: JSON.stringify(Buffer.from(hash, "base64").toString("hex")) },
    });
  await launcher("dist/cairn.cjs", "undefined");
  await launcher("dist/one-file.cjs", JSON.stringify(source));
  return program;
}

rmSync("dist", { recursive: true, force: true });
const builds = await Promise.all([
  buildWeb(),
  buildClient(),
  // With its packages inside, it loads in half the time.
  build({
    ...common,
    entryPoints: ["src/mcp/index.ts"],
    outfile: "dist/mcp.js",
    format: "esm",
    minify: true,
  }),
  build({
    ...common,
    entryPoints: {
      index: "src/client/index.ts",
      agents: "src/agents/index.ts",
      server: "src/server/index.ts",
      "parse-worker": "src/documents/parse/worker.ts",
      "search-worker": "src/search/worker.ts",
    },
    outdir: "dist",
    format: "esm",
    splitting: true,
    chunkNames: "chunks/[name]-[hash]",
    packages: "external",
  }),
  build({
    ...common,
    entryPoints: ["src/client/browser.ts"],
    outfile: "dist/browser.js",
    platform: "browser",
    target: "es2022",
    format: "esm",
    minify: true,
  }),
]);
chmodSync("dist/cairn.cjs", 0o755);
writeLicences("dist/THIRD-PARTY-LICENCES.txt", builds);

if (process.argv.includes("--types")) {
  const flags = [
    "--noEmit",
    "false",
    "--declaration",
    "--emitDeclarationOnly",
    "--rootDir",
    "src",
    "--outDir",
    "dist/types",
  ];
  execFileSync("node_modules/.bin/tsc", flags, { stdio: ["ignore", 2, 2] });
}
