/** How many bytes two buffers have in common at their start, and after those at their end. */
export function sharedEnds(one: Buffer, other: Buffer): { start: number; end: number } {
  const most = Math.min(one.length, other.length);
  const start = longestRun(most, (from, to) => one.compare(other, from, to, from, to) === 0);
  const end = longestRun(
    most - start,
    (from, to) =>
      one.compare(other, other.length - to, other.length - from, one.length - to, one.length - from) === 0,
  );
  return { start, end };
}

/** Halving leaves the comparing to native code, which is many times quicker than a loop over bytes. */
function longestRun(most: number, agrees: (from: number, to: number) => boolean): number {
  let low = 0;
  for (let high = most; low < high; ) {
    const middle = (low + high + 1) >> 1;
    if (agrees(low, middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
