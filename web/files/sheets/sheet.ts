import { columnName, columnOf } from "../../../src/merge/drivers/office/xlsx/address.ts";

export { columnName };

/** A CSV file, or one sheet of a workbook, as a spreadsheet would show it. */
export interface Sheet {
  /** Empty for a CSV file. */
  name: string;
  isHidden?: boolean;
  /** The text of each cell. Rows may be short or missing. */
  rows: (string[] | undefined)[];
  columns: number;
  /** By the cell's name, such as B7. */
  formulas?: Map<string, string>;
  /** Only a workbook has one. */
  format?: SheetFormat;
}

export interface SheetFormat {
  /** By row and column. */
  looks: (Look[] | undefined)[];
  rows: Line[];
  columns: Line[];
  merges: Area[];
  /** The first cell that scrolls. */
  frozen?: Cell;
  hasNoGridLines?: boolean;
  /** How many charts, pictures and shapes lie on it. */
  drawings?: number;
  /** It has conditional formats, or tables with a style. */
  hasRules?: boolean;
}

/** A row, whose size is in points, or a column, whose size is in digits. */
export type Line = { size?: number; isHidden?: boolean } | undefined;

/** How a cell is drawn. Colours are `#RRGGBB`. */
export interface Look {
  isNumber?: boolean;
  isBold?: boolean;
  isItalic?: boolean;
  isUnderlined?: boolean;
  isStruck?: boolean;
  /** The size of its font, as a multiple of the workbook's usual one. */
  scale?: number;
  color?: string;
  fill?: string;
  /** Clockwise from the top. */
  borders?: (Border | undefined)[];
  align?: "start" | "center" | "end";
  vertical?: "start" | "center";
  wraps?: boolean;
  indent?: number;
}

export interface Border {
  width: number;
  line: "solid" | "dashed" | "dotted" | "double";
  color?: string;
}

/** A chart, a picture or a shape. Lengths are in the pixels of a spreadsheet's own window. */
export interface Drawing {
  name: string;
  canvas: HTMLCanvasElement;
  /** Its corner lies `offset` inside this cell. */
  at: Cell;
  offset: { left: number; top: number };
  width: number;
  height: number;
}

export interface Area {
  from: Cell;
  to: Cell;
}

/** Both count from 0. */
export interface Cell {
  row: number;
  column: number;
}

export const MAX_ROWS = 500_000;
export const MAX_COLUMNS = 200;
const MAX_CELL_CHARACTERS = 2000;

export function textAt({ rows }: Sheet, { row, column }: Cell): string {
  return rows[row]?.[column]?.slice(0, MAX_CELL_CHARACTERS) ?? "";
}

/** @example cellName({ row: 6, column: 1 }, "Q3 plan") === "'Q3 plan'!B7" */
export function cellName({ row, column }: Cell, sheet = ""): string {
  const quoted = /^\w*$/.test(sheet) ? sheet : `'${sheet.replaceAll("'", "''")}'`;
  return `${sheet && `${quoted}!`}${columnName(column)}${row + 1}`;
}

export function parseCellName(name = ""): (Cell & { sheet: string }) | undefined {
  const [, sheet = "", letters, number] = /^(?:(.+)!)?([A-Z]{1,3})([1-9]\d*)$/s.exec(name) ?? [];
  if (!letters) return undefined;
  const unquoted = /^'.*'$/s.test(sheet) ? sheet.slice(1, -1).replaceAll("''", "'") : sheet;
  return { sheet: unquoted, row: Number(number) - 1, column: columnOf(letters) };
}

/** The first row that is about as full as any near the top. It only labels columns: no row is ever left out. */
export function headerRowOf({ rows }: Sheet): number {
  const filled = Array.from(rows.slice(0, 50), (row = []) => row.filter((cell) => cell.trim()).length);
  const most = Math.max(0, ...filled);
  return filled.findIndex((count) => count * 2 > most);
}
