import type { CellObject, ParsingOptions, WorkBook, WorkSheet } from "@e965/xlsx";
import type { Formulas } from "../../../../formulas/read-formulas.ts";
import type { Run, Style } from "../../prose/marks.ts";
import { Writer } from "../../prose/writer.ts";
import { orOmit, type ReadContext, type Reading, Unreadable } from "../../reading.ts";
import { labelled, signed } from "../../text.ts";
import { Sheet } from "./sheet.ts";
import { inTime, sheetjs } from "./sheetjs.ts";
import { numberText, shortTime } from "./values.ts";

/** The font of a cell, and of each stretch of its text that has another. */
export interface CellLook {
  style?: Style;
  runs?: Run[];
  /** A number format that SheetJS does not know. */
  format?: string;
}

/** By `cellKey`, for the cells whose fonts change what they mean. */
export type CellLooks = Map<number, CellLook>;

/** Adds to a sheet what SheetJS does not read. */
export type SheetDetails = (sheet: Sheet, index: number) => CellLooks | undefined;

export function cellKey(row: number, column: number): number {
  return row * 2 ** 14 + column;
}

export function openBook(bytes: Buffer, options?: ParsingOptions): WorkBook {
  try {
    return inTime(bytes, () =>
      sheetjs.read(bytes, {
        dense: true,
        cellNF: true,
        cellText: false,
        cellHTML: false,
        UTC: true,
        ...options,
      }),
    );
  } catch (error) {
    throw /password|encrypt/i.test(String(error)) ? Unreadable.encrypted() : error;
  }
}

/** Each sheet's name, and its rows with the values as stored. */
export function readBook(
  book: WorkBook,
  context: ReadContext,
  details: SheetDetails,
  formulas?: Formulas,
): Reading {
  const date1904 = book.Workbook?.WBProps?.date1904 ?? false;
  const parts = book.SheetNames.map((name, index) => {
    const sheet = new Sheet(name);
    const source: WorkSheet = book.Sheets[name] ?? {};
    const rows: CellObject[][] = source["!data"] ?? [];
    sheet.isHidden = !!book.Workbook?.Sheets?.[index]?.Hidden;
    for (const { s, e } of source["!merges"] ?? []) sheet.merge(s.r, s.c, e.r);
    const looks = orOmit(context, `layout or drawings in sheet ${name}`, () => details(sheet, index));
    rows.forEach((cells, row) => {
      sheet.rows[row] = cells.map((cell, column) => {
        if (!cell) return "";
        const look = looks?.get(cellKey(row, column));
        const write = (value: CellObject) =>
          withLook(valueText(value, look?.format ?? value.z, date1904), look);
        noteLinkAndComments(sheet, row, cell);
        if (formulas && (cell.f || cell.F)) return formulas.describe(cell, write);
        if (!cell.f) return write(cell);
        return cell.v === undefined ? `=${cell.f} (not calculated)` : `${write(cell)} (=${cell.f})`;
      });
    });
    return sheet.text();
  });
  const gaps = book.SheetNames.filter((name) => !book.Sheets[name]).map(
    (name) => `Sheet ${name} is damaged.`,
  );
  return { unit: "sheet", parts, gaps: [...gaps, ...(formulas?.gaps ?? [])] };
}

function noteLinkAndComments(sheet: Sheet, row: number, cell: CellObject): void {
  if (cell.l?.Target && !cell.l.Target.startsWith("#")) {
    const out = new Writer();
    const start = out.position();
    out.write(String(cell.v ?? ""));
    out.link(cell.l.Target.replaceAll("&amp;", "&"), start);
    sheet.note(row, out.asideLines().join(""));
  }
  for (const comment of cell.c ?? []) sheet.note(row, signed(labelled("Comment", comment.t), comment.a));
}

function valueText(cell: CellObject, format: CellObject["z"], date1904: boolean): string {
  const { v: value } = cell;
  if (value !== undefined && (cell.t === "e" || cell.t === "b")) return sheetjs.utils.format_cell(cell) ?? "";
  if (value instanceof Date) return shortTime(value);
  if (cell.t === "z" || typeof value !== "number") return cell.t === "z" ? "" : String(value ?? "");
  return numberText(value, String(format ?? ""), date1904);
}

function withLook(text: string, look: CellLook | undefined): string {
  if (!look) return text;
  const out = new Writer();
  for (const run of look.runs ?? [{ text, style: {} }]) out.write(run.text, { ...look.style, ...run.style });
  return out.text();
}
