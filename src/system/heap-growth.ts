import { setFlagsFromString } from "node:v8";

export const MANY_FILES = 20_000;
const GROWTH_PERCENT = 30;
/** The limit stays while the heap is larger. */
const USUAL_HEAP_BYTES = 100 * 1024 ** 2;
const CHECK_MS = 60_000;

let timer: NodeJS.Timeout | undefined;
let holdsGarbage = false;
let isKeptSmall = false;

/**
 * V8 lets garbage grow to three times what is alive before it collects. That is quickest for everyday work, but
 * doubles the memory that a change of very many files takes. This has it collect sooner for a while.
 */
export function limitHeapGrowth(): void {
  holdsGarbage = true;
  setFlagsFromString(`--heap-growing-percent=${GROWTH_PERCENT}`);
  clearInterval(timer);
  timer = setInterval(() => {
    if (isKeptSmall || process.memoryUsage().heapUsed > USUAL_HEAP_BYTES) return;
    setFlagsFromString("--heap-growing-percent=0");
    clearInterval(timer);
  }, CHECK_MS).unref();
}

/** Whether such a change has been read since the heap was last shrunk. */
export const holdsLargeChange = () => holdsGarbage;

/** Runs background work that follows a change of very many files, without adding to that change's peak. */
export async function inSmallHeap(work: () => Promise<void>): Promise<void> {
  holdsGarbage = false;
  isKeptSmall = true;
  // The young generation would at once grow back by 30 MB.
  setFlagsFromString("--semi-space-growth-factor=1");
  try {
    await shrinkHeap();
    await work();
  } finally {
    isKeptSmall = false;
    setFlagsFromString("--semi-space-growth-factor=2");
  }
}

/** Unlike `gc()`, the inspector's collection returns memory to the system. Its session opens no port. */
async function shrinkHeap(): Promise<void> {
  const session = new (await import("node:inspector/promises")).Session();
  session.connect();
  await session.post("HeapProfiler.collectGarbage");
  session.disconnect();
}
