import { datesIn, isYear, namesPartOfYear, spellPeriods } from "./dates.ts";
import { splitAtCapitals } from "./spellings.ts";
import { foldCase, hash, isNumber, isUnspaced, splitWords, stem, term } from "./words.ts";

/** Where a name may be found; each is the first letter of its terms. */
export const FIELD = { name: "n", title: "t", shortForm: "s", opening: "o" };

/** The term of files that are named for a day, a month or a quarter. */
export const PART_OF_YEAR = "p";

const MAX_JOINED_WORDS = 4;

/** Neighbouring words written solid, so that "Acme Corp" and ACMECORP meet. */
export interface Span {
  text: string;
  start: number;
  end: number;
}

/** Splits on changes of case too. */
export function nameWords(text: string): string[] {
  return splitWords(splitAtCapitals(spellPeriods(text)));
}

/** With `isEnd`, only the spans that start or end on a word that passes it. */
export function spans(words: string[], maxWords = MAX_JOINED_WORDS, isEnd = (_: string) => true): Span[] {
  const mayEnd = words.map(isEnd);
  const found: Span[] = [];
  for (let start = 0; start < words.length; start++) {
    let last = Math.min(start + maxWords, words.length) - 1;
    while (last >= start && !mayEnd[start] && !mayEnd[last]) last--;
    let text = "";
    for (let at = start; at <= last; at++) {
      const word = foldCase(words[at] as string);
      // Years are weighed on their own.
      if (isYear(word) || (isNumber(word) && /\d$/.test(text))) break;
      if (word === "and") continue;
      text += word;
      const isLongEnough = text.length > 2 || (text.length === 2 && !/\d\d/.test(text));
      if (isLongEnough && (mayEnd[start] || mayEnd[at])) found.push({ text, start, end: at + 1 });
    }
  }
  return found;
}

export function spanCode(text: string): number {
  return hash(stem(text));
}

function termsOf(field: string, words: string[], found = spans(words)): string[] {
  const texts = [...found.map(({ text }) => text), ...datesIn(words)];
  return texts.map((text) => term(field, spanCode(text)));
}

/** The terms for the dates and capitalised words with which a text opens. */
export function openingTerms(opening: string): string[] {
  if (!/[\p{Lu}\d]/u.test(opening)) return [];
  const words = opening.split(" ");
  const names = spans(words, 2, (word) => /\p{Lu}/u.test(word));
  return termsOf(FIELD.opening, words, names);
}

/** A file's terms, and the year in its name or nearest folder (or 0). */
export function describeName(path: string, title: string, opening: string): { terms: string; year: number } {
  const folded = ` ${foldCase(opening)}`;
  const segments = path
    .replace(/(?<=[^/])\.\w{1,5}$/, "")
    .split("/")
    .map(nameWords);
  const spaced = segments.map((words) => words.flatMap((word) => unjoin(foldCase(word), folded)));
  const terms = [
    ...termsOf(FIELD.name, segments.flat()),
    ...termsOf(FIELD.title, nameWords(title.slice(0, 300))),
    ...termsOf(FIELD.title, spaced.flat().length > segments.flat().length ? spaced.flat() : []),
    ...spaced.flatMap(shortForms).map((form) => term(FIELD.shortForm, hash(form))),
    ...(namesPartOfYear(segments.flat()) ? [PART_OF_YEAR] : []),
  ];
  const year = segments.findLast((words) => words.some(isYear))?.find(isYear);
  return { terms: [...new Set(terms)].join(" "), year: Number(year ?? 0) };
}

/** Splits a solid name as the text's own opening does, in which each word follows a space. */
function unjoin(word: string, opening: string): string[] {
  const start = ` ${word.charAt(0)}`;
  for (let at = opening.indexOf(start); at >= 0; at = opening.indexOf(start, at + 1)) {
    if (opening[at + 2] !== word[1] && opening[at + 2] !== " ") continue;
    const next = opening.slice(at + 1, at + 1 + word.length + MAX_JOINED_WORDS).split(" ");
    for (let count = 2; count <= Math.min(next.length, MAX_JOINED_WORDS); count++) {
      if (next[0] !== word && next.slice(0, count).join("") === word) return next.slice(0, count);
    }
  }
  return [word];
}

/** How people shorten a name: its beginning, its initials, or the first letters of two words. */
function shortForms(words: string[]): string[] {
  const forms: string[] = [];
  const isPlain = (word = "") => /^\p{L}/u.test(word) && !isUnspaced(word);
  for (const [at, word] of words.entries()) {
    if (!isPlain(word)) continue;
    for (let length = 3; length < Math.min(word.length, 13); length++) forms.push(word.slice(0, length));
    let initials = word.charAt(0);
    for (const next of words.slice(at + 1, at + MAX_JOINED_WORDS)) {
      if (!isPlain(next)) break;
      if (initials.length === 1) forms.push(word.slice(0, 2) + next.slice(0, 2), word + next.charAt(0));
      if (next === "and") continue;
      initials += next.charAt(0);
      forms.push(initials);
    }
  }
  return forms;
}
