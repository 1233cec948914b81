import { markedText, type Run, type Style } from "../prose/marks.ts";
import {
  type Box,
  holdsFor,
  isBlock,
  isFigure,
  type Line,
  middleX,
  middleY,
  overlapX,
  overlapY,
  type Phrase,
  runsOf,
} from "./phrase.ts";
import { RIGHT_TO_LEFT } from "./right-to-left.ts";

// Gaps, in units of the size of type.
export const SPACE = 0.15;
/** Wider than a space in any font. */
export const WIDE_GAP = 0.7;
/** Justified text and double spaces stay below this. */
const CELL_GAP = 1.7;
const MAX_MARKER_GAP = 5;
const NEARBY_LINES = [-1, 1, -2, 2];
/** A sparse column may have its next cell this far away. */
const FURTHER_LINES = [...NEARBY_LINES, -3, 3, -4, 4, -5, 5, -6, 6];

export const BULLET = /^[•◦▪▫■□●○◆◇►▶➢➤→·∙*☐☑☒✓✔\ufffd]/u;
const LIST_MARKER = /^(?:[-–o]|\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]|\[\d{1,3}\])$/i;
const HEADER = /^\p{Lu}\p{Ll}\S*(?: \S+)?$/u;
const CURRENCY = /^(?:[A-Z]{0,2}[$€£¥]\(?|\()$/;
const FIGURE_ENDING = /^(?:\)|\)?%\)?)$/;

/** Whether a phrase passes the test in one of the lines that are so many steps away. */
type Search = (steps: number[], test: (other: Phrase) => boolean) => boolean;

/** From top to bottom. */
export function linesOf(phrases: Phrase[]): Line[] {
  const lines: Line[] = [];
  let main: Phrase | undefined;
  for (const phrase of phrases.toSorted((a, b) => a.bottom - b.bottom)) {
    if (main && isLevel(main, phrase)) {
      lines.at(-1)?.push(phrase);
      if (phrase.size > main.size) main = phrase;
    } else {
      lines.push([phrase]);
      main = phrase;
    }
  }
  for (const line of lines) if (line.length > 1) line.sort((a, b) => a.left - b.left);
  return lines;
}

function isLevel(a: Phrase, b: Phrase): boolean {
  const size = Math.min(a.size, b.size);
  return (
    Math.abs(a.bottom - b.bottom) < size * (a.size === b.size ? 0.4 : 0.65) && !isBlock(a) && !isBlock(b)
  );
}

/** Joins what was drawn in pieces, so that each phrase is a line of prose or of one cell. */
export function joinPieces(pieces: Phrase[], rules: Box[]): Phrase[] {
  const walls = rules.filter((rule) => rule.bottom - rule.top > rule.right - rule.left);
  const isParted = (a: Phrase, b: Phrase) =>
    walls.some((wall) => wall.right > a.right - 1 && wall.left < b.left + 1 && overlapY(wall, b) > 0);
  const touches = (a: Phrase, b: Phrase) => isAdjacent(a, b) && !isParted(a, b);
  // In the order of drawing first, which keeps raised and lowered pieces with their own line.
  const isReordered = pieces.some(({ text }) => RIGHT_TO_LEFT.test(text));
  const drawn = isReordered ? pieces : runsOf(pieces, touches).map(joined);
  const lines = linesOf(drawn).map((line) => runsOf(withoutRepeats(line), touches).map(joined));
  const phrases: Phrase[] = [];
  lines.forEach((line, index) => {
    const isNearby: Search = (steps, test) => steps.some((step) => lines[index + step]?.some(test));
    const isProse = isJustified(line);
    const belongs = (a: Phrase, b: Phrase) =>
      ((isProse && b.left - a.right < WIDE_GAP * b.size) ||
        isAffix(a, b, a === line[0]) ||
        isWordGap(a, b, isNearby)) &&
      !isParted(a, b);
    for (const parts of runsOf(line, belongs)) phrases.push(joined(parts));
  });
  return phrases;
}

function isAdjacent(a: Phrase, b: Phrase): boolean {
  const gap = (b.left - a.right) / Math.min(a.size, b.size);
  if (b.follows === "jump" && gap > SPACE && Math.abs(a.bottom - b.bottom) < 0.1 * a.size) return false;
  if (gap > WIDE_GAP || gap < -WIDE_GAP || b.left < a.left) return false;
  const isShifted = Math.abs(a.bottom - b.bottom) > 0.65 * Math.max(a.size, b.size);
  return !isShifted && (gap < SPACE || !areTwoFigures(a, b, gap));
}

function areTwoFigures(a: Phrase, b: Phrase, gap: number): boolean {
  return (CURRENCY.test(b.text) || (gap > 2 * SPACE && isFigure(b))) && isFigure(a);
}

