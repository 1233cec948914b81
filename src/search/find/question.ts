import { datesIn, isYear, namesPartOfYear } from "./dates.ts";
import { nameWords, type Span, spans } from "./names.ts";
import { isFunctionWord, MAX_WORDS, type QuestionTerms, questionWords, type Term, termsIn } from "./terms.ts";
import { TERM_WEIGHT, WEIGHT } from "./weights.ts";
import { foldCase, isNumber, splitWords, wordCode } from "./words.ts";

const ABOUT_THE_FUTURE =
  /\b(?:expect|forecast|guid(?:ance|ed?)\b|outlook|plan(?:s|ned|ning)? (?:to|for)|projected|anticipat|will\b)/i;

const ASKS_FOR_WORDS = /^\W*(?:who|why|what (?:drove|caused|happened))\b/i;
const ASKS_FOR_FIGURES =
  /\b(?:how (?:much|many)|amount|total|ratio|margin|percent|[mb]illion|thousand|most|largest|highest|lowest)|[%$€£]/i;

/** As in "according to the annual report". A span's text has no spaces. */
const KIND_OF_DOCUMENT = /^(?:(?:annual|quarterly)?report|filing|document)$/;

export interface NameSpan extends Span {
  /** How many words it counts as. */
  size: number;
  /** Whether it is capitalised, and not for starting a sentence. */
  proper: boolean;
  /** The codes of its words. */
  codes: number[];
}

export interface Question extends Omit<QuestionTerms, "size"> {
  /** What may be a name or a date. */
  spans: NameSpan[];
  /** Chance matches add up with the root of a question's length, so scores of text are divided by that. */
  spread: number;
  years: number[];
  /** Whether it names a year, and no day, month or quarter. */
  wholeYear: boolean;
  /** Then a document of the year before may answer it. */
  looksAhead: boolean;
  /** From 0 to 1: how likely it is to be answered by a table of figures. */
  wantsFigures: number;
}

export function parseQuestion(text: string): Question {
  const words = questionWords(text);
  const { terms, lookups, size } = termsIn(words);
  return {
    terms,
    lookups,
    spans: spansIn(text),
    spread: Math.sqrt(Math.max(size, 1)),
    years: words.filter(isYear).map(Number),
    wholeYear: words.some(isYear) && !namesPartOfYear(words),
    looksAhead: ABOUT_THE_FUTURE.test(text),
    wantsFigures: wantsFigures(text, words),
  };
}

function wantsFigures(text: string, words: string[]): number {
  if (ASKS_FOR_WORDS.test(text)) return 0;
  if (ASKS_FOR_FIGURES.test(text)) return 1;
  return words.some(isNumber) ? 0.5 : 0;
}

/** A name that chose a file says little about where in it to look: its cover and its signatures have the name most. */
export function termsWithin({ terms, spans }: Question, path = "", cover = ""): Term[] {
  const solid = foldCase(splitWords(path).join(""));
  const onCover = new Set(splitWords(cover).map(wordCode));
  const isInName = ({ text, codes }: NameSpan) => solid.includes(text) || onCover.has(codes.at(-1) ?? 0);
  const isOwn = (span: NameSpan) => (span.proper && isInName(span)) || KIND_OF_DOCUMENT.test(span.text);
  const named = new Set(spans.filter(isOwn).flatMap(({ codes }) => codes));
  return terms.map((term) =>
    term.phrases[0]?.some((code) => named.has(code))
      ? { ...term, weight: term.weight * TERM_WEIGHT.ownName }
      : term,
  );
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
    const codes = [...own, own.join("")].map(wordCode);
    found.push({ ...span, size, proper, codes });
    if (own.length === 1 || !own.every(isProper)) continue;
    // Written solid, as PwC is, the words are a short form themselves.
    const initials = own.map((word) => foldCase(word).charAt(0)).join("");
    found.push({ ...span, codes, text: initials, size: 1, proper: text.includes(own.join("")) });
  }
  // All spellings of a date stand on one made-up word, so that it counts once.
  for (const date of datesIn(words))
    found.push({ text: date, start: -1, end: 0, size: WEIGHT.date, proper: true, codes: [] });
  return found.filter((span, at) => found.findIndex(({ text }) => text === span.text) === at);
}
