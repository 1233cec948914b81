// Builds dist/: the clients for Bun and Node, the SDK, the server with its workers, and the web app. `--types` adds the SDK's types.
import assert from "node:assert";
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { chmodSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { brotliCompressSync } from "node:zlib";
import { build } from "esbuild";
import { buildForBun, shellHeader } from "./build-bun.js";
import { buildWeb } from "./build-web.js";
import { writeLicences } from "./licences.js";

const common = { bundle: true, platform: "node", target: "node20.19", metafile: true, logLevel: "warning" };

const client = { ...common, format: "cjs", minify: true };

/** Each has a bundle of its own, which a command reads only when it has such a file to parse. */
const PARSERS = ["js-yaml", "jsonc-parser", "markdown-it", "papaparse", "smol-toml", "toml-eslint-parser"];

/** So have the drivers of Office files. Theirs has its own copy of the merge engine, so no class of error is shared. */
const OFFICE = { name: "office-drivers", file: "./src/merge/drivers/office/index.ts" };

const OFFICE_APART = {
  name: "office-apart",
  setup: ({ onResolve }) =>
    onResolve({ filter: /\/office\/index\.ts$/ }, () => ({ path: OFFICE.name, external: true })),
};

const EVERYDAY_COMMANDS_ONLY = {
  name: "everyday-commands-only",
  setup: ({ onResolve }) =>
    onResolve({ filter: /\/commands\/index\.ts$/ }, () => ({
      path: resolve("src/cli/commands/everyday.ts"),
    })),
};

/** Writes a bundle as the text of a function, which the launcher calls. */
async function buildFunction(file, options) {
  const result = await build({ ...client, ...options, write: false });
  // The launcher reads it as Latin-1, which is quickest. The bundler escapes all but regular expressions.
  const escaped = result.outputFiles[0].text.replace(
    /[\u0080-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  const source = `(function(require,module){${escaped}})`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, source);
  return { ...result, source };
}

async function buildParser(name) {
  const result = await buildFunction(`dist/parsers/${name}.js`, {
    stdin: {
      contents: `module.exports = require("${name === OFFICE.name ? OFFICE.file : name}");`,
      resolveDir: ".",
    },
    supported: { "dynamic-import": false },
    // Its main file loads its parts in a way that no bundler can follow.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  });
  return { ...result, name };
}

/** A small launcher runs the program, and keeps what V8 compiles of it. The one-file client holds both. */
async function buildClient() {
  const options = {
    entryPoints: ["src/cli/main.ts"],
    external: PARSERS,
    // `require` spares every command the start-up of Node's module loader.
    supported: { "dynamic-import": false },
  };
  const [program, everyday] = await Promise.all([
    buildFunction("dist/program.js", { ...options, plugins: [OFFICE_APART] }),
    buildFunction("dist/everyday.js", { ...options, plugins: [OFFICE_APART, EVERYDAY_COMMANDS_ONLY] }),
  ]);
  const [{ imports }] = Object.values(program.metafile.outputs);
  const used = new Set(imports.map(({ path }) => path).filter((path) => !isBuiltin(path)));
  assert(
    [...used].every((path) => [...PARSERS, OFFICE.name].includes(path)),
    "The client imports a part of a parser's package.",
  );
  const parsers = await Promise.all([...used].map(buildParser));
  const bundles = [program, everyday, ...parsers];
  const launcher = (outfile, header, PROGRAM, pack) =>
    build({
      ...client,
      entryPoints: ["src/cli/launch.ts"],
      outfile,
      banner: { js: header },
      define: {
        PROGRAM,
        PARSERS: JSON.stringify(Object.fromEntries(parsers.map(({ name, source }) => [name, pack(source)]))),
        PROGRAM_HASH: JSON.stringify(hash("sha1", bundles.map(({ source }) => source).join("")).slice(0, 16)),
      },
    });
  const compressed = (source) => brotliCompressSync(source).toString("base64");
  await Promise.all([
    buildForBun({ program, everyday, parsers }),
    launcher("dist/cairn.cjs", shellHeader(), "undefined", () => null),
    launcher("dist/one-file.cjs", "#!/usr/bin/env node", JSON.stringify(program.source), compressed),
  ]);
  return bundles;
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
      "job-worker": "src/server/job-worker.ts",
      "parse-worker": "src/documents/parse/worker.ts",
      "search-worker": "src/search/worker.ts",
    },
    outdir: "dist",
    format: "esm",
    splitting: true,
    chunkNames: "chunks/[name]-[hash]",
    packages: "external",
    // On Bun its default export is undefined, so the SDK holds a copy.
    alias: { "@jest/diff-sequences": fileURLToPath(import.meta.resolve("@jest/diff-sequences")) },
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
writeLicences("dist/THIRD-PARTY-LICENCES.txt", builds.flat());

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
