import { joinWrapped } from "./hyphens.ts";
import { BULLET } from "./lines.ts";
import {
  around,
  type Box,
  byOrder,
  isBlock,
  isFigure,
  type Line,
  middleY,
  overlapX,
  overlapY,
  type Phrase,
  runsOf,
} from "./phrase.ts";

/** From one baseline to the next within a cell, in units of the size of type. */
const MAX_LEADING = 1.65;
const MAX_ROW_LINES = 24;
const UNFINISHED = /(?:[,&/-]| (?:and|or|of|to|for|in|on|by|from|the|with|at))$/;

/** Puts each table row on one line, with its wrapped cells joined. Other lines stay as they are. */
export function rowsOf(lines: Line[], rules: Box[]): Line[] {
  if (lines.length < 2) return lines;
  const lineAt = new Map<Phrase, number>();
  lines.forEach((line, index) => {
    for (const phrase of line) lineAt.set(phrase, index);
  });
  const indexOf = (phrase: Phrase) => lineAt.get(phrase) ?? 0;
  const isRuledOff = (a: Phrase, b: Phrase) =>
    rules.some(
      (rule) => middleY(rule) > a.bottom + a.size / 4 && middleY(rule) < b.top && overlapX(rule, b) > 0,
    );

  const drawn = [...lineAt.keys()].sort(byOrder);
  const stacks = runsOf(drawn, (a, b) => isBelow(a, b) && !(isFigure(a) && isFigure(b)));
  const cells = stacks.flatMap((stack, index) => {
    if (stack.length === 1) return [];
    const start = cellStart(stack, stacks[index - 1]?.at(-1), stacks[index + 1]?.[0]);
    return runsOf(stack.slice(start), (a, b) => !isRuledOff(a, b)).filter((cell) => cell.length > 1);
  });
  if (cells.length === 0) return lines;

  const cellOf = new Map<Phrase, Line>();
  /** For each line, the last line that one of its cells reaches. */
  const reach = lines.map((_, index) => index);
  for (const cell of cells) {
    for (const phrase of cell) cellOf.set(phrase, cell);
    const first = indexOf(cell[0]);
    reach[first] = Math.max(reach[first] ?? 0, ...cell.map(indexOf));
  }
  let end = 0;
  const groups = runsOf(lines, ([above], [below]) => {
    end = Math.max(end, reach[indexOf(above)] ?? 0);
    return indexOf(below) <= end;
  });
  return groups.flatMap((group) => (group.length > 1 && asOneRow(group, cellOf)) || group);
}

function isBelow(a: Phrase, b: Phrase): boolean {
  const leading = (b.bottom - a.bottom) / Math.max(a.size, b.size);
  return leading > 0.6 && leading < MAX_LEADING && overlapX(a, b) > 0 && !isBlock(a) && !isBlock(b);
}

/** Which line of a stack starts the cell that ends it. Lines before it are headings or prose. */
function cellStart(stack: Line, before?: Phrase, after?: Phrase): number {
  const last = stack.at(-1) ?? stack[0];
  const box = around(stack);
  if (before && before.right < box.left && overlapY(before, box) > -before.size / 2) {
    const isLastColumnOfFigures = stack.some(isFigure) && isFigure(before);
    if (!isLastColumnOfFigures) return 0;
  }
  if (!after || after.left < last.right || overlapY(after, box) < -after.size / 2) return stack.length;
  let start = stack.length - 1;
  for (let above = stack[start - 1]; above && above.right < after.left; above = stack[start - 1]) {
    const below = stack[start] ?? last;
    const isBeside = below.top > after.top + 0.2 * after.size;
    if (!isBeside && !wrapsInto(above, below, after)) break;
    start--;
  }
  return start;
}

/** Tells a label's first line from a heading above the label. */
function wrapsInto(above: Phrase, below: Phrase, next: Phrase): boolean {
  if (above.text.endsWith(":") || BULLET.test(below.text)) return false;
  if (UNFINISHED.test(above.text) || /^\p{Ll}/u.test(below.text)) return true;
  const isFull = above.right - above.left > 0.8 * (next.left - above.left);
  const isIndented = Math.abs(above.left - below.left) > below.size / 10;
  const isCentredOrFlushRight =
    Math.abs(above.right - below.right) < 1 ||
    Math.abs(above.left + above.right - below.left - below.right) < 2;
  return (isFull && !above.text.endsWith(".")) || (isIndented && isCentredOrFlushRight);
}

/** Undefined if two cells lie above each other, which means that the lines are several rows. */
function asOneRow(lines: Line[], cellOf: Map<Phrase, Line>): Line[] | undefined {
  if (lines.length > MAX_ROW_LINES) return undefined;
  const stacks = new Set(lines.flat().map((phrase): Line => cellOf.get(phrase) ?? [phrase]));
  const cells = [...stacks].map((stack) => ({ ...stack[0], ...around(stack), text: joinWrapped(stack) }));
  const [first, ...others] = cells.sort((a, b) => a.left - b.left);
  const isRow = others.length > 0 && others.every((cell, index) => cell.left > (cells[index]?.right ?? 0));
  return first && isRow ? [[first, ...others]] : undefined;
}
