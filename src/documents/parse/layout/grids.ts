import { joinWrapped } from "./hyphens.ts";
import { linesOf } from "./lines.ts";
import {
  around,
  type Box,
  grown,
  holdsFor,
  holdsMiddle,
  isBlock,
  isFigure,
  type Line,
  middleX,
  middleY,
  overlapX,
  overlapY,
  type Phrase,
  runsOf,
  turned,
} from "./phrase.ts";
import { tabbed } from "./tables.ts";

/** A rectangle of a grid, which may span several rows and columns. */
interface Cell {
  row: number;
  lastRow: number;
  column: number;
  phrases: Phrase[];
}

/** Rules this close, in points, are one or meet. */
const TOLERANCE = 2.5;
/** With more, the page is a drawing. */
const MAX_RULES = 600;
const MAX_CELL_LINES = 25;
const MAX_REPEATED_LENGTH = 100;

/** Replaces the phrases of each table that is ruled both ways by one phrase, which holds its rows. */
export function withGrids(phrases: Phrase[], rules: Box[]): Phrase[] {
  const isAcross = (rule: Box) => rule.right - rule.left > rule.bottom - rule.top;
  const down = fused(rules.filter((rule) => !isAcross(rule)).map((rule) => turned(rule, 1)));
  if (down.length === 0) return phrases;
  const across = fused(rules.filter(isAcross));
  if (across.length + down.length > MAX_RULES) return phrases;
  let rest = phrases;
  for (const grid of connected([...across, ...down.map((rule) => turned(rule, 3))])) {
    const box = around(grid);
    const inside = rest.filter((phrase) => holdsMiddle(box, phrase));
    const [first] = inside;
    if (!first || inside.some(isBlock)) continue;
    if (hasLabelsOutside(box, inside, rest)) continue;
    const rows = readGrid(
      grid.filter(isAcross),
      grid.filter((rule) => !isAcross(rule)),
      inside,
    );
    if (!rows) continue;
    const table = {
      ...first,
      ...box,
      bottom: box.top + first.size,
      text: rows.join("\n"),
      blockBottom: box.bottom,
    };
    rest = [...rest.filter((phrase) => !holdsMiddle(box, phrase)), table];
  }
  return rest;
}

/** Some tables rule only their figures. */
function hasLabelsOutside(box: Box, inside: Phrase[], all: Phrase[]): boolean {
  const outside = all.filter((phrase) => overlapY(phrase, box) > 0 && middleX(phrase) < box.left);
  const hasLabel = ([first]: Line) =>
    isFigure(first) && outside.some(({ bottom }) => Math.abs(bottom - first.bottom) < 1);
  return outside.length > 0 && holdsFor(0.5, linesOf(inside), hasLabel);
}

/** Joins horizontal rules that continue each other. */
function fused(rules: Box[]): Box[] {
  const sorted = rules.toSorted((a, b) => middleY(a) - middleY(b));
  return runsOf(sorted, (a, b) => middleY(b) - middleY(a) < TOLERANCE / 2).flatMap((level) => {
    let right = -Infinity;
    const meets = (a: Box, b: Box) => {
      right = Math.max(right, a.right);
      return b.left - right < TOLERANCE;
    };
    level.sort((a, b) => a.left - b.left);
    return runsOf(level, meets).map(around);
  });
}

function connected(rules: Box[]): Box[][] {
  const left = new Set(rules);
  const groups: Box[][] = [];
  for (const first of left) {
    const group = [first];
    left.delete(first);
    for (const rule of group) {
      const reach = grown(rule, TOLERANCE);
      for (const other of left)
        if (overlapX(reach, other) >= 0 && overlapY(reach, other) >= 0 && left.delete(other))
          group.push(other);
    }
    if (group.length >= 4) groups.push(group);
  }
  return groups;
}

function edges(places: number[]): number[] {
  const sorted = places.toSorted((a, b) => a - b);
  return runsOf(sorted, (a, b) => b - a < 2 * TOLERANCE).map(([first]) => first);
}

