import { setFlagsFromString } from "node:v8";

const GROWTH_PERCENT = 30;
/** Long enough for the change to be indexed too. */
const HOLD_MS = 60_000;

let timer: NodeJS.Timeout | undefined;

/**
 * V8 lets garbage grow to three times what is alive before it collects. That is quickest for everyday work, but
 * doubles the memory that a change of very many files takes. This has it collect sooner for a while.
 */
export function limitHeapGrowth(): void {
  setFlagsFromString(`--heap-growing-percent=${GROWTH_PERCENT}`);
  clearTimeout(timer);
  timer = setTimeout(setFlagsFromString, HOLD_MS, "--heap-growing-percent=0").unref();
}
