export const DIRECTIONS = ["rows", "columns"] as const;
export type Direction = (typeof DIRECTIONS)[number];

/** A line is a row or a column. Lines count from 0. */
export const LAST_LINE = { rows: 1_048_575, columns: 16_383 };

/** The first and the last line. */
export type Span = readonly [number, number];
export type Area = Record<Direction, Span>;

export type Position = Record<Direction, number>;

export function columnName(column: number): string {
  const letter = String.fromCharCode(65 + (column % 26));
  return column < 26 ? letter : columnName(Math.floor(column / 26) - 1) + letter;
}

/** Reads the letters at the start of a text such as `AB12`. Without any, it gives -1. */
export function columnOf(text: string): number {
  let column = 0;
  for (let at = 0; at < text.length && text.charCodeAt(at) > 64; at++)
    column = column * 26 + (text.charCodeAt(at) & 31);
  return column - 1;
}

export function cellName(row: number, column: number): string {
  return columnName(column) + (row + 1);
}

export function areaName({ rows, columns }: Area): string {
  const [first, last] = [cellName(rows[0], columns[0]), cellName(rows[1], columns[1])];
  return first === last ? first : `${first}:${last}`;
}

/** Such as `row 4` or `column B`. */
export function lineName(direction: Direction, line: number): string {
  return direction === "rows" ? `row ${line + 1}` : `column ${columnName(line)}`;
}

export function quotedSheet(name: string): string {
  const isPlain = /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name);
  const isLikeCell = /^([A-Z]{1,3}\d+|R\d*(C\d*)?|C\d*|TRUE|FALSE)$/i.test(name);
  return isPlain && !isLikeCell ? name : `'${name.replaceAll("'", "''")}'`;
}

/** Such as `Model!B7`. */
export function placeName(sheet: string, row: number, column: number): string {
  return `${quotedSheet(sheet)}!${cellName(row, column)}`;
}

export function overlap(a: Area, b: Area): boolean {
  return DIRECTIONS.every((along) => a[along][0] <= b[along][1] && b[along][0] <= a[along][1]);
}

export function contains(outer: Area, inner: Area): boolean {
  return DIRECTIONS.every(
    (along) => outer[along][0] <= inner[along][0] && inner[along][1] <= outer[along][1],
  );
}

export function isSameArea(a: Area, b: Area): boolean {
  return contains(a, b) && contains(b, a);
}

export function cellArea(row: number, column: number): Area {
  return { rows: [row, row], columns: [column, column] };
}

export function isOneCell({ rows, columns }: Area): boolean {
  return rows[0] === rows[1] && columns[0] === columns[1];
}
