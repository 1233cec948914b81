import type { Budget } from "../budget.ts";
import { diffLines, growthOf, type Hunk } from "../diff-lines.ts";

/** A hunk, widened over every line that the edit may have meant. */
export interface Claim extends Hunk {
  /** Whether it only adds lines. */
  inserts: boolean;
}

interface Versions {
  before: string[];
  after: string[];
}

const NUMBER = /^\s*[-+]?\d+(?:\.\d+)?\s*$/;
const WORD = /^\s*[\w.+-]+\s*$/;
/**
 * A bare number, or a word in a file where words recur, does not say whose value it is. Edited in place,
 * a few can line up with their neighbours by chance, but hardly this many.
 */
const ANCHORS_AMONG_VALUES = 8;

/**
 * What one side lays claim to. Among repeated lines a diff is one guess of many, and merging on a
 * guess misplaces edits. With `appendable`, lines that may have been added at the end were.
 */
export function claimsOf(versions: Versions, appendable: boolean, budget: Budget): Claim[] {
  const diff = diffLines(versions.before, versions.after, budget);
  const groups = joinChanceShifts(groupBetweenAnchors(diff, versions), versions);
  const hunks = groups.flatMap((group) => reread(group, versions));
  return hunks.map((hunk, index) => {
    const inserts = hunk.oldStart === hunk.oldEnd;
    const up = slack(hunk, versions, -1, hunk.oldStart - (hunks[index - 1]?.oldEnd ?? 0));
    const end = versions.before.length;
    const down = slack(hunk, versions, 1, (hunks[index + 1]?.oldStart ?? end) - hunk.oldEnd);
    const shift = appendable && inserts && hunk.oldEnd + down === end ? down : -up;
    return {
      oldStart: hunk.oldStart + shift,
      oldEnd: hunk.oldEnd + down,
      newStart: hunk.newStart + shift,
      newEnd: hunk.newEnd + down,
      inserts,
    };
  });
}

/** Groups hunks that anchors do not separate. An anchor is a line that each version has just once. */
function groupBetweenAnchors(hunks: Hunk[], { before, after }: Versions): Hunk[][] {
  if (hunks.length < 2 || hunks.every(keepsLength)) return hunks.map((hunk) => [hunk]);
  const counts = new Map<string, number>();
  for (const lines of [before, after]) {
    for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
  }
  const wordsRecur = before.some((line) => (counts.get(line) ?? 0) > 2 && WORD.test(line));
  const bareValue = wordsRecur ? WORD : NUMBER;
  const areSeparate = (first: Hunk, second: Hunk) => {
    const anchors = before.slice(first.oldEnd, second.oldStart).filter((line) => counts.get(line) === 2);
    const lines = before
      .slice(first.oldStart, second.oldEnd)
      .concat(after.slice(first.newStart, second.newEnd));
    return anchors.length >= (lines.every((line) => bareValue.test(line)) ? ANCHORS_AMONG_VALUES : 1);
  };
  const groups: Hunk[][] = [];
  hunks.forEach((hunk, index) => {
    const previous = hunks[index - 1];
    if (!previous || areSeparate(previous, hunk)) groups.push([]);
    groups.at(-1)?.push(hunk);
  });
  return groups;
}

/** Joins groups whose shift may be chance: in `5 6` to `6 7`, two edits in place explain as much. */
function joinChanceShifts(groups: Hunk[][], versions: Versions): Hunk[][] {
  const joined: Hunk[][] = [];
  let shifted: Hunk[][] = [];
  let shift = 0;
  for (const group of groups) {
    shifted.push(group);
    shift += growthOf(spanOf(group));
    if (shift !== 0) continue;
    const hunks = shifted.flat();
    const chance = shifted.length > 1 && editsInPlace(spanOf(hunks), versions).length <= editCount(hunks);
    for (const kept of chance ? [hunks] : shifted) joined.push(kept);
    shifted = [];
  }
  return joined.concat(shifted);
}

/** Reads a group as lines edited in place when that explains it best, and otherwise as one hunk. */
function reread(group: Hunk[], versions: Versions): Hunk[] {
  const span = spanOf(group);
  if (!keepsLength(span)) return [span];
  const inPlace = editsInPlace(span, versions);
  return group.every(keepsLength) || inPlace.length < editCount(group) ? inPlace : [span];
}

/** One hunk for each line that differs, in a span that keeps its length. */
function editsInPlace(span: Hunk, { before, after }: Versions): Hunk[] {
  const hunks: Hunk[] = [];
  for (let i = span.oldStart, j = span.newStart; i < span.oldEnd; i++, j++) {
    if (before[i] !== after[j]) hunks.push({ oldStart: i, oldEnd: i + 1, newStart: j, newEnd: j + 1 });
  }
  return hunks;
}

function editCount(hunks: Hunk[]): number {
  return hunks.reduce((sum, h) => sum + Math.max(h.oldEnd - h.oldStart, h.newEnd - h.newStart), 0);
}

function spanOf(hunks: Hunk[]): Hunk {
  const { oldStart, newStart } = hunks[0] as Hunk;
  const { oldEnd, newEnd } = hunks.at(-1) as Hunk;
  return { oldStart, oldEnd, newStart, newEnd };
}

/** How many lines up (-1) or down (1) the hunk's added or removed lines could lie with the same result. */
function slack(hunk: Hunk, { before, after }: Versions, direction: -1 | 1, limit: number): number {
  const growth = growthOf(hunk);
  if (growth === 0) return 0;
  const [lines, start, end] =
    growth > 0 ? [after, hunk.newStart, hunk.newEnd] : [before, hunk.oldStart, hunk.oldEnd];
  const period = direction * Math.abs(growth);
  let distance = 0;
  for (let at = direction > 0 ? end : start - 1; distance < limit; at += direction, distance++) {
    if (lines[at] !== lines[at - period]) break;
  }
  return distance;
}

function keepsLength(hunk: Hunk): boolean {
  return growthOf(hunk) === 0;
}
