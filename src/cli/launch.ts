import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { userFolder } from "../client/user-folders.ts";
import { quietly, replaceFile } from "../system/files.ts";
import { builtin } from "./builtins.ts";

/**
 * Bundles, each the text of a function: the program, a smaller one for the everyday commands, and each parser.
 * They lie beside this file. The one-file client holds the program here, and the parsers compressed.
 */
declare const PROGRAM: string | undefined;
declare const PARSERS: Record<string, string | null>;
declare const PROGRAM_HASH: string;

const folder = join(userFolder("cache"), "code");
const prefix = `${PROGRAM_HASH}-${process.version}-${process.arch}-`;
const command = process.argv.slice(2, 4).find((word) => /^[a-z]{1,20}$/.test(word)) ?? "";
// With `--project`, an error's hint is completed from the list of all commands.
const isEveryday =
  /^(checkout|status|submit|sync)$/.test(process.argv[process.argv[2] === "--json" ? 3 : 2] ?? "") &&
  !process.argv.some((word) => word.startsWith("--project"));
const program = isEveryday && PROGRAM === undefined ? "everyday" : "program";
const parsers = new Map<string, unknown>();
run(PROGRAM ?? readFileSync(join(__dirname, `${program}.js`), "latin1"), `${program}-${command}`);

function load(id: string): unknown {
  if (!Object.hasOwn(PARSERS, id)) return id.startsWith("node:") ? builtin(id) : require(id);
  if (!parsers.has(id)) parsers.set(id, run(parserSource(id).toString("latin1"), `parser-${id}`));
  return parsers.get(id);
}

function parserSource(id: string): Buffer {
  const packed = PARSERS[id];
  if (!packed) return readFileSync(join(__dirname, "parsers", `${id}.js`));
  return require("node:zlib").brotliDecompressSync(Buffer.from(packed, "base64"));
}

/** Compiling the program would take a fifth of a submit, so V8 keeps what each command compiled. */
function run(source: string, cacheName: string): unknown {
  const file = join(folder, prefix + cacheName);
  const cachedData = quietly(() => readFileSync(file));
  const script = new Script(source, { filename: __filename, cachedData });
  if (!cachedData || script.cachedDataRejected)
    process.once("exit", (code) => code === 0 && quietly(() => save(script, file)));
  const module = { exports: {} };
  script.runInThisContext()(load, module);
  return module.exports;
}

function save(script: Script, file: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const name of readdirSync(folder))
    if (!name.startsWith(prefix)) rmSync(join(folder, name), { force: true });
  // V8 trusts these bytes, so they must never be torn.
  replaceFile(file, script.createCachedData(), { sync: true });
}
