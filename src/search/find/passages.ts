import type { Analysis } from "./analyse.ts";
import { rarity, saturate } from "./bm25.ts";
import type { Phrase } from "./phrases.ts";
import type { Term } from "./terms.ts";
import { PASSAGE_WEIGHT } from "./weights.ts";
import { IS_LABEL } from "./words.ts";

const TOP_WORDS = 30;
const FILTER_BITS = 0xffff;

/** How often each of a question's terms occurs in each part of a text. */
export interface Tally {
  /** One row for each part, one column for each term. */
  counts: Float32Array[];
  /** The same for the parts' headings alone. */
  inHeadings: Float32Array[];
  lengths: number[];
  /** The share of numbers among each part's words. */
  figures: number[];
}

/** Calls `found` for each place where a term begins among some of the words. */
export type TermFinder = (
  words: ArrayLike<number>,
  start: number,
  end: number,
  found: (column: number, at: number) => void,
) => void;

export function termFinder(terms: Term[]): TermFinder {
  const byFirstWord = new Map<number, { phrase: Phrase; column: number }[]>();
  // Spares nearly all words a look-up in the map.
  const filter = new Uint8Array(FILTER_BITS + 1);
  for (const [column, { phrases }] of terms.entries()) {
    for (const phrase of phrases) {
      const first = phrase[0] as number;
      filter[(first >> 2) & FILTER_BITS] = 1;
      byFirstWord.set(first, [...(byFirstWord.get(first) ?? []), { phrase, column }]);
    }
  }
  return (words, start, end, found) => {
    for (let at = start; at < end; at++) {
      const word = words[at] as number;
      if (filter[(word >> 2) & FILTER_BITS] === 0) continue;
      for (const { phrase, column } of byFirstWord.get(word & ~IS_LABEL) ?? []) {
        let length = 1;
        while (length < phrase.length && ((words[at + length] as number) & ~IS_LABEL) === phrase[length])
          length++;
        if (length === phrase.length && at + length <= end) found(column, at);
      }
    }
  };
}

export function tallier(terms: Term[]): (analysis: Pick<Analysis, "words" | "parts">) => Tally {
  const findTerms = termFinder(terms);
  return ({ words, parts }) => {
    const tally: Tally = { counts: [], inHeadings: [], lengths: [], figures: [] };
    let start = 0;
    for (const [, , end, numbers, ...headings] of parts) {
      const [counts, inHeadings] = [new Float32Array(terms.length), new Float32Array(terms.length)];
      findTerms(words, start, end, (column, at) => {
        counts[column] =
          (counts[column] ?? 0) + ((words[at] as number) & IS_LABEL ? PASSAGE_WEIGHT.label : 1);
      });
      for (const [from, to] of headings) {
        findTerms(words, from, to, (column) => {
          inHeadings[column] = Math.max(
            inHeadings[column] ?? 0,
            from - start < TOP_WORDS ? 1 : PASSAGE_WEIGHT.subheading,
          );
        });
      }
      tally.counts.push(counts);
      tally.inHeadings.push(inHeadings);
      tally.lengths.push(end - start);
      tally.figures.push(numbers / Math.max(1, end - start));
      start = end;
    }
    return tally;
  };
}

/** What each term is worth in a part's text, and in its headings. */
export interface Weights {
  text: number[];
  headings: number[];
  meanLength: number;
}

/** Weighs each term by its rarity among the parts of the given texts. */
export function weigh(terms: Term[], tallies: Tally[]): Weights {
  const byRarity = (rows: Float32Array[]) =>
    terms.map(({ weight }, column) => {
      const holders = rows.reduce((sum, row) => sum + (row[column] ? 1 : 0), 0);
      return rarity(holders, rows.length) * weight;
    });
  const lengths = tallies.flatMap((tally) => tally.lengths);
  return {
    text: byRarity(tallies.flatMap(({ counts }) => counts)),
    headings: byRarity(tallies.flatMap(({ inHeadings }) => inHeadings)),
    meanLength: lengths.reduce((sum, length) => sum + length, 1) / lengths.length,
  };
}

/** For each part, BM25 and what its headings add. */
export function partScores(
  { counts, inHeadings, lengths }: Tally,
  weights: Weights,
  headingWeight: number,
): number[] {
  return counts.map((row, part) => {
    const relativeLength = (lengths[part] ?? 0) / weights.meanLength;
    let score = 0;
    for (const [column, count] of row.entries()) {
      if (count === 0) continue;
      score += (weights.text[column] ?? 0) * saturate(count, relativeLength);
      score += headingWeight * (weights.headings[column] ?? 0) * (inHeadings[part]?.[column] ?? 0);
    }
    return score;
  });
}

/** The parts of one text that match, best first. A file found by its name alone shows its start. */
export function rankParts(tally: Tally, weights: Weights, wantsFigures: number): number[] {
  return partScores(tally, weights, PASSAGE_WEIGHT.heading)
    .map((score, part, { length }) => {
      const figures = wantsFigures * PASSAGE_WEIGHT.figures * (tally.figures[part] ?? 0);
      return { part, score: score * (1 + figures) * (1 - (PASSAGE_WEIGHT.late * part) / length) };
    })
    .sort((a, b) => b.score - a.score)
    .filter(({ score }, at) => score > 0 || at === 0)
    .map(({ part }) => part);
}
