import { getOrInsert } from "../../../src/collections/get-or-insert.ts";
import {
  type Area,
  type Cell,
  headerRowOf,
  type Line,
  type Look,
  MAX_COLUMNS,
  MAX_ROWS,
  type Sheet,
} from "./sheet.ts";

export const HEADING_PX = 28;
export const NUMBERS_PX = 56;
/** A workbook measures columns in digits and rows in points, which our wider font makes this large. */
const DIGIT_PX = 8.2;
const POINT_PX = 1.6;
const USUAL = { digits: 9.14, rowPx: 24, linePx: 16.5, maxRowPx: 640 };
/** Frozen panes that would take more of the window scroll with the rest. */
const MAX_FROZEN_SHARE = 0.4;
const SAMPLE_ROWS = 200;
const MAX_MERGED_ROWS = 2_000_000;

/** The rows or the columns of a sheet on screen. */
export interface Axis {
  /** The numbers of those that are not hidden. */
  shown: number[];
  /** Where each starts, in pixels, and where the last ends. A hidden one has no size. */
  starts: number[];
  /** How many of `shown` stay in place. */
  frozen: number;
}

export interface Layout {
  rows: Axis;
  columns: Axis;
  /** The row that names the columns of a plain table, or -1. */
  header: number;
  /** By each row that they touch. */
  merges: Map<number, Area[]>;
}

export const sizeOf = ({ starts }: Axis, line: number) => (starts[line + 1] ?? 0) - (starts[line] ?? 0);

export function mergeAt({ merges }: Layout, { row, column }: Cell): Area | undefined {
  return merges.get(row)?.find(({ from, to }) => from.column <= column && column <= to.column);
}

/** The place in `shown` of a line, or of the first after it if it is hidden. */
export function placeOf({ shown }: Axis, line: number): number {
  let place = Math.min(line, shown.length);
  while (place > 0 && (shown[place - 1] as number) >= line) place--;
  return place;
}

/** It reaches at least to each of the cells in `reach`. */
export function layoutOf(sheet: Sheet, showsHidden: boolean, reach: Cell[]): Layout {
  const { format } = sheet;
  const ends = [...reach, ...(format?.merges.map(({ to }) => to) ?? [])];
  const countOf = (along: keyof Cell, least: number, most: number) =>
    Math.min(
      most,
      ends.reduce((count, cell) => Math.max(count, cell[along] + 1), least),
    );
  const header = headerRowOf(sheet);
  const columnCount = countOf("column", Math.max(sheet.columns, paintedColumns(sheet)), MAX_COLUMNS);
  const rowCount = countOf("row", sheet.rows.length, MAX_ROWS);
  const axisOf = (count: number, sizeOf: (line: number) => number, lines: Line[] = []): Axis => {
    const [shown, starts]: [number[], number[]] = [[], [0]];
    for (let line = 0; line < count; line++) {
      const isShown = showsHidden || !lines[line]?.isHidden;
      if (isShown) shown.push(line);
      starts.push((starts[line] as number) + (isShown ? Math.round(sizeOf(line)) : 0));
    }
    return { shown, starts, frozen: 0 };
  };
  const columns = axisOf(columnCount, widthsOf(sheet, header), format?.columns);
  const layout = {
    columns,
    rows: columns,
    header: format ? -1 : header,
    merges: mergesByRow(sheet, rowCount),
  };
  const rows = axisOf(rowCount, (row) => (format ? heightOf(sheet, layout, row) : HEADING_PX), format?.rows);
  return {
    ...layout,
    rows: frozenAt(rows, format?.frozen?.row, innerHeight),
    columns: frozenAt(columns, format?.frozen?.column, innerWidth),
  };
}

function frozenAt(axis: Axis, line = 0, windowPx: number): Axis {
  const fits = (axis.starts[line] ?? windowPx) <= windowPx * MAX_FROZEN_SHARE;
  return { ...axis, frozen: fits ? placeOf(axis, line) : 0 };
}

function paintedColumns({ format }: Sheet): number {
  const lastOf = (looks: Look[] = []) => looks.findLastIndex(({ fill, borders }) => fill ?? borders);
  return Math.max(-1, ...Array.from(format?.looks.slice(0, SAMPLE_ROWS) ?? [], lastOf)) + 1;
}

function mergesByRow({ format }: Sheet, rowCount: number): Layout["merges"] {
  const merges: Layout["merges"] = new Map();
  let left = MAX_MERGED_ROWS;
  for (const area of format?.merges ?? [])
    for (let { row } = area.from; row <= area.to.row && row < rowCount && left-- > 0; row++)
      getOrInsert(merges, row, () => []).push(area);
  return merges;
}

/** Where nobody chose any widths, they come from the first rows, so that they hold still. Titles do not count. */
function widthsOf({ rows, format }: Sheet, header: number): (column: number) => number {
  if (format?.columns.some((column) => column?.size))
    return (column) => Math.min(format.columns[column]?.size ?? USUAL.digits, 255) * DIGIT_PX;
  const sample = Array.from(rows.slice(Math.max(header, 0), SAMPLE_ROWS));
  return (column) => {
    const longest = Math.max(6, ...sample.map((row) => row?.[column]?.length ?? 0));
    return (Math.min(longest, 48) + 3) * DIGIT_PX;
  };
}

/** A row without a height of its own makes room for large and wrapped text, as a spreadsheet would. */
function heightOf({ rows, format }: Sheet, layout: Layout, row: number): number {
  const points = format?.rows[row]?.size;
  if (points) return Math.min(points * POINT_PX, USUAL.maxRowPx);
  let height = USUAL.rowPx;
  format?.looks[row]?.forEach(({ wraps, scale = 1 }, column) => {
    const text = (wraps || scale > 1) && rows[row]?.[column];
    if (!text || mergeAt(layout, { row, column })) return;
    const perLine = Math.max(1, (sizeOf(layout.columns, column) - 8) / (0.9 * DIGIT_PX * scale));
    const lines = text.split("\n").reduce((sum, line) => sum + (Math.ceil(line.length / perLine) || 1), 0);
    height = Math.max(height, USUAL.rowPx + ((wraps ? lines : 1) * scale - 1) * USUAL.linePx);
  });
  return Math.min(height, USUAL.maxRowPx);
}
