import { BULLET } from "./lines.ts";
import {
  around,
  byOrder,
  holdsFor,
  isBlock,
  isFigure,
  type Line,
  overlapY,
  type Phrase,
  runsOf,
} from "./phrase.ts";

/** A white strip between text, from line `from` up to line `to`. */
interface Gutter {
  left: number;
  right: number;
  from: number;
  to: number;
}

/** One line, cut at a gutter. */
interface Halves {
  index: number;
  left: Phrase[];
  right: Phrase[];
}

/** In units of the size of type. */
const MIN_GUTTER = 0.6;
const MAX_CELL_LINES = 12;
const MAX_DEPTH = 20;

/** Cuts a page into the blocks that are read one after the other. Tables stay whole. */
export function inReadingOrder(lines: Line[], depth = 0): Line[][] {
  let tallest: Halves[] = [];
  for (const gutter of depth < MAX_DEPTH ? guttersOf(lines) : []) {
    if (gutter.to - gutter.from <= tallest.length) continue;
    const section = columnsAt(cutAt(gutter, lines));
    if (section.length > tallest.length) tallest = section;
  }
  const [first] = tallest;
  if (!first) return lines.length > 0 ? [lines] : [];
  const side = (name: "left" | "right") => tallest.map((line) => line[name]).filter(isLine);
  const parts = [
    lines.slice(0, first.index),
    side("left"),
    side("right"),
    lines.slice(first.index + tallest.length),
  ];
  return parts.flatMap((part) => inReadingOrder(part, depth + 1));
}

function isLine(phrases: Phrase[]): phrases is Line {
  return phrases.length > 0;
}

function guttersOf(lines: Line[]): Gutter[] {
  const gutters: Gutter[] = [];
  const start = (a: Phrase | undefined, b: Phrase | undefined, index: number) => {
    if (!a || !b) return;
    const width = MIN_GUTTER * Math.min(a.size, b.size);
    if (b.left - a.right < width) return;
    if (gutters.some(({ left, right, to }) => to > index && left >= a.right && right <= b.left)) return;
    const gutter = { left: a.right, right: b.left, from: index, to: index };
    while (narrow(gutter, lines[gutter.to], width)) gutter.to++;
    while (narrow(gutter, lines[gutter.from - 1], width)) gutter.from--;
    if (gutter.to - gutter.from > 2) gutters.push(gutter);
  };
  for (const [index, line] of lines.entries()) {
    for (let at = 1; at < line.length; at++) start(line[at - 1], line[at], index);
    // The lines of two columns need not be level.
    start(line.at(-1), lines[index + 1]?.[0], index);
    start(lines[index + 1]?.at(-1), line[0], index);
  }
  return gutters;
}

/** Narrows a gutter to the widest part that a line leaves free, unless that is less than `width`. */
function narrow(gutter: Gutter, line: Line | undefined, width: number): boolean {
  if (!line) return false;
  let bestLeft = 0;
  let bestRight = 0;
  let left = gutter.left;
  for (let at = 0; at <= line.length && left < gutter.right; at++) {
    const right = Math.min(line[at]?.left ?? Infinity, gutter.right);
    if (right - left > bestRight - bestLeft) {
      bestLeft = left;
      bestRight = right;
    }
    left = Math.max(left, line[at]?.right ?? Infinity);
  }
  if (bestRight - bestLeft < width) return false;
  gutter.left = bestLeft;
  gutter.right = bestRight;
  return true;
}

function cutAt({ left, from, to }: Gutter, lines: Line[]): Halves[] {
  return lines.slice(from, to).map((line, at) => {
    const cut = line.findLastIndex((phrase) => phrase.left <= left) + 1;
    return { index: from + at, left: line.slice(0, cut), right: line.slice(cut) };
  });
}

/** The longest stretch of a gutter that parts columns, and not the cells of a table. */
function columnsAt(lines: Halves[]): Halves[] {
  const sections = sectionsOf(lines).filter((section) => section.some(({ right }) => right.length > 0));
  const twoSided = sections.filter((section) => section.some(({ left }) => left.length > 0));
  const found = twoSided.filter((section) => {
    if (section.length < 2) return false;
    if (isTableByColumn(section)) return void drawRowByRow(section);
    return areColumns(section, twoSided.length > 2);
  });
  // Some programs draw columns of prose line by line across the page.
  if (holdsFor(0.7, twoSided, (section) => section.length <= 2))
    found.push(
      ...runsOf(lines, (a, b) => isClose(a, b) && !isRowOfCells(a) && !isRowOfCells(b)).filter(
        isProseInColumns,
      ),
    );
  return withoutMargins(found.reduce((best, section) => (section.length > best.length ? section : best), []));
}

/** Whether what is drawn first on the left, then on the right, is more than the cells of one row. */
function areColumns(section: Halves[], hasOtherRows: boolean): boolean {
  const { left, right } = besideGutter(section);
  const whole = ({ left, right, top, bottom, blockBottom = bottom }: Phrase) => ({
    left,
    right,
    top,
    bottom: blockBottom,
  });
  const beside = (own: Phrase[], others: Phrase[]) => {
    const extent = around(others.map(whole));
    return own.filter((phrase) => overlapY(whole(phrase), extent) > 0);
  };
  const sides = [beside(left, right), beside(right, left)];
  if (sides.some((side) => side.length === 0)) return false;
  if (sides.some((side) => side.some(isBlock))) return true;
  const isProse = sides.every((side) => holdsFor(0.5, side, (phrase) => wordCount(phrase) > 5));
  const lines = isProse ? Math.max(left.length, right.length) : Math.max(...sides.map((side) => side.length));
  return lines > (hasOtherRows ? MAX_CELL_LINES : 3);
}

