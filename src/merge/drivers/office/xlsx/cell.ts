import { bisect } from "../../../../collections/bisect.ts";
import type { Attributes } from "../xml.ts";
import type { Direction } from "./address.ts";
import { isSameFormula, outlineOf } from "./formula.ts";
import type { Format, Styles } from "./read/formats.ts";
import { isDateFormat } from "./read/number-formats.ts";

/** A text as it is stored. */
export interface StoredText {
  text: string;
  /** The content of its element, where that is more than the plain text. */
  xml?: string;
  /** How parts of it are formatted, the same whichever program saved it. */
  runs?: string;
  /** Those that the colours in `xml` refer to. */
  styles?: Styles;
}

export interface Content {
  type: "blank" | "text" | "number" | "boolean" | "error" | "formula";
  /** A formula has no `=`. One that fills a range starts with it, as in `{array B2:B4}`. */
  text: string;
  /** For a text that is more than plain. */
  stored?: StoredText;
  /** Attributes that point into the workbook's metadata, as those of a formula that spills do. */
  metadata?: Attributes;
}

export interface Cell extends Content {
  column: number;
  format: Format;
}

/** How a row or column looks. */
export interface LineStyle {
  /** Its height or width. */
  size?: string;
  /** Otherwise the size is one that a program worked out. */
  isSized: boolean;
  isHidden: boolean;
  isCollapsed: boolean;
  level: number;
  format?: Format;
}

export interface Row {
  /** By rising column. */
  cells: Cell[];
  style?: LineStyle;
}

export interface Grid {
  /** Both are sparse. */
  rows: (Row | undefined)[];
  columns: (LineStyle | undefined)[];
  defaultFormat: Format;
}

export const BLANK: Content = { type: "blank", text: "" };
export const PLAIN_LINE: LineStyle = { isSized: false, isHidden: false, isCollapsed: false, level: 0 };

/** Every cell is made here, so that all have one layout in memory. */
export function makeCell(column: number, { type, text, stored, metadata }: Content, format: Format): Cell {
  return { column, type, text, format, stored, metadata };
}

export function cellAt({ rows }: Grid, row: number, column: number): Cell | undefined {
  const cells = rows[row]?.cells;
  if (!cells || column < 0) return undefined;
  if (cells[column]?.column === column) return cells[column];
  const found = cells[bisect(cells.length, (at) => (cells[at] as Cell).column < column)];
  return found?.column === column ? found : undefined;
}

export function lineStyleOf(grid: Grid, direction: Direction, line: number): LineStyle | undefined {
  return direction === "rows" ? grid.rows[line]?.style : grid.columns[line];
}

export type LineProperty = "size" | "isHidden" | "level";

/** What differs between two looks of a row or column, apart from its format and from how programs round sizes. */
export function changedLineProperties(
  before: LineStyle = PLAIN_LINE,
  after: LineStyle = PLAIN_LINE,
): LineProperty[] {
  if (before === after) return [];
  const flags = (["isHidden", "level"] as const).filter((name) => before[name] !== after[name]);
  const isClose = Math.abs(Number(before.size) - Number(after.size)) < 0.1 + 0.02 * Number(before.size);
  // Programs make up a size for a hidden line that has none.
  return (before.isSized || (after.isSized && !before.isHidden)) && !isClose ? ["size", ...flags] : flags;
}

export function describeLine({ size, isSized, isHidden, level }: LineStyle = PLAIN_LINE): string {
  const details = [isSized && `size ${size}`, isHidden && "hidden", level && `level ${level}`];
  return details.filter(Boolean).join(", ") || "plain";
}

/** The format of a place that has no cell. */
export function inheritedFormat(grid: Grid, row: number, column: number): Format {
  return grid.rows[row]?.style?.format ?? grid.columns[column]?.format ?? grid.defaultFormat;
}

export function isFilled(cell: Content | undefined): boolean {
  return cell !== undefined && cell.type !== "blank";
}

export function isDate({ type, format }: Content & Partial<Cell>): boolean {
  return type === "number" && isDateFormat(format?.properties.number?.value ?? "");
}

const DIGITS = 15;
const MILLISECOND = 1 / 86_400_000;

/** Programs keep 15 to 17 digits of a number, and a time to the millisecond. */
export function isSameContent(a: Content & Partial<Cell>, b: Content): boolean {
  if (a.type !== b.type) return false;
  if (a.text === b.text) return true;
  if (a.type === "formula") return isSameFormula(a.text, b.text);
  if (a.type !== "number") return withoutReturns(a.text) === withoutReturns(b.text);
  const [first, second] = [Number(a.text), Number(b.text)];
  if (first.toPrecision(DIGITS) === second.toPrecision(DIGITS)) return true;
  const distance = Math.abs(first - second);
  if (isDate(a)) return distance <= MILLISECOND;
  const isLong = [first, second].some((number) => Number(number.toPrecision(DIGITS)) !== number);
  return isLong && distance < 10 ** (Math.floor(Math.log10(Math.abs(first))) - DIGITS + 1) * 0.6;
}

function withoutReturns(text: string): string {
  return text.replace(/(\r|_x000d_)\n?/gi, "\n");
}

/** What a cell is known by when lines are matched. */
export function markOf({ type, text }: Content): string {
  if (type === "formula") return `=${outlineOf(text).toUpperCase().replaceAll(" ", "")}`;
  return type === "number" && text.length > DIGITS ? String(Number(Number(text).toPrecision(12))) : text;
}

/** What a reader is shown. */
export function shown(content: Content | undefined): string | null {
  if (!content || content.type === "blank") return null;
  return content.type === "formula" ? `=${content.text.replace(/^\{array [^}]*\}/, "")}` : content.text;
}

export function shownLine(cells: Content[]): string {
  return cells.flatMap((cell) => shown(cell) ?? []).join("\t");
}

/** The range that a formula fills, and the rest of it. */
export const FILLED_RANGE = /^\{(array|dataTable) ([^ }]*) ?([^}]*)\}/;
