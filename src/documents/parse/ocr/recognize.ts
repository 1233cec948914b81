import { joinWrapped } from "../layout/hyphens.ts";
import { layOut } from "../layout/lay-out.ts";
import { type Box, CAPITAL_HEIGHT, type Phrase, runsOf } from "../layout/phrase.ts";
import { RIGHT_TO_LEFT } from "../layout/right-to-left.ts";
import type { PageReading } from "../reading.ts";
import { type GreyImage, transformed } from "./image.ts";
import { type Ink, inkOf } from "./ink.ts";
import { takeRules } from "./rules.ts";
import { skewOf } from "./skew.ts";
import { SEGMENTATION, type SeenLine, seeLines } from "./tesseract.ts";

const SURE_CONFIDENCE = 75;
/** Pictures, other scripts and turned text come out as nonsense below this. */
const LEGIBLE_CONFIDENCE = 50;
/** A page is read when this share of its letters is in words that are sure. */
const READ_SHARE = 0.85;
/** With this share, it is the right way up and in a known script. */
const UPRIGHT_SHARE = 0.45;
/** Fewer letters than this are a logo or a signature, and no lost text. */
const MIN_LOST_LETTERS = { onPaper: 15, inPhotograph: 300 };
const MIN_LETTERS = 2;
/** In pixels. Tesseract reads letters of about this size best. */
const LETTER_SIZE = { least: 18, best: 24, most: 70 };
const MAX_PIXELS = 30_000_000;
/** Layout measures in points, and takes ordinary type to be this large. */
const USUAL_POINTS = 10;

interface Attempt {
  degrees: number;
  lines: SeenLine[];
  rules: Box[];
  letters: number;
  sureLetters: number;
}

/** Reads the text in an image at any angle, and says if it is not sure of it. */
export function recognize(image: GreyImage, languages: string[]): PageReading {
  const ink = inkOf(image);
  if (ink.letters.length < MIN_LETTERS && ink.isFlat) return { text: "" };
  const attempt = attempter(image, ink, languages);
  const better = (a: Attempt, b: Attempt) => (b.sureLetters > a.sureLetters ? b : a);
  const expected = ink.isFlat ? 0.8 * ink.letters.length : 0;
  const share = ({ sureLetters, letters }: Attempt) => sureLetters / Math.max(letters, expected, 1);
  const isText = ({ letters }: Attempt) => ink.isFlat || letters >= MIN_LOST_LETTERS.inPhotograph / 10;

  const skew = skewOf(ink);
  let best = attempt(skew, SEGMENTATION.columns);
  // The columns of a table may line up better than its rows.
  for (const degrees of new Set([skew + 180, skew - 90, skew + 90, 0])) {
    if (share(best) >= UPRIGHT_SHARE || !isText(best)) break;
    if (degrees !== skew) best = better(best, attempt(degrees, SEGMENTATION.columns));
  }
  // The search for columns passes over lone words.
  if (share(best) < READ_SHARE || best.letters < ink.letters.length)
    best = better(best, attempt(best.sureLetters > 0 ? best.degrees : skew, SEGMENTATION.oneBlock));

  const isNonsense = best.sureLetters < UPRIGHT_SHARE * best.letters;
  const least = isNonsense || !ink.isFlat ? SURE_CONFIDENCE : LEGIBLE_CONFIDENCE;
  const kept = best.lines.filter(
    (line) => line.confidence >= least || (!isNonsense && line.words.some(isSureWord)),
  );
  const text = best.sureLetters > 0 ? textOf(kept, best.rules) : "";
  const lost = Math.max(best.letters, expected) - best.sureLetters;
  const mayLose = ink.isFlat || text.length > 100 ? MIN_LOST_LETTERS.onPaper : MIN_LOST_LETTERS.inPhotograph;
  const hasDoubtfulFigure = kept.some(({ words }) =>
    words.some((word) => word.confidence < LEGIBLE_CONFIDENCE && /\d[.,]?\d/.test(word.text)),
  );
  if ((share(best) >= READ_SHARE || lost < mayLose) && !hasDoubtfulFigure) return { text };
  return { text, fault: isNonsense || !text ? "Not legible to OCR" : "OCR is unsure of some words" };
}

