import { setFlagsFromString } from "node:v8";

const GROWTH_PERCENT = 30;
/** The limit stays while the heap is larger, which it is until the change has been indexed too. */
const USUAL_HEAP_BYTES = 100 * 1024 ** 2;
const CHECK_MS = 60_000;

let timer: NodeJS.Timeout | undefined;

/**
 * V8 lets garbage grow to three times what is alive before it collects. That is quickest for everyday work, but
 * doubles the memory that a change of very many files takes. This has it collect sooner for a while.
 */
export function limitHeapGrowth(): void {
  setFlagsFromString(`--heap-growing-percent=${GROWTH_PERCENT}`);
  clearInterval(timer);
  timer = setInterval(() => {
    if (process.memoryUsage().heapUsed > USUAL_HEAP_BYTES) return;
    setFlagsFromString("--heap-growing-percent=0");
    clearInterval(timer);
  }, CHECK_MS).unref();
}
