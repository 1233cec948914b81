// What the blame of a workbook needs: its cells, and where each was in the version before.

import type { Budget } from "../../../budget.ts";
import { type Position, placeName } from "./address.ts";
import { type Cell, cellAt, isFilled, isSameContent, shown } from "./cell.ts";
import { compare } from "./comparison.ts";
import { cellOrBlank, pairAt } from "./edits.ts";
import { keepsAllPlaces } from "./match/in-place.ts";
import type { SheetMatch } from "./match/sheets.ts";
import type { Sheet, Workbook } from "./read/workbook.ts";

/** Where a cell is in one version. */
export interface CellAddress extends Position {
  sheet: number;
}

/** In reading order. */
export function filledCells({ sheets }: Workbook): CellAddress[] {
  const addresses: CellAddress[] = [];
  for (const [sheet, grid] of sheets.entries()) {
    grid.rows.forEach((row, rows) => {
      for (const cell of row?.cells ?? [])
        if (isFilled(cell)) addresses.push({ sheet, rows, columns: cell.column });
    });
  }
  return addresses;
}

/** Its name, such as `Model!B7`, and its value, or its formula after an `=`. */
export function describeCell({ sheets }: Workbook, { sheet, rows, columns }: CellAddress) {
  const grid = sheets[sheet] as Sheet;
  return { cell: placeName(grid.name, rows, columns), text: shown(cellAt(grid, rows, columns)) as string };
}

/**
 * For each of these filled cells of `after`, the cell of `before` that it continues. Undefined for one that is new,
 * or whose content was edited. Throws `OverBudget`.
 */
export function originsOf(before: Workbook, after: Workbook, cells: CellAddress[], budget: Budget) {
  if (!keepsAllPlaces(before, after)) return originsByMatching(before, after, cells, budget);
  const cellIn = ({ sheets }: Workbook, at: CellAddress): Cell => cellOrBlank(sheets[at.sheet] as Sheet, at);
  return cells.map((at) => (isSameContent(cellIn(before, at), cellIn(after, at)) ? at : undefined));
}

export function originsByMatching(before: Workbook, after: Workbook, cells: CellAddress[], budget: Budget) {
  const comparison = compare(before, after, budget);
  const matches = new Map(comparison.sheets.map((match) => [match.versions.theirs, match]));
  return cells.map(({ sheet, ...at }): CellAddress | undefined => {
    const match = matches.get(after.sheets[sheet]) as SheetMatch;
    const { from, isEdited } = pairAt(comparison, match, "theirs", at);
    return match.versions.base && !isEdited ? { sheet: match.index, ...from } : undefined;
  });
}
