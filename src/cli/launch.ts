import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { userFolder } from "../client/user-folders.ts";
import { quietly, replaceFile } from "../system/files.ts";

/** The bundle of main.ts, as the text of a function. It lies beside this file, or in the one-file client here. */
declare const PROGRAM: string | undefined;
declare const PROGRAM_HASH: string;

// Compiling the program would take a fifth of a submit, so V8 keeps what each command compiled.
const folder = join(userFolder("cache"), "code");
const prefix = `${PROGRAM_HASH}-${process.version}-${process.arch}-`;
const file = join(
  folder,
  prefix + (process.argv.slice(2, 4).find((word) => /^[a-z]{1,20}$/.test(word)) ?? ""),
);
const cachedData = quietly(() => readFileSync(file));
const source = PROGRAM ?? readFileSync(join(__dirname, "program.js"), "latin1");
const script = new Script(source, { filename: __filename, cachedData });
if (!cachedData || script.cachedDataRejected) process.once("exit", (code) => code === 0 && quietly(save));
script.runInThisContext()(require);

function save(): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const name of readdirSync(folder))
    if (!name.startsWith(prefix)) rmSync(join(folder, name), { force: true });
  // V8 trusts these bytes, so they must never be torn.
  replaceFile(file, script.createCachedData(), { sync: true });
}
