import { firstFew } from "../../../../model/errors.ts";
import { noSuchPlace, type Place, shortText } from "../../../places/place.ts";
import {
  cellArea,
  columnOf,
  DIRECTIONS,
  LAST_LINE,
  type Position,
  placeName,
  quotedSheet,
} from "./address.ts";
import { cellAt, shown } from "./cell.ts";
import type { Comparison } from "./comparison.ts";
import { pairAt } from "./edits.ts";
import type { SheetMatch } from "./match/sheets.ts";
import type { Sheet, Workbook } from "./read/workbook.ts";

const CELL_NAME = /^(?:'(.+)'!|(.+)!)?\$?([A-Z]{1,3})\$?([1-9]\d{0,6})$/is;

export function findCell({ sheets }: Workbook, name: string): Place {
  const found = locate(sheets, name);
  if (found) return placeOf(found.sheet, found.at);
  const names = sheets.map((sheet) => quotedSheet(sheet.name));
  throw noSuchPlace(
    `This workbook has no cell ${JSON.stringify(name)}.`,
    `Name one such as ${names[0]}!B7. Its sheets are ${firstFew(names, 10)}.`,
  );
}

/** Where a cell of the base is in their version. Undefined if its row, column or sheet is gone, or may be another. */
export function followCell(comparison: Comparison, { cell = "" }: Place): Place | undefined {
  const from = locate(comparison.books.base.sheets, cell);
  const old = from && comparison.sheets.find(({ versions }) => versions.base === from.sheet);
  if (!from || !old) return undefined;
  const pasted = comparison.moves.theirs.find(old, cellArea(from.at.rows, from.at.columns));
  if (pasted === "unclear") return undefined;
  if (pasted) {
    const { sheet, area } = pasted;
    return placeOf(sheet.versions.theirs as Sheet, { rows: area.rows[0], columns: area.columns[0] });
  }
  const to = successorOf(old, from.at);
  const sheet = old.versions.theirs;
  return sheet && to && { ...placeOf(sheet, to), isEdited: pairAt(comparison, old, "theirs", to).isEdited };
}

function successorOf(sheet: SheetMatch, at: Position): Position | undefined {
  if (DIRECTIONS.some((along) => sheet[along].isGone("theirs", at[along]))) return undefined;
  return {
    rows: sheet.rows.fromBase.theirs.at(at.rows),
    columns: sheet.columns.fromBase.theirs.at(at.columns),
  };
}

function locate(sheets: Sheet[], name: string): { sheet: Sheet; at: Position } | undefined {
  const [, quoted, plain, letters, row] = CELL_NAME.exec(name.trim()) ?? [];
  const title = (quoted?.replaceAll("''", "'") ?? plain)?.toLowerCase();
  const [sheet, another] = sheets.filter(
    (candidate) => title === undefined || candidate.name.toLowerCase() === title,
  );
  const at = { rows: Number(row) - 1, columns: columnOf(letters ?? "") };
  return sheet && !another && DIRECTIONS.every((along) => at[along] <= LAST_LINE[along])
    ? { sheet, at }
    : undefined;
}

function placeOf(sheet: Sheet, { rows, columns }: Position): Place {
  const text = shortText(shown(cellAt(sheet, rows, columns)) ?? "");
  return { kind: "cell", cell: placeName(sheet.name, rows, columns), text };
}
