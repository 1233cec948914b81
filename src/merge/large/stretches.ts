import { SIDES, type Side, type Sides, WRITERS, type Writers } from "../sides.ts";
import type { Change } from "./changes.ts";
import { type Lines, lengthOf, type Range, totalOf } from "./lines.ts";

/** Lines that stand unchanged in some of the versions. */
export interface Stretch {
  /** Where it starts in each version that has it. */
  at: Partial<Sides<number>>;
  length: number;
}

/** A change that puts no more than this in place of a long stretch only deletes it, and the reverse only adds. */
const MAX_STRAY_BYTES = 1024;

export const sidesWith = ({ at }: Stretch): Side[] => SIDES.filter((side) => at[side] !== undefined);
export const isShared = (stretch: Stretch) => sidesWith(stretch).length === SIDES.length;

export function rangeIn({ at, length }: Stretch, side: Side): Range {
  return { start: at[side] as number, end: (at[side] as number) + length };
}

/** The stretches that each writer either kept, or plainly deleted or added. Lines that were replaced are in none. */
export function stretchesOf(baseSize: number, changes: Writers<Change[]>): Stretch[] {
  const all = [...changes.theirs, ...changes.mine];
  const edges = [...new Set([0, baseSize, ...all.flatMap(({ old }) => [old.start, old.end])])];
  edges.sort((a, b) => a - b);
  const passed = { theirs: 0, mine: 0 };
  const ofBase = edges.slice(1).flatMap((end, index): Stretch[] => {
    const start = edges[index] as number;
    const at: Stretch["at"] = { base: start };
    for (const side of WRITERS) {
      while ((changes[side][passed[side]]?.old.end ?? Infinity) <= start) passed[side]++;
      const [last, next] = [changes[side][passed[side] - 1], changes[side][passed[side]]];
      if (!next || next.old.start > start) at[side] = start + (last ? last.fresh.end - last.old.end : 0);
      else if (lengthOf(next.fresh) > MAX_STRAY_BYTES) return [];
    }
    return [{ at, length: end - start }];
  });
  const added = WRITERS.flatMap((side) =>
    changes[side]
      .filter(({ old }) => lengthOf(old) <= MAX_STRAY_BYTES)
      .map(({ fresh }) => ({ at: { [side]: fresh.start }, length: lengthOf(fresh) })),
  );
  return [...ofBase, ...added];
}

/** How many lines a writer took from one change to another. Infinite if both kinds of changed lines are over `maxBytes`. */
export function countMoved(before: Lines, after: Lines, changes: Change[], maxBytes: number): number {
  const [fewer, more] = [
    { lines: before, ranges: changes.map(({ old }) => old) },
    { lines: after, ranges: changes.map(({ fresh }) => fresh) },
  ].sort((a, b) => totalOf(a.ranges) - totalOf(b.ranges)) as [Changed, Changed];
  if (totalOf(fewer.ranges) > maxBytes) return Infinity;
  if (totalOf(fewer.ranges) === 0 || changes.length < 2) return 0;
  const places = new Map<string, number[]>();
  fewer.ranges.forEach((range, index) => {
    fewer.lines.each(range, (line) => places.get(line)?.push(index) ?? places.set(line, [index]));
  });
  let moved = 0;
  more.ranges.forEach((range, index) => {
    more.lines.each(range, (line) => {
      if ((places.get(line)?.pop() ?? index) !== index) moved++;
    });
  });
  return moved;
}

type Changed = { lines: Lines; ranges: Range[] };