/** Undefined if the rules frame something else than cells, or part only some of the columns. */
function readGrid(across: Box[], down: Box[], phrases: Phrase[]): string[] | undefined {
  const box = around([...across, ...down]);
  const xs = edges([box.left, box.right, ...down.map(middleX)]);
  const ys = edges([box.top, box.bottom, ...across.map(middleY)]);
  if (xs.length < 3 || ys.length < 3) return undefined;
  const cells = cellsOf(xs, ys, across, down);
  const slot = (places: number[], at: number) =>
    Math.max(
      0,
      Math.min(
        places.findLastIndex((place) => place <= at),
        places.length - 2,
      ),
    );
  const rowOf = (phrase: Phrase) => slot(ys, middleY(phrase));
  for (const phrase of phrases) cells[rowOf(phrase)]?.[slot(xs, middleX(phrase))]?.phrases.push(phrase);

  const filled = [...new Set(cells.flat())].filter((cell) => cell.phrases.length > 0);
  const linesIn = new Map(filled.map((cell) => [cell, linesOf(cell.phrases)]));
  if (new Set(filled.map(({ column }) => column)).size < 2 || !areCells([...linesIn.values()]))
    return undefined;

  return cells.flatMap((row, index) => {
    const contents = row.map((cell, column) => {
      const lines = (cell.column === column && linesIn.get(cell)) || [];
      if (cell.row === cell.lastRow) return lines;
      // A column without rules of its own has a line for each row. A merged cell applies to all of its rows.
      const isMerged = new Set(lines.map(([first]) => rowOf(first))).size <= cell.lastRow - cell.row;
      if (!(isMerged || isOneText(lines))) return lines.filter(([first]) => rowOf(first) === index);
      return cell.row === index || joinWrapped(lines.flat()).length < MAX_REPEATED_LENGTH ? lines : [];
    });
    if (row.every((cell) => cell.row < index || cell.phrases.length === 0) && isRepeat(row, index)) return [];
    return writeRow(contents).filter(Boolean);
  });

  function isRepeat(row: Cell[], index: number): boolean {
    return !row.some((cell) => cell.phrases.length > 1 && cell.phrases.some((one) => rowOf(one) === index));
  }
}

/** The cell that covers each row and column. */
function cellsOf(xs: number[], ys: number[], across: Box[], down: Box[]): Cell[][] {
  const walls = xs.map((x) => down.filter((rule) => Math.abs(middleX(rule) - x) < 2 * TOLERANCE));
  const cells: Cell[][] = [];
  for (const [row, top] of ys.slice(0, -1).entries()) {
    const y = (top + (ys[row + 1] ?? 0)) / 2;
    const ceilings = across.filter((rule) => Math.abs(middleY(rule) - top) < 2 * TOLERANCE);
    const line: Cell[] = [];
    for (const [column, left] of xs.slice(0, -1).entries()) {
      const x = (left + (xs[column + 1] ?? 0)) / 2;
      const above = ceilings.some((rule) => rule.left < x && rule.right > x) ? undefined : cells[row - 1];
      const hasWall = walls[column]?.some((rule) => rule.top < y && rule.bottom > y);
      const cell = above?.[column] ?? (hasWall ? undefined : line.at(-1));
      if (cell) cell.lastRow = row;
      line.push(cell ?? { row, lastRow: row, column, phrases: [] });
    }
    cells.push(line);
  }
  return cells;
}

function areCells(contents: Line[][]): boolean {
  const hasColumns = (line: Line) => line.length > 1 && line.slice(1).some(isFigure);
  const isTall = contents.some((lines) => lines.length > MAX_CELL_LINES);
  if (contents.length < 3 || (isTall && !contents.some(holdsRows))) return false;
  return !holdsFor(0.15, contents.flat(), hasColumns);
}

function isOneText(lines: Line[]): boolean {
  return runsOf(lines, ([a], [b]) => b.bottom - a.bottom < 1.3 * a.size && !isFigure(b)).length === 1;
}

function holdsRows(lines: Line[]): boolean {
  return lines.length > 1 && holdsFor(0.7, lines, (line) => line.every(isFigure));
}

/** Many statements rule their columns but not their rows, so that one box holds many amounts. */
function writeRow(contents: Line[][]): string[] {
  const isSeveral = contents.some(holdsRows) && contents.filter((lines) => lines.length > 1).length > 1;
  if (!isSeveral) return [tabbed(contents.map((lines) => joinWrapped(lines.flat())))];
  const members = contents.map((lines) => new Set(lines.flat()));
  return linesOf(contents.flat(2)).map((line) =>
    tabbed(members.map((own) => joinWrapped(line.filter((phrase) => own.has(phrase))))),
  );
}