function attempter(image: GreyImage, ink: Ink, languages: string[]) {
  const size = ink.letterSize || LETTER_SIZE.best;
  const wanted = size < LETTER_SIZE.least || size > LETTER_SIZE.most ? LETTER_SIZE.best / size : 1;
  const scale = Math.min(ink.isFlat ? Math.max(wanted, 0.5) : 1, Math.sqrt(MAX_PIXELS / image.pixels.length));
  return (degrees: number, segmentation: string): Attempt => {
    const upright = transformed(image, degrees, scale, ink.ground);
    const rules = ink.isFlat ? takeRules(upright, ink, Math.max(size, largestLetter(ink) / 2) * scale) : [];
    const lines = seeLines(upright, languages, segmentation);
    const words = lines.flatMap((line) => line.words).filter(({ text }) => /[\p{L}\p{N}]/u.test(text));
    const count = (some: typeof words) => some.reduce((sum, { text }) => sum + text.length, 0);
    const sure = words.filter(({ confidence }) => confidence >= SURE_CONFIDENCE);
    return {
      degrees,
      lines,
      rules,
      letters: count(words),
      sureLetters: sure.some(isSureWord) ? count(sure) : 0,
    };
  };
}

/** The strokes of a heading's letters are no rules. */
function largestLetter({ letters, letterSize }: Ink): number {
  const largest = letters.reduce((most, { top, bottom }) => Math.max(most, bottom - top), 0);
  return Math.min(largest, 4 * letterSize);
}

function isSureWord({ text, confidence }: SeenLine["words"][number]): boolean {
  return confidence >= SURE_CONFIDENCE && /[\p{L}\p{N}]{3}|[\u3040-\ud7af]/u.test(text);
}

function textOf(lines: SeenLine[], rules: Box[]): string {
  const heights = lines
    .flatMap((line) => line.words.map(() => line.rowAttributes.rowHeight))
    .sort((a, b) => a - b);
  const usual = heights[heights.length >> 1] ?? 1;
  const inPoints = (pixels: number) => (pixels * USUAL_POINTS) / usual;
  const pieces = lines.flatMap(({ words, baseline, rowAttributes: { rowHeight } }) => {
    const size = rowHeight > 1.6 * usual ? inPoints(rowHeight) : USUAL_POINTS;
    const slope = (baseline.y1 - baseline.y0) / (baseline.x1 - baseline.x0 || 1);
    const bottom = inPoints(baseline.y0 + (slope * (baseline.x1 - baseline.x0)) / 2);
    const placed = words
      .map(({ text, bbox }) => ({ text: asDrawn(text), left: inPoints(bbox.x0), right: inPoints(bbox.x1) }))
      .sort((a, b) => a.left - b.left);
    return runsOf(placed, (a, b) => b.left - a.right < 0.65 * size).map((run) => {
      const [left, right] = [run[0].left, Math.max(...run.map((word) => word.right))];
      const text = joinWrapped(run.map((word) => ({ text: word.text })));
      return { text, left, right, top: bottom - CAPITAL_HEIGHT * size, bottom, size };
    });
  });
  const scaled = rules.map(({ left, right, top, bottom }) => ({
    left: inPoints(left),
    right: inPoints(right),
    top: inPoints(top),
    bottom: inPoints(bottom),
  }));
  return layOut(
    pieces.map((piece, order): Phrase => ({ ...piece, order })),
    scaled,
  );
}

/** Layout takes characters from left to right. */
function asDrawn(word: string): string {
  return RIGHT_TO_LEFT.test(word) ? [...word].reverse().join("") : word;
}
