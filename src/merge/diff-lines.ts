import myers from "@jest/diff-sequences";
import { type Budget, fileBudget, ifOverBudget } from "./budget.ts";

/** The lines `oldStart` up to `oldEnd` became `newStart` up to `newEnd`, counted from 0. */
export interface Hunk {
  oldStart: number;
  oldEnd: number;
  newStart: number;
  newEnd: number;
}

// The package's types describe its CommonJS build, while its ES module exports the function itself.
const diffSequences = myers as unknown as typeof myers.default;

const STEPS_PER_LOOKUP = 10;
const STEPS_PER_COMPARISON = 2;

/** A shortest line diff, in order. Throws `OverBudget` when the versions differ too intricately. */
export function diffLines(before: string[], after: string[], budget: Budget = fileBudget()): Hunk[] {
  const middle = trimCommonEnds(before, after);
  const { old, fresh } = sharedLines(before, after, middle, budget);
  const hunks: Hunk[] = [];
  let { oldStart, newStart } = middle;
  const closeHunk = (oldEnd: number, newEnd: number) => {
    if (oldEnd > oldStart || newEnd > newStart) hunks.push({ oldStart, oldEnd, newStart, newEnd });
    oldStart = oldEnd + 1;
    newStart = newEnd + 1;
  };
  diffSequences(
    old.ids.length,
    fresh.ids.length,
    (i, j) => {
      budget.spend(STEPS_PER_COMPARISON);
      return old.ids[i] === fresh.ids[j];
    },
    (count, i, j) => {
      for (let n = 0; n < count; n++) closeHunk(old.at[i + n] as number, fresh.at[j + n] as number);
    },
  );
  closeHunk(middle.oldEnd, middle.newEnd);
  return hunks;
}

/** For showing to a reader: texts that differ too intricately count as replaced whole. */
export function diffLinesOrWhole(before: string[], after: string[]): Hunk[] {
  try {
    return diffLines(before, after);
  } catch (error) {
    return ifOverBudget(error, [{ oldStart: 0, oldEnd: before.length, newStart: 0, newEnd: after.length }]);
  }
}

/** How many lines a hunk adds, less those it removes. */
export function growthOf(hunk: Hunk): number {
  return hunk.newEnd - hunk.newStart - (hunk.oldEnd - hunk.oldStart);
}

function trimCommonEnds(before: string[], after: string[]): Hunk {
  let start = 0;
  let oldEnd = before.length;
  let newEnd = after.length;
  while (start < oldEnd && start < newEnd && before[start] === after[start]) start++;
  while (start < oldEnd && start < newEnd && before[oldEnd - 1] === after[newEnd - 1]) {
    oldEnd--;
    newEnd--;
  }
  return { oldStart: start, oldEnd, newStart: start, newEnd };
}

/**
 * Numbers the lines that both versions have. The others cannot match, and leaving them
 * out makes any number of edited rows cost linear time.
 */
function sharedLines(before: string[], after: string[], middle: Hunk, budget: Budget) {
  budget.spend(STEPS_PER_LOOKUP * (middle.oldEnd - middle.oldStart + middle.newEnd - middle.newStart));
  const numbers = new Map<string, number>();
  const oldIds = before.slice(middle.oldStart, middle.oldEnd).map((line, index) => {
    const id = numbers.get(line);
    if (id === undefined) numbers.set(line, index);
    return id ?? index;
  });
  const newIds = after.slice(middle.newStart, middle.newEnd).map((line) => numbers.get(line) ?? -1);
  const shared = new Uint8Array(oldIds.length);
  for (const id of newIds) if (id >= 0) shared[id] = 1;
  const keepShared = (all: number[], start: number) => {
    const kept = { ids: [] as number[], at: [] as number[] };
    all.forEach((id, index) => {
      if (id < 0 || !shared[id]) return;
      kept.ids.push(id);
      kept.at.push(start + index);
    });
    return kept;
  };
  return { old: keepShared(oldIds, middle.oldStart), fresh: keepShared(newIds, middle.newStart) };
}
