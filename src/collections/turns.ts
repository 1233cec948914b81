// Long loops on the main thread run in turns: every few milliseconds they yield, so that other requests are served.
import { setImmediate as yieldToEventLoop } from "node:timers/promises";

const TURN_MS = 3;
const TURN_STEPS = 2000;
const BYTES_AT_ONCE = 8 * 1024 ** 2;
const SLICE_BYTES = 1024 ** 2;

/** For one long piece of work: call the result at each step, and await it. Short work never waits. */
export function turnTaker(): () => Promise<void> | undefined {
  let [steps, since] = [0, performance.now()];
  const resume = () => {
    [steps, since] = [0, performance.now()];
  };
  return () =>
    ++steps < TURN_STEPS && performance.now() - since < TURN_MS ? undefined : yieldToEventLoop().then(resume);
}

/** A loop that lets other requests in while it runs. */
export async function eachInTurns<T>(
  items: Iterable<T>,
  visit: (item: T, index: number) => unknown,
): Promise<void> {
  const takeTurns = turnTaker();
  let index = 0;
  for (const item of items) {
    const pause = takeTurns();
    if (pause) await pause;
    const visited = visit(item, index++);
    if (visited instanceof Promise) await visited;
  }
}

/** The same for `map`, with up to `atOnce` items under way. */
export async function mapInTurns<T, R>(
  items: readonly T[],
  map: (item: T) => R | Promise<R>,
  atOnce = 1,
): Promise<R[]> {
  const results = new Array<R>(items.length);
  const takeTurns = turnTaker();
  let next = 0;
  let pause: Promise<void> | undefined;
  const worker = async () => {
    while (next < items.length) {
      const index = next++;
      pause ??= takeTurns()?.then(() => {
        pause = undefined;
      });
      if (pause) await pause;
      const result = map(items[index] as T);
      results[index] = result instanceof Promise ? await result : result;
    }
  };
  const stop = (error: unknown) => {
    next = items.length;
    throw error;
  };
  await Promise.all(Array.from({ length: Math.min(atOnce, items.length) }, () => worker().catch(stop)));
  return results;
}

/** How many items may be under way, up to `most`, if each holds its bytes in memory meanwhile. */
export function atOnceBySize<T>(
  items: readonly T[],
  sizeOf: (item: T) => number | undefined,
  most: number,
): number {
  const largest = items.reduce((size, item) => Math.max(size, sizeOf(item) ?? 0), 1);
  return Math.min(Math.ceil(BYTES_AT_ONCE / largest), most);
}

/** The same for `groupBy`. */
export async function groupInTurns<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Promise<Map<K, T[]>> {
  const groups = new Map<K, T[]>();
  await eachInTurns(items, (item) => {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  });
  return groups;
}

/** The same for `toSorted`: short stretches are sorted at once, and merged in turns. */
export async function sortInTurns<T>(items: readonly T[], compare: (a: T, b: T) => number): Promise<T[]> {
  if (items.length <= TURN_STEPS) return items.toSorted(compare);
  const half = items.length >> 1;
  const left = await sortInTurns(items.slice(0, half), compare);
  const right = await sortInTurns(items.slice(half), compare);
  let [inLeft, inRight] = [0, 0];
  return mapInTurns(items, () => {
    const isLeft =
      inRight === right.length ||
      (inLeft < left.length && compare(right[inRight] as T, left[inLeft] as T) >= 0);
    return (isLeft ? left[inLeft++] : right[inRight++]) as T;
  });
}

export function* batchesOf<T>(items: readonly T[], size: number): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/** Long bytes in pieces, for work that must not see them all in one turn. Nothing is copied. */
export function slicesOf(bytes: Buffer): Buffer[] {
  const slices = [];
  for (let at = 0; at < bytes.length; at += SLICE_BYTES) slices.push(bytes.subarray(at, at + SLICE_BYTES));
  return slices;
}
