import { type CellObject, read, type WorkSheet } from "@e965/xlsx";
import { cellName, MAX_COLUMNS, type Sheet } from "./sheet.ts";

export interface WorkbookRequest {
  bytes: Uint8Array;
  maxRows: number;
}

addEventListener("message", ({ data: { bytes, maxRows } }: MessageEvent<WorkbookRequest>) => {
  const options = { dense: true, sheetRows: maxRows, sheetStubs: true, cellHTML: false };
  const { SheetNames, Sheets, Workbook } = read(bytes, options);
  const isHidden = (index: number) => Boolean(Workbook?.Sheets?.[index]?.Hidden);
  postMessage(
    SheetNames.map((name, index) => ({ ...cellsOf(Sheets[name]), name, isHidden: isHidden(index) })),
  );
});

function cellsOf(sheet: WorkSheet = {}): Omit<Sheet, "name"> {
  const formulas = new Map<string, string>();
  let columns = 0;
  const rows = (sheet["!data"] ?? []).map((cells, row) =>
    Array.from((cells ?? []).slice(0, MAX_COLUMNS + 1), (cell: CellObject | undefined, column) => {
      if (cell?.f) formulas.set(cellName({ row, column }), `=${cell.f}`);
      const text = textOf(cell);
      if (text) columns = Math.max(columns, column + 1);
      return text;
    }),
  );
  return { rows, columns, formulas };
}

function textOf(cell?: CellObject): string {
  const value = !cell || cell.t === "z" ? "" : (cell.w ?? `${cell.v ?? ""}`);
  // A program that writes a formula often leaves its result for the spreadsheet to work out.
  const isUncalculated = cell?.f && (cell.t === "z" || cell.v === undefined);
  return isUncalculated ? `=${cell.f}` : value;
}
