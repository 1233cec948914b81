import { LINE_END_HYPHEN, markHyphen } from "./hyphens.ts";
import { holdsFor, isBlock, isFigure, type Line, overlapX, type Phrase } from "./phrase.ts";

export interface Column {
  left: number;
  right: number;
}

interface FilledColumn extends Column {
  cells: Phrase[];
  /** The rows that have a cell in it. */
  rows: Set<number>;
}

/** What one table leaves for the next, which may be its continuation on another page. */
export interface LastTable {
  columns: Column[];
}

/** In units of the size of type. */
const MAX_ROW_GAP = 3.5;
const MAX_SUBHEADINGS = 4;
const YEAR = /^(?:\p{L}{1,3} ?)?(?:19|20)\d\d\D{0,4}$/u;

/** Cells are parted by tabs. Empty ones keep their place, except at the end. */
export function tabbed(cells: string[]): string {
  return cells.join("\t").trimEnd();
}

/** The text of rows. Within each table, a cell comes after as many tabs as there are columns to its left. */
export function writeRows(rows: Line[], last: LastTable): string {
  let text = "";
  for (let start = 0; start < rows.length; ) {
    const table = rows.slice(start, tableEnd(rows, start));
    start += table.length;
    if (table.some((row) => row.length > 1)) text += `${writeTable(table, last)}\n`;
    else {
      const next = rows[start];
      const line = markHyphen(table[0]?.[0].text ?? "", next?.length === 1 ? next[0].text : "");
      text += line.endsWith(LINE_END_HYPHEN) ? line : `${line}\n`;
    }
  }
  return text;
}

/** A table runs on over subheadings and lone figures, and ends at prose or at a wide gap. */
function tableEnd(rows: Line[], start: number): number {
  let end = start + 1;
  let [, second] = rows[start] ?? [];
  if (!second) return end;
  for (let at = end; at <= end + MAX_SUBHEADINGS; at++) {
    const [row, above] = [rows[at], rows[at - 1]];
    if (!row || !above || isBlock(row[0])) break;
    const [first] = row;
    if (first.top - Math.max(...above.map(({ bottom }) => bottom)) > MAX_ROW_GAP * first.size) break;
    if (row.length === 1 && first.left < second.left && first.right > second.right) break;
    if (row.length > 1 || (first.left > second.left - first.size && isFigure(first))) end = at + 1;
    second = row[1] ?? second;
  }
  return end;
}

function writeTable(rows: Line[], last: LastTable): string {
  const own = withHeadersMerged(columnsOf(rows), rows);
  const columns = firstWithAmounts(rows) === 0 && continues(own, last.columns) ? last.columns : own;
  if (rows.length > 1) last.columns = columns;
  const lines = rows.map((row) => {
    const texts: string[] = [];
    for (const cell of row) {
      const column = columns.findIndex((column) => overlapX(column, cell) > 0);
      texts[Math.max(column, texts.length)] = cell.text;
    }
    return tabbed(texts);
  });
  return lines.join("\n");
}

/** Narrow cells come first, so that one which spans several columns does not fuse them. */
function columnsOf(rows: Line[]): FilledColumn[] {
  const columns: FilledColumn[] = [];
  const fullestFirst = [...rows.entries()].sort(([, a], [, b]) => b.length - a.length);
  for (const [index, row] of fullestFirst) {
    for (const cell of row) {
      const [column, other] = columns.filter((column) => overlapX(column, cell) > 0);
      if (other) continue;
      if (!column && row.length > 1) {
        columns.push({ left: cell.left, right: cell.right, cells: [cell], rows: new Set([index]) });
      } else if (column?.rows.has(index)) {
        splitColumn(columns, column, cell, index);
      } else if (column && row.length > 1) {
        column.left = Math.min(column.left, cell.left);
        column.right = Math.max(column.right, cell.right);
        column.cells.push(cell);
        column.rows.add(index);
      }
    }
  }
  return columns.sort((a, b) => a.left - b.left);
}

/** Two cells of one row lie under what was taken for one column. */
function splitColumn(columns: FilledColumn[], column: FilledColumn, cell: Phrase, row: number): void {
  column.right = Math.min(column.right, column.cells.at(-1)?.right ?? cell.left);
  columns.push({ left: cell.left, right: cell.right, cells: [cell], rows: new Set([row]) });
}

/** The rows before it are the header. */
function firstWithAmounts(rows: Line[]): number {
  return rows.findIndex((row) => row.slice(1).some((cell) => isFigure(cell) && !YEAR.test(cell.text)));
}

/** A header that is aligned otherwise than its column may lie beside all of its cells. */
function withHeadersMerged(columns: FilledColumn[], rows: Line[]): Column[] {
  const body = Math.max(1, firstWithAmounts(rows));
  const isHeader = (column: FilledColumn) => [...column.rows].every((row) => row < body);
  const merged = [...columns];
  const merge = (test: (a: FilledColumn, b: FilledColumn, index: number) => boolean) => {
    for (let index = 0; index < merged.length; index++) {
      const [a, b] = [merged[index], merged[index + 1]];
      if (!a || !b || [...a.rows].some((row) => b.rows.has(row)) || !test(a, b, index)) continue;
      const both = { cells: [...a.cells, ...b.cells], rows: new Set([...a.rows, ...b.rows]) };
      merged.splice(index, 2, { left: a.left, right: b.right, ...both });
    }
  };
  // Figures are set to the right of their header, and words to the left.
  merge((a, b) => isHeader(a) && !isHeader(b) && holdsFor(0.5, b.cells, isFigure));
  merge((a, b, index) => !isHeader(a) && isHeader(b) && (index > 0 || b.left - a.right < a.right - a.left));
  merge((a, b) => isHeader(a) && !isHeader(b));
  // Labels that are indented by different amounts.
  merge((a, b, index) => index === 0 && !a.cells.some(isFigure) && !b.cells.some(isFigure) && isIndent(a, b));
  return merged.map(({ left, right }) => ({ left, right }));
}

function isIndent(a: FilledColumn, b: FilledColumn): boolean {
  return b.left - a.left < 6 * (b.cells[0]?.size ?? 0);
}

/** Whether columns are some of the last table's, as on a page of a statement that has no payments out. */
function continues(own: Column[], last: Column[]): boolean {
  if (own.length >= last.length || own.length < Math.max(2, last.length - 2)) return false;
  const places = own.map((column) => last.filter((other) => overlapX(column, other) > 0));
  return places.every((found) => found.length === 1) && new Set(places.flat()).size === own.length;
}
