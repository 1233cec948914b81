import { type Counts, countsOf, lineCounts, sharedChange } from "../git-interop/line-counts.ts";

/** A save with at most a quarter of a change was made without it, and one with three quarters was made with it. */
const WITHOUT = 0.25;
const WITH = 0.75;

/** Whether `saved` was edited from `newer`, or from the `older` text that this replaced. */
export function originOf(saved: Buffer, older: Buffer, newer: Buffer): "older" | "newer" | "unclear" {
  if (hasNewLine(saved, older, newer)) return "newer";
  const byWords = sharedChange(wordCounts(older), wordCounts(newer), wordCounts(saved));
  const { total, shared } =
    byWords.total > 0 ? byWords : sharedChange(lineCounts(older), lineCounts(newer), lineCounts(saved));
  if (shared >= total * WITH) return "newer";
  return shared <= total * WITHOUT ? "older" : "unclear";
}

/** Whether `saved` has a whole line of words that only `newer` can have given it. */
export function hasNewLine(saved: Buffer, older: Buffer, newer: Buffer): boolean {
  const [had, has] = [lineCounts(older), lineCounts(saved)];
  return [...lineCounts(newer).keys()].some((line) => has.has(line) && !had.has(line) && /\w/.test(line));
}

/** Gives the number of words and pairs of words by which another text differs from this one. */
export function distanceFrom(text: Buffer): (other: Buffer) => number {
  const own = wordCounts(text);
  return (other) => sharedChange(own, wordCounts(other), own).total;
}

/** Pairs tell a word in its place from the same word elsewhere. */
function wordCounts(bytes: Buffer): Counts {
  const words: string[] = bytes.toString().match(/[\p{L}\p{N}]+/gu) ?? [];
  return countsOf([...words, ...words.slice(1).map((word, at) => `${words[at]} ${word}`)]);
}