/** A running header or footer belongs to neither column. */
function withoutMargins(section: Halves[]): Halves[] {
  const parts = runsOf(section, isClose);
  const isMargin = (part?: Halves[]) => parts.length > 1 && part?.length === 1;
  if (isMargin(parts.at(-1))) parts.pop();
  if (isMargin(parts[0])) parts.shift();
  const isTwoSided = (["left", "right"] as const).every((side) =>
    parts.flat().some((line) => isLine(line[side])),
  );
  return isTwoSided ? parts.flat() : section;
}

/** Cuts where the drawing returns from the right side to a lower line on the left: after a row, or after columns. */
function sectionsOf(lines: Halves[]): Halves[][] {
  const drawn: { order: number; index: number; isLeft: boolean }[] = [];
  for (const { index, left, right } of lines) {
    const a = left.at(-1);
    const b = right[0];
    if (a) drawn.push({ order: a.order, index, isLeft: true });
    if (b) drawn.push({ order: b.order, index, isLeft: false });
  }
  const starts = new Set<number>();
  let last: (typeof drawn)[number] | undefined;
  for (const next of drawn.sort((a, b) => a.order - b.order)) {
    if (last && !last.isLeft && next.isLeft && next.index > last.index) starts.add(next.index);
    last = next;
  }
  return runsOf(lines, (_, { index }) => !starts.has(index));
}

function besideGutter(lines: Halves[]): { left: Phrase[]; right: Phrase[] } {
  return {
    left: lines.map(({ left }) => left.at(-1)).filter((phrase) => phrase !== undefined),
    right: lines.map(({ right }) => right[0]).filter((phrase) => phrase !== undefined),
  };
}

/** The phrases that face each other across the gutter. */
function pairsOf(lines: Halves[]) {
  return lines.flatMap(({ left, right }) => {
    const a = left.at(-1);
    const b = right[0];
    return a && b ? { a, b, left, right } : [];
  });
}

function wordCount({ text }: Phrase): number {
  let count = 1;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === 32) count++;
    // Chinese and Japanese have no spaces.
    else if (code >= 0x3040 && code <= 0x9fff) count += 0.5;
  }
  return count;
}

/** A table that is drawn column by column, or a form whose values are drawn after its labels. */
function isTableByColumn(lines: Halves[]): boolean {
  const pairs = pairsOf(lines);
  const count = (side: "left" | "right") => lines.filter((line) => line[side].length > 0).length;
  if (pairs.length < Math.max(2, 0.7 * Math.min(count("left"), count("right")))) return false;
  const isRow = ({ a, b, left, right }: (typeof pairs)[number]) =>
    isFigure(b) ||
    /[:_]$/.test(a.text) ||
    left.every(isFigure) ||
    (!isFigure(a) && wordCount(a) <= 5 && right.some(isFigure));
  if (holdsFor(0.55, pairs, isRow)) return true;
  // Rows of plain words show by lying further apart than the lines of an address.
  const isShort = ({ a, b }: (typeof pairs)[number]) =>
    wordCount(a) <= 4 && wordCount(b) <= 4 && !isFigure(a) && !BULLET.test(b.text);
  const isSpaced = runsOf(pairs, ({ a }, next) => next.a.bottom - a.bottom > 1.5 * a.size).length === 1;
  return pairs.length >= 3 && isSpaced && holdsFor(0.8, pairs, isShort);
}

/** So that no column is taken for one wrapped cell. */
function drawRowByRow(lines: Halves[]): void {
  const phrases = lines.flatMap(({ left, right }) => [...left, ...right]);
  const orders = phrases.toSorted(byOrder).map(({ order }) => order);
  for (const [index, phrase] of phrases.entries()) phrase.order = orders[index] ?? 0;
}

function isClose(above: Halves, below: Halves): boolean {
  const a = above.left[0] ?? above.right[0];
  const b = below.left[0] ?? below.right[0];
  return !!a && !!b && b.top - a.bottom < 2.5 * a.size;
}

function isRowOfCells({ left, right: [b] }: Halves): boolean {
  const a = left.at(-1);
  return !!a && !!b && (isFigure(b) || (wordCount(a) <= 3 && wordCount(b) <= 3 && !/[.,]$/.test(a.text)));
}

/** On both sides the lines are long, and often begin in the middle of a sentence. */
function isProseInColumns(lines: Halves[]): boolean {
  if (lines.length < 3) return false;
  const { left, right } = besideGutter(lines);
  return [right, left].every(
    (side) =>
      side.length >= 3 &&
      holdsFor(0.6, side, (phrase) => phrase.text.length > 15 && wordCount(phrase) >= 4) &&
      holdsFor(0.4, side, ({ text }) => /^[\p{Ll}\p{Lo}]/u.test(text)),
  );
}
