import type { CellObject, ParsingOptions, WorkBook, WorkSheet } from "@e965/xlsx";
import { type Reading, Unreadable } from "../reading.ts";
import { joinLines, labelled, oneLine, tableRow } from "../text.ts";
import { type FormulaSource, type Formulas, readFormulas } from "./formulas/index.ts";
import { sheetjs } from "./sheetjs.ts";

const SECONDS_PER_DAY = 86_400;
const MAX_SPAN_DAYS = 3650;
/** 31 December 9999. */
const LAST_DAY = 2_958_465;
/** Excel's own precision. Digits beyond it are noise from binary arithmetic. */
const SIGNIFICANT_DIGITS = 15;

type NumberStyle = "plain" | "date" | "time" | "duration" | "percent" | "padded";

/** Each sheet's name, its rows with the values as stored, and its comments. */
export function readSheets(bytes: Buffer): Reading {
  return readBook(openBook(bytes));
}

/** As `readSheets`, with each formula beside its value. `parts` are the sheets' files in the ZIP. */
export async function readXlsx(
  bytes: Buffer,
  parts: (string | undefined)[],
  source: Omit<FormulaSource, "sheetXml">,
): Promise<Reading> {
  // A formula without a stored value is a stub.
  const book = openBook(bytes, { sheetStubs: true, bookFiles: true });
  const { files } = book as unknown as { files: Record<string, { content: Uint8Array }> };
  const sheetXml = (sheet: number) => new TextDecoder().decode(files[parts[sheet] ?? ""]?.content);
  return readBook(book, await readFormulas(book, { ...source, sheetXml }));
}

function readBook(book: WorkBook, formulas?: Formulas): Reading {
  const writeValue = cellWriter(book.Workbook?.WBProps?.date1904 ?? false);
  const writeCell = (cell?: CellObject) =>
    formulas && (cell?.f || cell?.F) ? formulas.describe(cell, writeValue) : writeValue(cell);
  const parts = book.SheetNames.map((name) =>
    joinLines([oneLine(name), sheetText(book.Sheets[name], writeCell)]),
  );
  const gaps = book.SheetNames.filter((name) => !book.Sheets[name]).map(
    (name) => `Sheet ${name} is damaged.`,
  );
  return { unit: "sheet", parts, gaps: [...gaps, ...(formulas?.gaps ?? [])] };
}

function openBook(bytes: Buffer, options?: ParsingOptions): WorkBook {
  try {
    return sheetjs.read(bytes, {
      dense: true,
      cellNF: true,
      cellText: false,
      cellHTML: false,
      UTC: true,
      ...options,
    });
  } catch (error) {
    throw /password|encrypt/i.test(String(error)) ? Unreadable.encrypted() : error;
  }
}

function sheetText(sheet: WorkSheet | undefined, writeCell: (cell?: CellObject) => string): string {
  const rows: CellObject[][] = Object.values(sheet?.["!data"] ?? []);
  const comments = rows.flatMap((row) => row.flatMap((cell) => cell?.c ?? []));
  return joinLines([
    ...rows.map((row) => tableRow(Array.from(row, writeCell))),
    ...comments.map((comment) => labelled("Comment", comment.t)),
  ]);
}

function cellWriter(date1904: boolean): (cell?: CellObject) => string {
  const styles = new Map<CellObject["z"], NumberStyle>();
  const shown = (format: CellObject["z"], value: number): string => sheetjs.SSF.format(format, value);
  return (cell) => {
    if (!cell) return "";
    const { v: value, z: format } = cell;
    if (value !== undefined && (cell.t === "e" || cell.t === "b"))
      return sheetjs.utils.format_cell(cell) ?? "";
    if (value instanceof Date) return shortTime(value);
    // A program that writes formulas often leaves computing them to the first reader.
    if (typeof value !== "number") return String(value ?? (cell.f ? `=${cell.f}` : ""));
    if (!styles.has(format)) styles.set(format, styleOf(String(format ?? "")));
    const exact = String(Number.isInteger(value) ? value : Number(value.toPrecision(SIGNIFICANT_DIGITS)));
    switch (styles.get(format)) {
      case "date":
        return isoDate(value, date1904) ?? exact;
      case "time":
        // A time format may hide the date of a moment, or the days of a span.
        return value < MAX_SPAN_DAYS ? duration(value) : (isoDate(value, date1904) ?? exact);
      case "duration":
        return duration(value);
      case "percent":
        return `${exact} (${shown(percentFormat(String(format)), value)})`;
      case "padded":
        return Number.isInteger(value) ? shown(format, value) : exact;
      default:
        return exact;
    }
  };
}

function styleOf(format: string): NumberStyle {
  if (/\[(?:h+|m+|s+)\]/i.test(format)) return "duration";
  if (sheetjs.SSF.is_date(format)) return /[yd]|mmm/i.test(format) ? "date" : "time";
  if (format.replace(/"[^"]*"|[\\_]./g, "").includes("%")) return "percent";
  // Postal codes and account numbers, whose leading zeros are part of them.
  return /^00[0\\ -]*$/.test(format) ? "padded" : "plain";
}

function percentFormat(format: string): string {
  return `0${/\.0{1,15}/.exec(format)?.[0] ?? ""}%`;
}

function isoDate(days: number, date1904: boolean): string | undefined {
  if (days < 0 || days > LAST_DAY) return undefined;
  if (days < 1) return duration(days);
  // Excel counts a 29 February 1900, which never was.
  const epoch = date1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, days < 60 ? 31 : 30);
  return shortTime(new Date(epoch + Math.round(days * SECONDS_PER_DAY) * 1000));
}

function duration(days: number): string {
  const seconds = Math.round(Math.abs(days) * SECONDS_PER_DAY);
  const fields = [seconds / 3600, (seconds / 60) % 60, seconds % 60];
  return (days < 0 ? "-" : "") + fields.map((field) => String(Math.floor(field)).padStart(2, "0")).join(":");
}

function shortTime(time: Date): string {
  return time.toISOString().slice(0, 19).replace("T00:00:00", "").replace("T", " ");
}
