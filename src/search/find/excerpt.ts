import { clipped } from "../../model/describe.ts";
import { codesOf } from "./analyse.ts";
import type { TermFinder } from "./passages.ts";
import { headerLines, isRow } from "./tables.ts";

const EXCERPT_CHARS = 700;
/** The matches must lie within this much, which leaves room for the figure or the clause that follows them. */
const CORE_CHARS = 450;
/** A match counts for more in a row, which has the figure beside it. */
const ROW_WORTH = 1.5;
const HEADER_CHARS = 250;
/** A line, or a stretch of a long one that ends at a space if it has any. */
const PIECE = /[^\n]{1,200}(?:\n+|$)|[^\n]{1,200} |.{1,200}/gsu;

/** What an excerpt is chosen by. */
export interface Matching {
  findTerms: TermFinder;
  weights: number[];
  isJson: boolean;
}

/** Where a text stands. */
export interface Surroundings {
  /** The lines above it, as far as a table's header may be. */
  above: string;
  /** The header of a file in which every line is a row. */
  header?: string;
}

interface Piece {
  text: string;
  /** Where it starts in the whole. */
  index: number;
  terms: Set<number>;
}

/** The run of lines that holds the greatest weight of different terms. Rows of a table come with its header. */
export function excerpt(source: string, matching: Matching, { above, header }: Surroundings): string {
  const text = tidy(source).replace(/^\n+|\s+$/g, "");
  const [start, end] = text.length <= EXCERPT_CHARS ? [0, text.length] : bestRun(text, matching);
  const body = text.slice(start, end).trimEnd();
  const lead = header === undefined ? tableHeader(tidy(above) + text.slice(0, start), body) : tidy(header);
  const isShown = body.includes(lead);
  return (isShown ? body : `${clipped(lead, HEADER_CHARS)}\n${body}`).replace(/^ +/, "");
}

/** Tabs stay, since they tell cells apart. */
function tidy(text: string): string {
  return text.replace(/[^\S\n\t]{3,}/g, "  ").replaceAll("\r", "");
}

function bestRun(text: string, { findTerms, weights, isJson }: Matching): [number, number] {
  const pieces = [...text.matchAll(PIECE)].map(({ 0: piece, index }): Piece => {
    const [codes, terms] = [codesOf(piece, isJson), new Set<number>()];
    findTerms(codes, 0, codes.length, (column) => terms.add(column));
    return { text: piece, index, terms };
  });
  const endOf = (at: number) => pieces[at + 1]?.index ?? text.length;
  let best = { score: 0, first: 0, last: 0 };
  for (const [first, { index, terms }] of pieces.entries()) {
    if (terms.size === 0) continue;
    const seen = new Set<number>();
    let score = 0;
    for (let last = first; last < pieces.length && endOf(last) - index <= CORE_CHARS; last++) {
      const piece = pieces[last] as Piece;
      for (const column of piece.terms) {
        if (!seen.has(column)) score += (weights[column] ?? 0) * (isRow(piece.text) ? ROW_WORTH : 1);
        seen.add(column);
      }
      const isTighter = score === best.score && last - first < best.last - best.first;
      if (score > best.score || isTighter) best = { score, first, last };
    }
  }
  // The start of the sentence before it, then all that fits after it, then all that fits before.
  let { first, last } = best;
  const fits = (from: number, to: number) =>
    from >= 0 && to < pieces.length && endOf(to) - (pieces[from] as Piece).index <= EXCERPT_CHARS;
  if (/^\p{Ll}/u.test(pieces[first]?.text ?? "") && fits(first - 1, last + 1)) first--;
  while (fits(first, last + 1)) last++;
  while (fits(first - 1, last)) first--;
  return [pieces[first]?.index ?? 0, endOf(last)];
}

/** Those lines of the header of the first table in `body` that are above it. */
function tableHeader(above: string, body: string): string {
  const before = above.split("\n").slice(0, -1);
  const lines = before.concat(body.split("\n"));
  const firstRow = lines.findIndex((line, at) => at >= before.length && isRow(line));
  const missing = headerLines(lines, firstRow).filter((at) => at < before.length && lines[at]?.trim());
  return missing.map((at) => lines[at]).join("\n");
}
