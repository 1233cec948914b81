// Builds dist/bun/: the client's bundles as Bun's bytecode, and what a server needs to make and hand out executables.
import assert from "node:assert";
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { tsImport } from "tsx/esm/api";

const { BUN_ENVIRONMENT, workingBun } = await tsImport("../src/system/bun.ts", import.meta.url);

function shellScript(name) {
  const text = readFileSync(`src/cli/shell/${name}`, "utf8");
  return text.replace(/^#include (.+)\n/gm, (_, included) => shellScript(included));
}

/** The start of a file that both the shell and Node can run. */
export function shellHeader() {
  const script = shellScript("package.sh");
  assert(!script.includes("*/"), "The script would end the comment that hides it from Node.");
  return `#!/bin/sh\n":" /*\n${script}*/`;
}

export async function buildForBun({ program, everyday, parsers }) {
  const { outputFiles } = await build({
    entryPoints: ["src/cli/launch-bun.ts"],
    bundle: true,
    platform: "node",
    define: { PARSERS: JSON.stringify(parsers.map(({ name }) => name)) },
    write: false,
  });
  const entry = ({ source }) => `const PROGRAM = ${source};\n${outputFiles[0].text}`;
  mkdirSync("dist/bun", { recursive: true });
  writeFileSync("dist/bun/package.json", '{ "type": "commonjs" }\n');
  writeFileSync("dist/bun/executable.js", entry(program));
  writeFileSync("dist/bun/install.sh", shellScript("install.sh"));
  const bun = await workingBun(resolve("."));
  const compile = async ([name, bundle]) => {
    writeFileSync(`dist/bun/${name}.js`, entry(bundle));
    // Built where Bun does not run, the package still works on it, and starts more slowly.
    if (!bun) return;
    const flags = [
      "--bytecode",
      "--target=bun",
      "--format=cjs",
      "--minify-whitespace",
      "--outdir=.",
      "--allow-overwrite",
    ];
    await promisify(execFile)(bun, ["build", ...flags, `${name}.js`], {
      cwd: "dist/bun",
      env: BUN_ENVIRONMENT,
    });
  };
  await Promise.all(Object.entries({ program, everyday }).map(compile));
}
