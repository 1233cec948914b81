import { getOrInsert } from "../../collections/get-or-insert.ts";
import { diffLinesOrWhole, growthOf, type Hunk } from "../diff-lines.ts";
import type { Range } from "./place.ts";
import type { Unit } from "./unit-map.ts";

const TOKEN =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|\d+(?:[.,]\d+)*|[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{M}]+|\S/gu;

/** A unit has one next version, and may hold many comments. */
const compared = new WeakMap<Unit, ReturnType<typeof compare>>();

/**
 * Where some words of a line or a sentence are in its next version, or the words that replaced them.
 * Undefined if they were deleted, or if words were reordered around them.
 */
export function followWords(before: Unit, after: Unit, { start, end }: Range): Range | undefined {
  const shift = after.start - before.start;
  if (before.source === after.source) return { start: start + shift, end: end + shift };
  const { old, fresh, hunks, isReordered } = getOrInsert(compared, before, () => compare(before, after));
  const [first, last] = [
    old.findIndex((token) => token.end > start),
    old.findLastIndex((token) => token.start < end),
  ];
  if (first < 0 || last < first) return undefined;
  const hunkAt = (index: number) => hunks.find(({ oldStart, oldEnd }) => oldStart <= index && index < oldEnd);
  const [opening, closing] = [hunkAt(first), hunkAt(last)];
  const from = opening?.newStart ?? keptIndex(hunks, first);
  const to = closing ? closing.newEnd - 1 : keptIndex(hunks, last);
  const [head, tail] = [fresh[from], fresh[to]];
  if (!head || !tail || to < from || isReordered) return undefined;
  return {
    start: head.start + (opening ? 0 : start - (old[first] as Range).start),
    end: tail.end - (closing ? 0 : (old[last] as Range).end - end),
  };
}

function compare(before: Unit, after: Unit) {
  const [old, fresh] = [tokensOf(before), tokensOf(after)];
  const [oldWords, newWords] = [old, fresh].map((tokens) => tokens.map(({ word }) => word)) as [
    string[],
    string[],
  ];
  const hunks = diffLinesOrWhole(oldWords, newWords);
  return { old, fresh, hunks, isReordered: hasReordered(hunks, oldWords, newWords) };
}

function tokensOf({ source, start }: Unit): (Range & { word: string })[] {
  return [...source.matchAll(TOKEN)].map(({ 0: word, index }) => ({
    word,
    start: start + index,
    end: start + index + word.length,
  }));
}

function keptIndex(hunks: Hunk[], index: number): number {
  return hunks.reduce((at, hunk) => (hunk.oldEnd <= index ? at + growthOf(hunk) : at), index);
}

/** A name or a figure that is deleted at one place and added at another may have changed places with its like. */
function hasReordered(hunks: Hunk[], before: string[], after: string[]): boolean {
  const deleted = new Set(hunks.flatMap(({ oldStart, oldEnd }) => before.slice(oldStart, oldEnd)));
  const added = hunks.flatMap(({ newStart, newEnd }) => after.slice(newStart, newEnd));
  return added.some((word) => deleted.has(word) && /^[\p{N}\p{Lu}]|\p{L}{4}/u.test(word));
}
