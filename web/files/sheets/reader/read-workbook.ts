import { type CellObject, read, SSF, utils, type WorkBook, type WorkSheet } from "@e965/xlsx";
import { getOrInsert } from "../../../../src/collections/get-or-insert.ts";
import { calculate } from "../../../../src/formulas/calculate.ts";
import { type Formulas, readFormulas } from "../../../../src/formulas/read-formulas.ts";
import { type Cell, cellName, type Look, MAX_COLUMNS, type Sheet, type SheetFormat } from "../sheet.ts";
import { type Parts, readXlsxDetails, type SheetDetails } from "./xlsx-details.ts";

export interface WorkbookRequest {
  bytes: Uint8Array;
  maxRows: number;
  /** Stored numbers to spell in the formats of their cells. */
  numbers?: { key: string; cell: Cell & { sheet: string }; value: number }[];
}

export interface Workbook {
  sheets: Sheet[];
  /** By the keys of the request's `numbers`. */
  spelled: Map<string, string>;
}

const RED_IF_NEGATIVE = /^[^;]*;[^;]*\[red\]/i;
const PLAIN: Look = {};

/** `loadEngine` is called if formulas must be calculated. */
export async function readWorkbook(
  { bytes, maxRows, numbers = [] }: WorkbookRequest,
  loadEngine: () => Promise<unknown>,
): Promise<Workbook> {
  const book = openBook(bytes, maxRows);
  const details = readXlsxDetails((book as { files?: Parts }).files ?? {}, maxRows);
  if (details) {
    const formulas = await readFormulas(book, {
      ...details,
      // What a spreadsheet has stored is shown unchecked.
      hasCalculationChain: true,
      async calculate() {
        // A sum over rows that were not read would be wrong.
        if (
          Object.values(book.Sheets).some(
            (sheet) => sheet["!fullref"] || (sheet["!data"]?.length ?? 0) >= maxRows,
          )
        )
          return new Map();
        await loadEngine();
        return calculate(book);
      },
    });
    putResults(book, formulas);
  }
  const date1904 = book.Workbook?.WBProps?.date1904;
  return {
    sheets: book.SheetNames.map((name, index) => ({
      ...sheetOf(book.Sheets[name] ?? {}, details?.sheets[index]),
      name,
      isHidden: Boolean(book.Workbook?.Sheets?.[index]?.Hidden),
    })),
    spelled: new Map(
      numbers.flatMap(({ key, cell: { sheet, row, column }, value }) => {
        const cell: CellObject | undefined = book.Sheets[sheet]?.["!data"]?.[row]?.[column];
        // The library gives a cell its `w` only if it can read the format.
        const isSpelled = cell?.t === "n" && cell.w !== undefined && cell.z && cell.z !== "General";
        return isSpelled ? [[key, SSF.format(cell.z, value, { date1904 }).trim()] as const] : [];
      }),
    ),
  };
}

function openBook(bytes: Uint8Array, sheetRows: number): WorkBook {
  const options = {
    dense: true,
    sheetRows,
    sheetStubs: true,
    cellNF: true,
    cellHTML: false,
    bookFiles: true,
  };
  try {
    return read(bytes, { ...options, cellStyles: true });
  } catch {
    // For the sizes of rows and columns the library also reads the theme, and refuses an odd one.
    return read(bytes, options);
  }
}

/** A program that writes a formula often leaves its result for the spreadsheet to work out, or stores a 0. */
function putResults({ Sheets }: WorkBook, formulas: Formulas): void {
  for (const sheet of Object.values(Sheets))
    for (const cells of sheet["!data"] ?? [])
      for (const cell of (cells ?? []) as (CellObject | undefined)[]) {
        const value = cell?.f ? formulas.resultOf(cell) : cell;
        if (!cell || value === cell) continue;
        Object.assign(cell, { w: undefined, t: "z" }, value);
        if (value) utils.format_cell(cell);
      }
}

function sheetOf(source: WorkSheet, details?: SheetDetails): Omit<Sheet, "name"> {
  const { styles = [], lookOf = () => PLAIN, ...view } = details ?? {};
  const formulas = new Map<string, string>();
  const looks: SheetFormat["looks"] = [];
  // Most rows look like another, and sharing saves memory and the time to send them.
  const [cellLooks, rowLooks] = [new Map<number, Look>(), new Map<string, Look[]>()];
  let columns = 0;
  const rows = (source["!data"] ?? []).map((cells, row) => {
    const keys: number[] = [];
    const texts = Array.from(
      (cells ?? []).slice(0, MAX_COLUMNS + 1),
      (cell: CellObject | undefined, column) => {
        if (cell?.f) formulas.set(cellName({ row, column }), `=${cell.f}`);
        const text = textOf(cell);
        if (text) columns = Math.max(columns, column + 1);
        const [style, kind] = [styles[row]?.[column] ?? 0, kindOf(cell)];
        const key = style * KINDS.length + kind;
        getOrInsert(cellLooks, key, () => withKind(lookOf(style), kind));
        keys.push(key);
        return text;
      },
    );
    looks[row] = getOrInsert(rowLooks, keys.join(), () => keys.map((key) => cellLooks.get(key) as Look));
    return texts;
  });
  return { rows, columns, formulas, format: { ...view, ...linesOf(source), looks } };
}

function textOf(cell?: CellObject): string {
  const value = !cell || cell.t === "z" ? "" : (cell.w ?? `${cell.v ?? ""}`);
  const isUncalculated = cell?.f && (cell.t === "z" || cell.v === undefined);
  return isUncalculated ? `=${cell.f}` : value;
}

const KINDS = ["text", "number", "red number"] as const;

function kindOf(cell?: CellObject): number {
  if (cell?.t !== "n" && cell?.t !== "d") return KINDS.indexOf("text");
  return KINDS.indexOf(Number(cell.v) < 0 && RED_IF_NEGATIVE.test(`${cell.z}`) ? "red number" : "number");
}

function withKind(look: Look, kind: number): Look {
  if (KINDS[kind] === "text") return look;
  return { ...look, isNumber: true, ...(KINDS[kind] === "red number" && { color: "#D00000" }) };
}

function linesOf(source: WorkSheet): Pick<SheetFormat, "rows" | "columns" | "merges"> {
  return {
    rows: (source["!rows"] ?? []).map((row) => ({ size: row?.hpt, isHidden: row?.hidden })),
    columns: (source["!cols"] ?? [])
      .slice(0, MAX_COLUMNS)
      .map((column) => ({ size: column?.width || undefined, isHidden: column?.hidden })),
    merges: (source["!merges"] ?? []).map(({ s, e }) => ({
      from: { row: s.r, column: s.c },
      to: { row: e.r, column: e.c },
    })),
  };
}
