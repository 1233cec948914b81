import { firstFew } from "../../model/errors.ts";
import type { Anchor } from "../../model/schemas/comments.ts";
import type { LinedText } from "./lined-text.ts";
import { noSuchPlace, type Place, type Range } from "./place.ts";

/** What lies in a source and not in the text that a reader selects: Markdown's marks, link targets and table rules. */
const UNSEEN = String.raw`(?:[\s*_~\x60|#>\\\[\u00ad]|\](?:\([^()\n]{0,500}\))?(?!\()){0,200}`;
const UNSEEN_IN_QUOTE = /\]\([^()\n]*\)|[\s*_~`|#>\\[\]\u00ad]/g;
const ALIKE_MARKS = ["'‘’", '"“”„', "-‐‑–—−"];
const WORD_CHARACTER = /[\p{L}\p{N}]/u;
const MAX_OCCURRENCES = 10_000;

/** The place that an anchor names. Undefined if its quote is nowhere. Throws if it names several, or a missing line or page. */
export function findInText(text: LinedText, anchor: Anchor): Place | undefined {
  const { quote, line, page, occurrence } = anchor;
  const within = line ? lineOf(text, line) : page ? pageOf(text, page) : undefined;
  if (quote === undefined) return within && (line ? text.placeOf("line", within) : { kind: "page", page });
  const found = occurrencesOf(quote, text.text, within);
  if (found.length === 0) return undefined;
  const range = found.length === 1 && !occurrence ? found[0] : found[(occurrence ?? 0) - 1];
  if (range) return text.placeOf("quote", range);
  const lines = [...new Set(found.map(({ start }) => `${text.lineAt(start)}`))];
  throw noSuchPlace(
    `The quote fits ${found.length} ${found.length === 1 ? "place" : "places"}, on line ${firstFew(lines, 5)}.`,
    "Quote more words, or say which with `line`, `page` or `occurrence`.",
  );
}

/** Exact matches if there are any, and among them whole words: "12" does not mean the end of "2012". */
export function occurrencesOf(
  quote: string,
  text: string,
  within: Range = { start: 0, end: text.length },
): Range[] {
  const exact = quote.trim().split(/\s+/).map(escaped).join(String.raw`\s+`);
  const loose = [...quote.replace(UNSEEN_IN_QUOTE, "").normalize("NFC")].map(looseCharacter).join(UNSEEN);
  const search = (pattern: RegExp) => {
    const found: Range[] = [];
    // A quote may begin a little before its line.
    pattern.lastIndex = Math.max(0, within.start - 4 * quote.length);
    for (const { index, 0: match } of text.matchAll(pattern)) {
      if (index >= within.end || found.length === MAX_OCCURRENCES) break;
      if (index + match.length > within.start) found.push({ start: index, end: index + match.length });
    }
    return found;
  };
  const strict = search(new RegExp(exact, "g"));
  const found = strict.length > 0 || loose === "" ? strict : search(new RegExp(loose, "gi"));
  const splitsWord = (at: number) => [at - 1, at].every((side) => WORD_CHARACTER.test(text[side] ?? ""));
  const whole = found.filter(({ start, end }) => !splitsWord(start) && !splitsWord(end));
  return whole.length > 0 ? whole : found;
}

function looseCharacter(character: string): string {
  const alike = ALIKE_MARKS.find((marks) => marks.includes(character));
  const decomposed = character.normalize("NFD");
  if (alike) return `[${alike}]`;
  return decomposed === character ? escaped(character) : `(?:${character}|${escaped(decomposed)})`;
}

function escaped(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}

function lineOf({ lines }: LinedText, line: number): Range {
  const range = lines[line - 1];
  if (range) return range;
  throw noSuchPlace(`There is no line ${line}: the text has ${lines.length}.`, "Lines count from 1.");
}

function pageOf({ pages }: LinedText, page: number): Range {
  const range = pages.find((candidate) => candidate.page === page);
  if (range) return range;
  const last = pages.at(-1)?.page;
  throw last
    ? noSuchPlace(`There is no page ${page}: the last is ${last}.`, "Pages and slides count from 1.")
    : noSuchPlace("This file has no fixed pages.", "Comment on a quote, a line or a cell instead.");
}
