// What the blame of a workbook needs: its cells, and where each was in the version before.

import { groupBy } from "../../../../collections/group-by.ts";
import type { Budget } from "../../../budget.ts";
import { type Position, placeName } from "./address.ts";
import { type Cell, cellAt, type Grid, isFilled, isSameContent, shown } from "./cell.ts";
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
  const matches = new Map(
    comparison.sheets.map((match) => [match.versions.theirs, { match, repeats: movedRepeats(match) }]),
  );
  return cells.map(({ sheet, ...at }): CellAddress | undefined => {
    const { match, repeats } = matches.get(after.sheets[sheet]) as {
      match: SheetMatch;
      repeats: Map<number, number>;
    };
    const { from, isEdited } = pairAt(comparison, match, "theirs", at);
    const rows = repeats.get(at.rows);
    if (rows !== undefined) return { sheet: match.index, rows, columns: from.columns };
    return match.versions.base && !isEdited ? { sheet: match.index, ...from } : undefined;
  });
}

/**
 * Equal rows that have moved, each with its earlier place. A merge cannot tell which is which, and takes them for
 * rewritten. For blame it is enough that none of them is new, so they are paired in order.
 */
function movedRepeats({ grids, rows, columns }: SheetMatch): Map<number, number> {
  const before = rowsByValues(grids.base, (column) => column);
  const after = rowsByValues(grids.theirs, (column) => columns.toBase.theirs.at(column));
  const pairs = new Map<number, number>();
  for (const [values, olds] of before) {
    if (olds.length < 2) continue;
    const unpaired = new Set(olds);
    const news = (after.get(values) ?? []).filter((row) => !unpaired.delete(rows.toBase.theirs.at(row)));
    for (const [index, old] of [...unpaired].slice(0, news.length).entries())
      pairs.set(news[index] as number, old);
  }
  return pairs;
}

/** Rows with formulas are left out, since a formula's text changes as it moves. */
function rowsByValues(grid: Grid, columnInBase: (column: number) => number): Map<string, number[]> {
  const cellsIn = (row: number) => grid.rows[row]?.cells.filter(isFilled) ?? [];
  const isPlain = (cells: Cell[]) => cells.length > 0 && cells.every(({ type }) => type !== "formula");
  return groupBy(
    [...grid.rows.keys()].filter((row) => isPlain(cellsIn(row))),
    (row) =>
      JSON.stringify(
        cellsIn(row)
          .map(({ column, type, text }) => `${columnInBase(column)} ${type} ${text}`)
          .sort(),
      ),
  );
}
