/** How many bytes two buffers have in common at their start, and after those at their end. */
export function sharedEnds(one: Buffer, other: Buffer): { start: number; end: number } {
  const start = sharedStart(one, other);
  return { start, end: sharedEnd(one.subarray(start), other.subarray(start)) };
}

export function sharedStart(one: Buffer, other: Buffer): number {
  const most = Math.min(one.length, other.length);
  if (one.buffer === other.buffer && one.byteOffset === other.byteOffset) return most;
  return longestRun(most, (from, to) => one.compare(other, from, to, from, to) === 0);
}

export function sharedEnd(one: Buffer, other: Buffer): number {
  return longestRun(
    Math.min(one.length, other.length),
    (from, to) =>
      one.compare(other, other.length - to, other.length - from, one.length - to, one.length - from) === 0,
  );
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
