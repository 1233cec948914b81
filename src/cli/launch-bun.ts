import { readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { builtin } from "./builtins.ts";
import { bundlesDir } from "./self.ts";

/** The build writes the program's bundle above this, so that Bun compiles both to bytecode. */
declare const PROGRAM: (load: (id: string) => unknown, module: object) => void;
declare const PARSERS: string[];

const parsers = new Map<string, unknown>();

enterWorkingFolder();
PROGRAM(load, { exports: {} });

function load(id: string): unknown {
  if (!PARSERS.includes(id)) return id.startsWith("node:") ? builtin(id) : require(id);
  if (!parsers.has(id)) {
    const source = readFileSync(join(bundlesDir(), "parsers", `${id}.js`), "latin1");
    const module = { exports: {} };
    process.getBuiltinModule("node:vm").runInThisContext(source)(load, module);
    parsers.set(id, module.exports);
  }
  return parsers.get(id);
}

/** shell/package.sh starts Bun elsewhere. */
function enterWorkingFolder(): void {
  const folder = process.env.CAIRN_FOLDER;
  delete process.env.CAIRN_FOLDER;
  try {
    if (folder !== undefined) process.chdir(folder);
  } catch {
    writeSync(2, "cairn: The current folder is gone, or closed to you.\nMove to another with `cd`.\n");
    process.exit(1);
  }
}
