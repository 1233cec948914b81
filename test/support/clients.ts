import { resolve } from "node:path";
import { workingBun } from "../../src/system/bun.ts";

const LAUNCHER = resolve("dist/cairn.cjs");
export const BUN = await workingBun(resolve("."));

/** `bun`, which is what the package's `cairn` starts where it can, or `node`. */
export const CLIENT = process.env.CAIRN_TEST_CLIENT || "bun";
if (!["bun", "node"].includes(CLIENT)) throw new Error("CAIRN_TEST_CLIENT must be bun or node.");

/** Tests run the build as `node dist/cairn.cjs`, perhaps behind another program. This puts the chosen client there. */
export function onChosenClient(words, env = {}) {
  const at = words.findIndex((word, index) => word === process.execPath && words[index + 1] === LAUNCHER);
  if (at === -1 || CLIENT === "node") return words;
  // The launcher lets nothing be preloaded, so a command that is to crash goes around it.
  const preload = ["--preload", resolve("test/support/crash.cjs"), resolve("dist/bun/program.js")];
  return words.toSpliced(at, 2, ...(env.CRASH_AT && BUN ? [BUN, ...preload] : [LAUNCHER]));
}
