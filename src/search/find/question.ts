import { datesIn, isYear, namesPartOfYear, spellPeriods } from "./dates.ts";
import { nameWords, type Span, spans } from "./names.ts";
import { PASSAGE_WEIGHT, WEIGHT } from "./weights.ts";
import { foldCase, IS_UNSPACED, isNumber, pairCode, shortenCodes, splitWords, wordCode } from "./words.ts";

const MAX_WORDS = 200;

/** Words of asking are rare in documents, so statistics alone would take them for the subject. */
const FUNCTION_WORDS = new Set(
  `a about an and any are as at be been between by can could did do does explain for from had has have how i if
  in is it its like me much many my not of on or our please s should tell than that the their then there these
  this to was we were what when where which who whom why will with would you your`.split(/\s+/),
);

/** A word, or two words in a row. */
export interface Term {
  code: number;
  /** For a pair, the codes of its words. */
  of?: [number, number];
  /** Whether the term table holds it. */
  indexed: boolean;
  weight: number;
}

export interface NameSpan extends Span {
  /** How many words it counts as. */
  size: number;
  /** Whether it is capitalised, and not for starting a sentence. */
  proper: boolean;
}

export interface Question {
  terms: Term[];
  /** What may be a name or a date. */
  spans: NameSpan[];
  /** Chance matches add up with the root of a question's length, so scores of text are divided by that. */
  spread: number;
  years: number[];
  /** Whether it names a year, and no day, month or quarter. */
  wholeYear: boolean;
  hasNumber: boolean;
}

export function parseQuestion(text: string): Question {
  const words = splitWords(spellPeriods(shortenCodes(text))).slice(0, MAX_WORDS);
  const terms = termsIn(words);
  return {
    terms,
    spans: spansIn(text),
    spread: Math.sqrt(terms.filter(({ of }) => !of).length || 1),
    years: words.filter(isYear).map(Number),
    wholeYear: words.some(isYear) && !namesPartOfYear(words),
    hasNumber: words.some(isNumber),
  };
}

/** In capitals, as IT or WHO, it may be a name. */
function isFunctionWord(word: string): boolean {
  return FUNCTION_WORDS.has(word.toLowerCase()) && !/^[A-Z]{2,3}$/.test(word);
}

function termsIn(words: string[]): Term[] {
  const isWeak = words.every(isFunctionWord) ? () => false : isFunctionWord;
  const terms = new Map<number, Term>();
  for (const [at, word] of words.entries()) {
    const code = wordCode(word);
    if (!isWeak(word))
      terms.set(code, { code, indexed: true, weight: isYear(word) ? PASSAGE_WEIGHT.year : 1 });
    const before = words[at - 1];
    if (before === undefined || (isWeak(before) && isWeak(word))) continue;
    const first = wordCode(before);
    const pair = pairCode(first, code);
    const weight = isWeak(before) || isWeak(word) ? PASSAGE_WEIGHT.pairWithFunctionWord : PASSAGE_WEIGHT.pair;
    terms.set(pair, { code: pair, of: [first, code], indexed: Boolean(first & code & IS_UNSPACED), weight });
  }
  return [...terms.values()];
}

function properWords(text: string): Set<string> {
  const withoutStarts = text.replace(/(?:^\s*|[.?!:]\s+)\p{Lu}\p{Ll}+(?![\p{L}'’])/gu, " ");
  return new Set(nameWords(withoutStarts).filter((word) => /\p{Lu}/u.test(word) && !isFunctionWord(word)));
}

function spansIn(text: string): NameSpan[] {
  const words = nameWords(text).slice(0, MAX_WORDS);
  const propers = properWords(text);
  const isProper = (word: string) => propers.has(word);
  const found: NameSpan[] = [];
  for (const span of spans(words)) {
    const own = words.slice(span.start, span.end);
    if (own.every(isFunctionWord)) continue;
    const size = own.filter((word) => /\p{L}{2}/u.test(word) && !isFunctionWord(word)).length || 1;
    const proper =
      own.some(isProper) && own.every((word) => isProper(word) || isNumber(word) || word === "and");
    found.push({ ...span, size, proper });
    if (own.length === 1 || !own.every(isProper)) continue;
    // Written solid, as PwC is, the words are a short form themselves.
    const initials = own.map((word) => foldCase(word).charAt(0)).join("");
    found.push({ ...span, text: initials, size: 1, proper: text.includes(own.join("")) });
  }
  // All spellings of a date stand on one made-up word, so that it counts once.
  for (const date of datesIn(words))
    found.push({ text: date, start: -1, end: 0, size: WEIGHT.date, proper: true });
  return found.filter((span, at) => found.findIndex(({ text }) => text === span.text) === at);
}
