// What the index keeps of a text's words, to shortlist it without reading them.
import type { Analysis } from "./analyse.ts";
import { openingTerms } from "./names.ts";
import { IS_LABEL, IS_UNSPACED, pairCode, term, wordCode } from "./words.ts";

/** A word's count in a text is kept as a power of three, up to this one. */
export const TOP_TIER = 5;

const YEARS = new Map(Array.from({ length: 200 }, (_, at) => [wordCode(`${1900 + at}`), 1900 + at]));

/** What the term table holds for a text: its opening, and each word under the tier of its count. */
export function textTerms({ words, opening }: Analysis, among?: Set<number>): string[] {
  const terms = [...new Set(openingTerms(opening))];
  for (const [code, times] of countCodes(words, among)) terms.push(term(tierOf(times), code));
  return terms;
}

/** How the terms change between two versions whose first `sameWords` words are the same. */
export function changedTerms(earlier: Analysis, later: Analysis, sameWords: number) {
  // From one word before, which may form a pair with the next.
  const codesAtEnd = ({ words }: Analysis) => [
    ...countCodes(words.subarray(Math.max(0, sameWords - 1))).keys(),
  ];
  const among = new Set([...codesAtEnd(earlier), ...codesAtEnd(later)]);
  const [had, has] = [new Set(textTerms(earlier, among)), new Set(textTerms(later, among))];
  return { lost: [...had].filter((one) => !has.has(one)), gained: [...has].filter((one) => !had.has(one)) };
}

/** The year that a text is about, or 0: the most mentioned, preferring those of the opening. */
export function mainYear({ words, opening }: Analysis): number {
  const early = new Set(opening.split(" "));
  let best = { year: 0, weight: 0 };
  for (const [code, times] of countCodes(words, YEARS)) {
    const year = YEARS.get(code) ?? 0;
    const weight = times * (early.has(`${year}`) ? 3 : 1);
    if (weight > best.weight) best = { year, weight };
  }
  return best.year;
}

/** Of words, and of pairs of characters in scripts without spaces. */
function countCodes(words: Int32Array, among?: { has(code: number): boolean }): Map<number, number> {
  const counts = new Map<number, number>();
  const count = (code: number) => {
    if (!among || among.has(code)) counts.set(code, (counts.get(code) ?? 0) + 1);
  };
  let previous = 0;
  for (const word of words) {
    count(word & ~IS_LABEL);
    if (previous & word & IS_UNSPACED) count(pairCode(previous, word));
    previous = word;
  }
  return counts;
}

function tierOf(times: number): number {
  return times < 3 ? 0 : Math.min(TOP_TIER, 1 + tierOf(times / 3));
}
