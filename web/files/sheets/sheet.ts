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
}

/** Both count from 0. */
export interface Cell {
  row: number;
  column: number;
}

export const MAX_ROWS = 500_000;
export const MAX_COLUMNS = 200;

export function columnName(column: number): string {
  return (
    (column >= 26 ? columnName(Math.floor(column / 26) - 1) : "") + String.fromCharCode(65 + (column % 26))
  );
}

/** @example cellName({ row: 6, column: 1 }, "Q3 plan") === "'Q3 plan'!B7" */
export function cellName({ row, column }: Cell, sheet = ""): string {
  const quoted = /^\w*$/.test(sheet) ? sheet : `'${sheet.replaceAll("'", "''")}'`;
  return `${sheet && `${quoted}!`}${columnName(column)}${row + 1}`;
}

export function parseCellName(name = ""): (Cell & { sheet: string }) | undefined {
  const [, sheet = "", letters, number] = /^(?:(.+)!)?([A-Z]{1,3})([1-9]\d*)$/s.exec(name) ?? [];
  if (!letters) return undefined;
  const column = [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1;
  const unquoted = /^'.*'$/s.test(sheet) ? sheet.slice(1, -1).replaceAll("''", "'") : sheet;
  return { sheet: unquoted, row: Number(number) - 1, column };
}

/** The first row that is about as full as any near the top. It only labels columns: no row is ever left out. */
export function headerRowOf({ rows }: Sheet): number {
  const filled = Array.from(rows.slice(0, 50), (row = []) => row.filter((cell) => cell.trim()).length);
  const most = Math.max(0, ...filled);
  return filled.findIndex((count) => count * 2 > most);
}
