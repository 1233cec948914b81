import { firstFew } from "../../model/errors.ts";
import type { Anchor } from "../../model/schemas/comments.ts";
import type { LinedText } from "./lined-text.ts";
import { occurrencesOf } from "./occurrences.ts";
import { noSuchPlace, type Place, type Range } from "./place.ts";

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
