import { isYear, spellPeriods } from "./dates.ts";
import { knownPhrases, type Phrase } from "./phrases.ts";
import { partsOf, withoutDigitGroups } from "./spellings.ts";
import { TERM_WEIGHT } from "./weights.ts";
import { IS_UNSPACED, pairCode, shortenCodes, splitWords, wordCode } from "./words.ts";

export const MAX_WORDS = 200;

/** Words of asking are rare in documents, so statistics alone would take them for the subject. */
const FUNCTION_WORDS = new Set(
  `a about an and any are as at be been between by can could did do does explain for from had has have how i if
  in is it its like me much many my not of on or our please s should so tell than that the their then there these
  this to was we were what when where which who whom why will with would you your`.split(/\s+/),
);

const FUNCTION_CODES = new Set([...FUNCTION_WORDS].map(wordCode));

const SHORT_WORDS = 15;
/** In a question longer than that, these say how to answer more often than they are its subject. */
const INSTRUCTIONS = new Set(
  `according address analyst answer ask assume base calculate clearly compute conclusion consider decimal define
  detail determine done draw express find following give help here information item just know line look measure mean metric need
  number one only perspective place primarily provide question refer relevant rely response round roughly say show
  something state take two unit use useful using utilize want within`
    .split(/\s+/)
    .map(wordCode),
);

/** Something that a question asks about: a word, two in a row, or a phrase with its synonyms. */
export interface Term {
  /** Any of these counts as the term. */
  phrases: Phrase[];
  weight: number;
}

export interface QuestionTerms {
  terms: Term[];
  /** The weight of each code to look up in the term table. */
  lookups: Map<number, number>;
  /** The sum of the weights of its own words. */
  size: number;
}

/** In capitals, as IT or WHO, it may be a name. */
export function isFunctionWord(word: string): boolean {
  return FUNCTION_WORDS.has(word.toLowerCase()) && !/^[A-Z]{2,3}$/.test(word);
}

export function questionWords(text: string): string[] {
  return splitWords(withoutDigitGroups(spellPeriods(shortenCodes(text)))).slice(0, MAX_WORDS);
}

export function termsIn(words: string[]): QuestionTerms {
  const codes = words.map(wordCode);
  const weights = words.every(isFunctionWord)
    ? words.map(() => 1)
    : words.map((word) => weightOf(word, words.length));
  const terms = new Map<string, Term>();
  const lookups = new Map<number, number>();
  const add = (phrases: Phrase[], weight: number) => {
    const key = phrases.join(" ");
    if (weight > (terms.get(key)?.weight ?? 0)) terms.set(key, { phrases, weight });
  };
  const lookUp = (code: number, weight: number) => {
    if (weight > (lookups.get(code) ?? 0)) lookups.set(code, weight);
  };
  // Together, other words for a term weigh as much as one of the question's own.
  const lookUpOthers = (phrases: Phrase[]) => {
    for (const phrase of phrases)
      for (const code of phrase)
        if (!FUNCTION_CODES.has(code)) lookUp(code, 1 / phrase.length / phrases.length);
  };

  for (const { start, end, synonyms, inputs } of knownPhrases(codes)) {
    add(synonyms, end - start > 1 ? TERM_WEIGHT.knownPhrase : TERM_WEIGHT.knownWord);
    for (const input of inputs) add(input, TERM_WEIGHT.input);
    lookUpOthers([...synonyms, ...inputs.flat()]);
    // The letters of R&D mean nothing by themselves.
    for (let at = start; at < end; at++)
      weights[at] = words[at]?.length === 1 ? 0 : (weights[at] ?? 0) * TERM_WEIGHT.withinKnown;
  }
  for (const [at, code] of codes.entries()) {
    const [weight = 0, before, weightBefore = 0] = [weights[at], codes[at - 1], weights[at - 1]];
    const parts = partsOf(words[at] as string).map(wordCode);
    add(parts.length > 0 ? [[code], parts] : [[code]], weight);
    lookUp(code, weight);
    if (parts.length > 0) lookUpOthers([parts]);
    if (before === undefined) continue;
    const [lesser, greater] = [Math.min(weight, weightBefore), Math.max(weight, weightBefore)];
    add([[before, code]], Math.max(lesser * TERM_WEIGHT.pair, greater * TERM_WEIGHT.pairWithFunctionWord));
    if (before & code & IS_UNSPACED) lookUp(pairCode(before, code), TERM_WEIGHT.pair);
  }
  const size = [...new Set(codes)].reduce((sum, code) => sum + (lookups.get(code) ?? 0), 0);
  return { terms: [...terms.values()], lookups, size };
}

function weightOf(word: string, questionLength: number): number {
  if (isFunctionWord(word)) return 0;
  if (isYear(word)) return TERM_WEIGHT.year;
  return questionLength > SHORT_WORDS && INSTRUCTIONS.has(wordCode(word)) ? TERM_WEIGHT.instruction : 1;
}
