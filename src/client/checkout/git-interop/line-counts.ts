/** How often each item occurs. */
export type Counts = Map<string, number>;

export function countsOf(items: string[]): Counts {
  const counts: Counts = new Map();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

export function lineCounts(bytes: Buffer): Counts {
  return countsOf(bytes.toString("latin1").match(/[^\r\n]+/g) ?? []);
}

export function linesOf(bytes: Buffer): Set<string> {
  return new Set(bytes.toString("latin1").split("\n"));
}

export function addedLines(before: Buffer, after: Buffer): string[] {
  const had = linesOf(before);
  return [...linesOf(after)].filter((line) => !had.has(line));
}

/** Of the items that came or went between `before` and `after`: how many there are, and for how many `other` did the same. */
export function sharedChange(
  before: Counts,
  after: Counts,
  other: Counts,
): { total: number; shared: number } {
  const result = { total: 0, shared: 0 };
  for (const item of new Set([...before.keys(), ...after.keys()])) {
    const change = (counts: Counts) => (counts.get(item) ?? 0) - (before.get(item) ?? 0);
    const size = Math.abs(change(after));
    result.total += size;
    result.shared += Math.min(Math.max(change(other) * Math.sign(change(after)), 0), size);
  }
  return result;
}

/** Whether `after` is longer than `before`, and `other` has every change of lines between them. */
export function holdsAdditions(before: Buffer, after: Buffer, other: Buffer): boolean {
  const [old, added] = [lineCounts(before), lineCounts(after)];
  if (sizeOf(added) <= sizeOf(old)) return false;
  // An append to a last line that has no end makes it another line.
  if (after.equals(other.subarray(0, after.length))) return true;
  const { total, shared } = sharedChange(old, added, lineCounts(other));
  return shared === total;
}

function sizeOf(counts: Counts): number {
  return [...counts.values()].reduce((sum, count) => sum + count, 0);
}
