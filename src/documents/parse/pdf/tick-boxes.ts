import { type Box, grown, holdsMiddle, middleY, overlapX, overlapY, type Phrase } from "../layout/phrase.ts";
import type { Shape } from "./drawings.ts";
import { fillColourOf } from "./pdfium.ts";

/** In points. */
const SIDE = { least: 6, most: 20 };
const MAX_SMALL_SHAPES = 1000;
const RECTANGLE_SEGMENTS = 5;
const TICK = /^[xX×✓✔✕✗✘☒●■]$/;

/** Adds ☐ or ☒ for each small square that is drawn beside a label, in place of a letter that ticks it. */
export function withTickBoxes(pieces: Phrase[], shapes: Shape[]): Phrase[] {
  const small = shapes.filter(
    ({ left, right, top, bottom }) => right - left <= SIDE.most && bottom - top <= SIDE.most,
  );
  if (small.length > MAX_SMALL_SHAPES) return pieces;
  const boxes: Box[] = [];
  let all = pieces;
  for (const square of small.filter(isSquare)) {
    if (boxes.some((box) => holdsMiddle(box, square))) continue;
    const inner = grown(square, -1);
    const within = small.filter((shape) => holdsMiddle(inner, shape));
    const marks = within.filter(
      (shape) => shape.order > square.order && !isSameSize(shape, square) && !blendsInto(shape, square),
    );
    // A square that is only filled with a colour is a chart's key, or a bullet.
    const isOutlined = within.some(({ isStroked }) => isStroked) && !within.some(isColoured);
    const isCrossed = within.some((shape) => shape !== square && shape.isStroked && shape.segments <= 4);
    if (!isOutlined && !isCrossed && marks.length === 0) continue;
    const inside = all.filter((piece) => overlapX(piece, square) > 2 && overlapY(piece, square) > 2);
    const label = all.find((piece) => !inside.includes(piece) && isBeside(piece, square));
    if (!label || !inside.every(({ text }) => TICK.test(text))) continue;
    const text = inside.length > 0 || marks.length > 0 || isCrossed ? "☒" : "☐";
    // Wider than the square, so that its sides do not part it from its label as those of a cell would.
    const { left, right } = grown(square, 1.2);
    boxes.push(square);
    all = all.flatMap((piece) => {
      if (piece !== label) return inside.includes(piece) ? [] : piece;
      return left < label.left
        ? [{ ...label, left, right, text }, label]
        : [label, { ...label, left, right, text }];
    });
  }
  return all;
}

function isSquare({ left, right, top, bottom, segments }: Shape): boolean {
  return segments >= 4 && right - left >= SIDE.least && Math.abs(right - left - (bottom - top)) < 1.5;
}

function isSameSize(a: Box, b: Box): boolean {
  return Math.abs(a.right - a.left - (b.right - b.left)) < 2.1 && Math.abs(a.top - b.top) < 1.1;
}

/** Word shades a narrow cell, and then the line within it in the same colour. */
function blendsInto(shape: Shape, square: Shape): boolean {
  const isPlainFill = ({ isStroked, segments }: Shape) => !isStroked && segments <= RECTANGLE_SEGMENTS;
  const colourOf = ({ object }: Shape) => fillColourOf(object)?.join();
  return isPlainFill(shape) && isPlainFill(square) && colourOf(shape) === colourOf(square);
}

function isColoured({ isFilled, object }: Shape): boolean {
  return isFilled && (fillColourOf(object)?.some((level) => level < 230) ?? true);
}

function isBeside(piece: Phrase, square: Box): boolean {
  return (
    Math.abs(middleY(piece) - middleY(square)) < piece.size / 2 && overlapX(piece, square) > -2 * piece.size
  );
}
