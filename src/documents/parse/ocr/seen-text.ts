import { joinWrapped } from "../layout/hyphens.ts";
import { layOut } from "../layout/lay-out.ts";
import { linesOf } from "../layout/lines.ts";
import { type Box, CAPITAL_HEIGHT, type Phrase, runsOf } from "../layout/phrase.ts";
import { RIGHT_TO_LEFT } from "../layout/right-to-left.ts";
import type { SeenLine } from "./tesseract.ts";

/** Layout measures in points, and takes ordinary type to be this large. */
const USUAL_POINTS = 10;
/** A sign that OCR is less sure of is a speck, or what is left of a rule. */
const MIN_SIGN_CONFIDENCE = 60;

/** Lays out what OCR saw as a PDF's page is, so that a scanned table keeps its cells. */
export function textOf(lines: SeenLine[], rules: Box[]): string {
  const heights = lines
    .flatMap((line) => line.words.map(() => line.rowAttributes.rowHeight))
    .sort((a, b) => a - b);
  const scale = USUAL_POINTS / (heights[heights.length >> 1] ?? 1);
  const scaled = rules.map(({ left, right, top, bottom }) => ({
    left: left * scale,
    right: right * scale,
    top: top * scale,
    bottom: bottom * scale,
  }));
  // Tesseract's own order mixes a table's columns with those of prose.
  const pieces = linesOf(lines.flatMap((line) => piecesOf(line, scale, scaled))).flat();
  return layOut(
    pieces.map((piece, order) => ({ ...piece, order })),
    scaled,
  );
}

function piecesOf({ words, baseline, rowAttributes }: SeenLine, scale: number, rules: Box[]): Phrase[] {
  const height = rowAttributes.rowHeight * scale;
  const size = height > 1.6 * USUAL_POINTS ? height : USUAL_POINTS;
  const bottom = ((baseline.y0 + baseline.y1) / 2) * scale;
  const walls = rules.filter((rule) => rule.top < bottom - size / 2 && rule.bottom > bottom);
  const placed = words
    .filter(({ text, confidence }) => confidence >= MIN_SIGN_CONFIDENCE || /[\p{L}\p{N}$€£]/u.test(text))
    .map(({ text, bbox }) => ({ text: asDrawn(text), left: bbox.x0 * scale, right: bbox.x1 * scale }))
    .sort((a, b) => a.left - b.left);
  const phrases = runsOf(
    placed,
    (a, b) => b.left - a.right < 0.65 * size && !walls.some(({ left }) => left > a.right && left < b.left),
  );
  return phrases.map((phrase) => ({
    text: joinWrapped(phrase),
    left: phrase[0].left,
    right: Math.max(...phrase.map(({ right }) => right)),
    top: bottom - CAPITAL_HEIGHT * size,
    bottom,
    size,
    order: 0,
  }));
}

/** Layout takes characters from left to right. */
function asDrawn(word: string): string {
  return RIGHT_TO_LEFT.test(word) ? [...word].reverse().join("") : word;
}
