import { MEASURES, SYNONYMS } from "./thesaurus.ts";
import { splitWords, wordCode } from "./words.ts";

/** The codes of words in a row. */
export type Phrase = number[];

/** A phrase of a question that the thesaurus knows. */
export interface Known {
  start: number;
  end: number;
  /** Its synonyms, and itself. */
  synonyms: Phrase[];
  /** What it is worked out from, each with its synonyms. */
  inputs: Phrase[][];
}

const phrasesIn = (list: string): Phrase[] =>
  list.split(",").map((phrase) => splitWords(phrase).map(wordCode));
const linesOf = (text: string) => text.trim().split("\n");

const synonyms = new Map<string, Phrase[]>();
for (const group of linesOf(SYNONYMS).map(phrasesIn))
  for (const phrase of group) synonyms.set(phrase.join(), group);
const synonymsOf = (phrase: Phrase) => synonyms.get(phrase.join()) ?? [phrase];

const inputs = new Map<string, Phrase[][]>();
for (const [measures = "", figures = ""] of linesOf(MEASURES).map((line) => line.split(":")))
  for (const measure of phrasesIn(measures)) inputs.set(measure.join(), phrasesIn(figures).map(synonymsOf));

const MAX_WORDS = 5;

/** From left to right, the longest phrase each time. */
export function knownPhrases(codes: number[]): Known[] {
  const found: Known[] = [];
  for (let start = 0; start < codes.length; start++) {
    for (let end = Math.min(start + MAX_WORDS, codes.length); end > start; end--) {
      const phrase = codes.slice(start, end);
      if (!synonyms.has(phrase.join()) && !inputs.has(phrase.join())) continue;
      found.push({ start, end, synonyms: synonymsOf(phrase), inputs: inputs.get(phrase.join()) ?? [] });
      start = end - 1;
      break;
    }
  }
  return found;
}
