import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { runInNewContext } from "node:vm";
import { initSync } from "@ironcalc/wasm";
import { calculate } from "../../../../formulas/calculate.ts";

const TIMEOUT_MS = 60_000;

initSync({ module: readFileSync(createRequire(import.meta.url).resolve("@ironcalc/wasm/wasm_bg.wasm")) });

/** Also throws if it takes too long. */
export const calculateInTime: typeof calculate = (book) =>
  runInNewContext("run()", { run: () => calculate(book) }, { timeout: TIMEOUT_MS });
