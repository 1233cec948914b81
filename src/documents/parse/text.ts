import { stripVTControlCharacters } from "node:util";
import type { Reading } from "./reading.ts";

const LINE_BREAKS = /\r\n?|[\v\f\u0085\u2028\u2029]/g;
const ODD_SPACES = /[\u00a0\u1680\u2000-\u200a\u202f\u205f]/g;
/** Controls, soft hyphens, zero-width and direction marks. Joiners stay: some scripts spell with them. */
const INVISIBLE =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being removed
  /[\0-\x08\x0e-\x1f\x7f-\x9f\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ufffe\uffff]/g;
/** Ligatures, Arabic letter shapes and Kangxi radicals: glyphs that nobody types into a search. */
const PRESENTATION_FORMS = /[\u2f00-\u2fd5\ufb00-\ufdff\ufe70-\ufefc]+/g;
/** OCR and some fonts give the micro sign for the Greek letter. */
const MICRO_IN_GREEK = /\u00b5(?:(?=[ά-ώ])|(?<=[Α-ώ].))/g;
const FALSE_MARKER = /^[ \t]*(?=\[(?:page|slide|sheet) \d+\]$)/gim;

/** Makes text match what a person would type, and keeps it from posing as a marker line. */
export function cleanText(text: string): string {
  return stripVTControlCharacters(text)
    .replace(LINE_BREAKS, "\n")
    .replace(INVISIBLE, "")
    .replace(ODD_SPACES, " ")
    .replace(/[\u2010\u2011]/g, "-")
    .replace(MICRO_IN_GREEK, "\u03bc")
    .replace(PRESENTATION_FORMS, (forms) => forms.normalize("NFKC"))
    .normalize("NFC")
    .split("\n")
    .map((line) => line.trimEnd())
    .join("\n")
    .replace(FALSE_MARKER, "\\");
}

export function oneLine(text: string): string {
  return text.replace(/[\s\u0085]+/g, " ").trim();
}

/** Joins texts with line breaks, leaving out the blank ones. */
export function joinLines(texts: string[]): string {
  return texts.filter((text) => text.trim()).join("\n");
}

/** Says what a text is, if there is any. */
export function labelled(label: string, text = ""): string {
  // A table row whose first cell is empty must keep it.
  if (text.startsWith(" | ")) return `${label}:\n${text.trimEnd()}`;
  return text.trim() && `${label}: ${text.trim()}`;
}

/** Adds to a comment who wrote it, unless it begins with the name, as Excel's do. */
export function signed(comment: string, author = ""): string {
  const name = oneLine(author);
  return comment && name && !comment.includes(`: ${name}:`) ? `${comment} (${name})` : comment;
}

/** A table row on one line. Empty cells keep their place, except at the end. */
export function tableRow(cells: string[]): string {
  const texts = cells.map((cell) => oneLine(cell).replaceAll("|", "\\|"));
  return texts.slice(0, texts.findLastIndex(Boolean) + 1).join(" | ");
}

/** The finished text, or nothing if the document holds none. */
export function renderText({ unit, parts }: Reading): Buffer | undefined {
  const texts = parts.map((part) => cleanText(part).replace(/^\n+/, "").trimEnd());
  if (!texts.some(Boolean)) return undefined;
  const marked = texts.map((text, index) => (unit ? `[${unit} ${index + 1}]\n` : "") + (text && `${text}\n`));
  return Buffer.from(marked.join(""));
}
