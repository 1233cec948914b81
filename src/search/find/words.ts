import { stemmer } from "stemmer";

/** Scripts without spaces are read character by character; pairs of characters then stand for words. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー`;
const WORD = new RegExp(String.raw`\p{Nd}+|[${UNSPACED}]\p{M}*|(?:(?![${UNSPACED}])[\p{L}\p{M}])+`, "gu");
const BEYOND_ASCII = /[\u0080-\uffff]/;
const ASCII_WORD = /\d+|[a-z]+/gi;
const STARTS_UNSPACED = new RegExp(`^[${UNSPACED}]`, "u");
/** Accents, Hebrew and Arabic vowel points, soft hyphens. */
const DROPPED_MARKS = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]|\u00ad/g;
const PLAIN_LETTERS: Record<string, string> = { ø: "o", ł: "l", đ: "d", æ: "ae", œ: "oe", ς: "σ" };
const STEM_LETTERS = 7;

const UNBROKEN_RUN = /(?<![a-z\d+/])[a-z\d+/]{32,}/gi;
const KEPT_OF_CODE = 12;

/** The low bits of a word's code are flags. */
export const IS_UNSPACED = 1;
/** Set in a text's words where the word is in a heading or a row's label. */
export const IS_LABEL = 2;

/** Runs of letters and runs of digits, without accents but in their own case. */
export function splitWords(text: string): string[] {
  if (!BEYOND_ASCII.test(text)) return text.match(ASCII_WORD) ?? [];
  return (
    text.replaceAll("™", " ").normalize("NFKD").replace(DROPPED_MARKS, "").normalize("NFC").match(WORD) ?? []
  );
}

/** Cuts hashes and base64 to their start, which still finds them. The rest would be a flood of new words. */
export function shortenCodes(text: string): string {
  return text.replace(UNBROKEN_RUN, (run) => (isCode(run) ? run.slice(0, KEPT_OF_CODE) : run));
}

/** Unlike a path or a long identifier, base64 has many numbers and changes of case, and few words. */
function isCode(run: string): boolean {
  if (/^[\da-f]+$/i.test(run)) return /\D/.test(run);
  const isCommon = (pattern: RegExp) => (run.match(pattern)?.length ?? 0) * 20 >= run.length;
  return run.length >= 60 && isCommon(/\d+/g) && isCommon(/[a-z][A-Z]/g) && !isCommon(/[a-z]{4,}/g);
}

export function foldCase(word: string): string {
  if (!BEYOND_ASCII.test(word)) return word.toLowerCase();
  // By way of upper case, ß becomes ss and ı becomes i.
  return word
    .toUpperCase()
    .toLowerCase()
    .replace(/[øłđæœς]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

export function isUnspaced(word: string): boolean {
  return STARTS_UNSPACED.test(word);
}

export function isNumber(word: string): boolean {
  const first = word.charCodeAt(0);
  return first >= 0x30 && first <= 0x39;
}

/** Drops English endings, then the final vowels with which many languages inflect. */
export function stem(word: string): string {
  // The stem of "are" would be the abbreviation AR.
  return word.length > 40 || word === "are"
    ? word
    : stemmer(word).replace(/(?<=.{4})(?:[aeiouаеиоуыьэюяαεηιουω]{1,2}|[аоея][мвх]и?)$/, "");
}

/** FNV-1a, with the flags clear. */
export function hash(text: string): number {
  let code = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) code = Math.imul(code ^ text.charCodeAt(at), 0x01000193);
  return (code ^ (code >>> 15)) << 2;
}

export function pairCode(first: number, second: number): number {
  return (Math.imul((first >> 2) + 1, 0x9e3779b1) ^ (second >> 2)) << 2;
}

const codes = new Map<string, number>();

/** One number for all forms of a word. Keeping only a stem's start joins forms in any language. */
export function wordCode(word: string): number {
  let code = codes.get(word);
  if (code === undefined) {
    if (isUnspaced(word)) code = hash(word) | IS_UNSPACED;
    else code = hash(isNumber(word) ? word : stem(foldCase(word)).slice(0, STEM_LETTERS));
    if (codes.size === 100_000) codes.clear();
    // A long slice would keep its whole text in memory.
    if (word.length < 13) codes.set(word, code);
  }
  return code;
}

/** How a code is spelled in the term tables. `field` is one character. */
export function term(field: string | number, code: number): string {
  return `${field}${(code >>> 2).toString(36)}`;
}
