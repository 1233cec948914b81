import type { PageStart } from "../store/text-files.ts";
import { spellPeriods } from "./dates.ts";
import { unescapeJson, withBothSpellings } from "./spellings.ts";
import { isRow } from "./tables.ts";
import { IS_LABEL, isNumber, shortenCodes, splitWords, wordCode } from "./words.ts";

/** `find` knows only this much of the start of a text. */
export const INDEXED_BYTES = 8 * 2 ** 20;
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
}

const NOTHING: Analysis = { words: new Int32Array(), parts: [], opening: "" };

/** `known` is what `settledStart` kept of an earlier version. Only the rest is read. */
export function analyse(bytes: Buffer, pages: PageStart[], isJson: boolean, known = NOTHING): Analysis {
  const codes: number[] = [];
  const position = () => known.words.length + codes.length;
  const parts = [...known.parts];
  const opening = known.opening === "" ? [] : known.opening.split(" ");
  for (const [start, end] of cut(bytes, pages, parts.at(-1)?.[1] ?? 0)) {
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
      for (const word of words) if (!isNumber(word)) letterWords++;
      numbers += words.length - letterWords;
      if (letterWords <= HEADING_WORDS && headings.length < MAX_HEADINGS && isHeading(line))
        headings.push([position(), position() + words.length]);
      const flag = letterWords <= LABEL_WORDS || isRow(line) ? IS_LABEL : 0;
      for (const word of words) codes.push(wordCode(word) | flag);
    }
    parts.push([start, end, position(), numbers, ...headings]);
  }
  const words = new Int32Array(position());
  words.set(known.words);
  words.set(codes, known.words.length);
  return { words, parts, opening: opening.join(" ") };
}

/** What stays true of a text without pages when more is appended: all but its last part. */
export function settledStart({ words, parts, opening }: Analysis): Analysis {
  const wordsEnd = parts.at(-2)?.[2] ?? 0;
  // Else the opening may reach into the last part. One word may have several codes.
  if (wordsEnd < 10 * OPENING_WORDS) return NOTHING;
  return { words: words.subarray(0, wordsEnd), parts: parts.slice(0, -1), opening };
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

/** Cuts at pages, leaving out their markers, and cuts what is still long at a paragraph, line or space. */
function* cut(bytes: Buffer, pages: PageStart[], from: number): Generator<[number, number]> {
  const most = pages.length > 0 ? PAGE_BYTES : PARAGRAPH_BYTES;
  const offsets = pages.map(([offset]) => offset).filter((offset) => offset < bytes.length);
  let start = from;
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
