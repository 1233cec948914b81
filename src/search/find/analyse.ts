import type { PageStart } from "../store/text-files.ts";
import { isYear, spellPeriods } from "./dates.ts";
import { openingTerms } from "./names.ts";
import { unescapeJson, withBothSpellings } from "./spellings.ts";
import { isRow } from "./tables.ts";
import {
  IS_LABEL,
  IS_UNSPACED,
  isNumber,
  pairCode,
  shortenCodes,
  splitWords,
  term,
  wordCode,
} from "./words.ts";

/** `find` knows only this much of the start of a text. */
export const INDEXED_BYTES = 8 * 2 ** 20;
/** A word's count in a text is kept as a power of three, up to this one. */
export const TOP_TIER = 5;
const PAGE_BYTES = 8000;
const PARAGRAPH_BYTES = 1200;
const LABEL_WORDS = 6;
const HEADING_WORDS = 9;
const MAX_HEADINGS = 12;
const OPENING_WORDS = 250;

/** A page, or a few paragraphs: its bytes, where its words end, how many of them are numbers, and its headings. */
export type Part = [start: number, end: number, wordsEnd: number, numbers: number, ...headings: WordRange[]];
type WordRange = [start: number, end: number];

export interface Analysis {
  /** The code of every word, in order. */
  words: Int32Array;
  parts: Part[];
  /** The first words. */
  opening: string;
  /** The year that the text is about, or 0. */
  year: number;
}

export function analyse(bytes: Buffer, pages: PageStart[], isJson = false): Analysis {
  const codes: number[] = [];
  const parts: Part[] = [];
  const opening: string[] = [];
  const years = new Map<string, number>();
  for (const [start, end] of cut(bytes, pages)) {
    const text = plainText(bytes.toString("utf8", start, end), isJson);
    const headings: WordRange[] = [];
    const spelled = withBothSpellings(text);
    // Names are joined from the opening's words, so those must be as they were written.
    const addToOpening = (words: string[]) => {
      for (const word of words) if (opening.length < OPENING_WORDS) opening.push(word.slice(0, 40));
    };
    if (spelled !== text && opening.length < OPENING_WORDS) addToOpening(splitWords(text));
    let numbers = 0;
    for (const line of spelled.split("\n")) {
      const words = splitWords(line);
      if (spelled === text) addToOpening(words);
      let letterWords = 0;
      for (const word of words) {
        if (!isNumber(word)) letterWords++;
        else if (isYear(word)) years.set(word, (years.get(word) ?? 0) + 1);
      }
      numbers += words.length - letterWords;
      if (letterWords <= HEADING_WORDS && headings.length < MAX_HEADINGS && isHeading(line))
        headings.push([codes.length, codes.length + words.length]);
      const flag = letterWords <= LABEL_WORDS || isRow(line) ? IS_LABEL : 0;
      for (const word of words) codes.push(wordCode(word) | flag);
    }
    parts.push([start, end, codes.length, numbers, ...headings]);
  }
  return { words: Int32Array.from(codes), parts, opening: opening.join(" "), year: mainYear(years, opening) };
}

/** The codes that `analyse` gives these words, without their flags. */
export function codesOf(text: string, isJson: boolean): number[] {
  return splitWords(withBothSpellings(plainText(text, isJson))).map(wordCode);
}

function plainText(text: string, isJson: boolean): string {
  return spellPeriods(shortenCodes(isJson ? unescapeJson(text) : text));
}

/** Of a short line: it starts as a title does, and ends as neither a sentence nor a row of figures. */
function isHeading(line: string): boolean {
  return /^(?:#+ |[\d. ]*\p{Lu})/u.test(line) && !/[.,;\d]\)?\s*$/.test(line) && !isRow(line);
}

/** The most mentioned year, preferring those of the opening. */
function mainYear(counts: Map<string, number>, opening: string[]): number {
  const weight = (year: string) => (counts.get(year) ?? 0) * (opening.includes(year) ? 3 : 1);
  return Number([...counts.keys()].sort((a, b) => weight(b) - weight(a))[0] ?? 0);
}

/** Cuts at pages, leaving out their markers, and cuts what is still long at a paragraph, line or space. */
function* cut(bytes: Buffer, pages: PageStart[]): Generator<[number, number]> {
  const most = pages.length > 0 ? PAGE_BYTES : PARAGRAPH_BYTES;
  const offsets = pages.map(([offset]) => offset).filter((offset) => offset < bytes.length);
  let start = 0;
  for (const pageEnd of [...offsets, bytes.length]) {
    while (start < pageEnd) {
      const end = pageEnd - start <= most ? pageEnd : boundary(bytes, start + most / 2, start + most);
      yield [start, end];
      start = end;
    }
    start = bytes.indexOf("]", pageEnd) + 1 || bytes.length;
  }
}

function boundary(bytes: Buffer, from: number, to: number): number {
  for (const separator of ["\n\n", "\n\r\n", "\n", " ", ","]) {
    const at = bytes.subarray(from, to).lastIndexOf(separator);
    if (at >= 0) return from + at + separator.length;
  }
  let end = to;
  while (end > to - 3 && ((bytes[end] ?? 0) & 0xc0) === 0x80) end--;
  return end;
}

/** What the term table holds for a text: its opening, and each word under the tier of its count. */
export function textTerms({ words, opening }: Pick<Analysis, "words" | "opening">): string {
  const counts = new Map<number, number>();
  const count = (code: number) => counts.set(code, (counts.get(code) ?? 0) + 1);
  let previous = 0;
  for (const word of words) {
    count(word & ~IS_LABEL);
    if (previous & word & IS_UNSPACED) count(pairCode(previous, word));
    previous = word;
  }
  const terms = [...new Set(openingTerms(opening))];
  for (const [code, times] of counts) terms.push(term(tierOf(times), code));
  return terms.join(" ");
}

function tierOf(times: number): number {
  return times < 3 ? 0 : Math.min(TOP_TIER, 1 + tierOf(times / 3));
}