/** Bold type and shadows are often the same text drawn twice. */
function withoutRepeats(line: Line): Phrase[] {
  return line.filter(({ text, left, size }, index) => {
    const last = line[index - 1];
    return last?.text !== text || left - last.left > SPACE * size;
  });
}

/** Signs and list markers often stand apart from what they belong to. */
function isAffix(a: Phrase, b: Phrase, startsLine: boolean): boolean {
  if (a.text.length > 6 && b.text.length > 3) return false;
  if (CURRENCY.test(a.text)) return isFigure(b) && !/^[$€£¥]/.test(b.text);
  const gap = (b.left - a.right) / b.size;
  if (FIGURE_ENDING.test(b.text)) return gap < CELL_GAP && isFigure(a);
  const isMarker = (a.text.length === 1 && BULLET.test(a.text)) || (startsLine && LIST_MARKER.test(a.text));
  return isMarker && gap < (startsLine ? MAX_MARKER_GAP : CELL_GAP) && /\p{L}{2}/u.test(b.text);
}

/** A narrow gap parts two cells only if they are figures, or if the lines nearby have a cell in the same place. */
function isWordGap(a: Phrase, b: Phrase, isNearby: Search): boolean {
  if (b.left - a.right > CELL_GAP * b.size || b.left < a.right - b.size) return false;
  if (areTwoFigures(a, b, Infinity)) return false;
  const isAmount = isFigure(b);
  const isWide = b.left - a.right > WIDE_GAP * b.size;
  const isAligned = (other: Phrase) =>
    Math.abs(other.left - b.left) < 0.05 * b.size ||
    (other.left > a.right && Math.abs(middleX(other) - middleX(b)) < 0.05 * b.size) ||
    (other.left > a.right && isWide && (isAmount || isFigure(other)) && overlapX(other, b) > 0);
  if (
    isNearby(NEARBY_LINES, (other) => Math.abs(middleY(other) - middleY(b)) < 5 * b.size && isAligned(other))
  )
    return false;
  // Before a header that was placed on its own, less evidence of a column will do.
  const mayBeHeader = b.follows === "jump" && HEADER.test(b.text) && (isWide || HEADER.test(a.text));
  const isInColumn = (other: Phrase) =>
    other.left > a.right && overlapX(other, b) > 0 && other.right < b.right + 3 * b.size;
  return !(mayBeHeader && isNearby(FURTHER_LINES, isInColumn));
}

/** Some programs justify a line by placing each word on its own. Words of two lines then line up by chance. */
function isJustified(line: Phrase[]): boolean {
  return line.length > 4 && holdsFor(0.6, line, ({ text }) => /^\p{Ll}{2}/u.test(text));
}

function joined(pieces: Line): Phrase {
  if (pieces.length === 1) return pieces[0];
  const main = pieces.reduce((best, piece) => (weight(piece) > weight(best) ? piece : best));
  const runs: Run[] = [];
  let right = pieces[0].left;
  let order = main.order;
  pieces.forEach((piece, index) => {
    const isSpaced = piece.follows && piece.order === (pieces[index - 1]?.order ?? Number.NaN) + 1;
    const space = isSpaced || piece.left - right > SPACE * main.size ? " " : "";
    runs.push({ text: space + piece.text, style: { position: positionOf(piece, main) } });
    right = Math.max(right, piece.right);
    order = Math.min(order, piece.order);
  });
  const text = runs.some(({ style }) => style.position)
    ? markedText(runs)
    : runs.map((run) => run.text).join("");
  return {
    text: withMarksJoined(text),
    left: pieces[0].left,
    right,
    top: main.top,
    bottom: main.bottom,
    size: main.size,
    order,
    follows: pieces[0].follows,
  };
}

function withMarksJoined(text: string): string {
  if (!text.includes("~~") && !text.includes("[hidden: ")) return text;
  return text.replace(
    /(?<=[^~ ])~~( ?)~~(?=[^~ ])|\]( ?)\[hidden: (?<=\[hidden: [^\]]*\] ?\[hidden: )/g,
    "$1$2",
  );
}

function positionOf({ size, bottom, text }: Phrase, main: Phrase): Style["position"] {
  const rise = (main.bottom - bottom) / main.size;
  const scale = size / main.size;
  if (scale < 0.4 || text.length > 20) return undefined;
  if (rise > (scale < 0.9 ? 0.18 : 0.28)) return "raised";
  return rise < -0.08 && scale < 0.9 ? "lowered" : undefined;
}

function weight({ size, text }: Phrase): number {
  return size * (1 + Math.min(text.length, 50) / 500);
}
