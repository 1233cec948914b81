import { type Cell, type Grid, isFilled, markOf } from "../cell.ts";
import type { Workbook } from "../read/workbook.ts";

const MIN_KEPT_CELLS = 3;
const MAX_EDITED_SHARE = 0.1;

/**
 * Whether it is plain, without matching lines, that no cell has moved: a few records have one value changed, and rows
 * may have been added below. No formula has changed.
 */
export function keepsAllPlaces(before: Workbook, after: Workbook): boolean {
  return (
    before.sheets.length === after.sheets.length &&
    before.sheets.every(
      (sheet, at) => after.sheets[at]?.name === sheet.name && keepsPlaces(sheet, after.sheets[at]),
    )
  );
}

function keepsPlaces(before: Grid, after: Grid): boolean {
  // The first cells of the edited rows. If no other row starts so, these rows cannot be others that have shifted.
  const ids: string[] = [];
  for (let row = 0; row < before.rows.length; row++) {
    const [old, fresh] = [before.rows[row]?.cells ?? [], after.rows[row]?.cells ?? []];
    if (old.length !== fresh.length) return false;
    const [at, another] = [...old.keys()].filter((at) => !isIdentical(old[at] as Cell, fresh[at] as Cell));
    if (at === undefined) continue;
    const [first, was, is] = [old[0], old[at], fresh[at]] as [Cell, Cell, Cell];
    const isOneValue =
      another === undefined && was.column === is.column && [first, was, is].every(isPlainValue);
    if (at === 0 || !isOneValue || old.filter(isFilled).length <= MIN_KEPT_CELLS) return false;
    ids.push(markOf(first));
  }
  if (ids.length === 0) return true;
  const wanted = new Set(ids);
  const countIn = ({ rows }: Grid) =>
    rows.filter((row) => row?.cells[0] && wanted.has(markOf(row.cells[0]))).length;
  return ids.length <= before.rows.length * MAX_EDITED_SHARE && countIn(after) === wanted.size;
}

function isIdentical(a: Cell, b: Cell): boolean {
  return a.text === b.text && a.type === b.type && a.column === b.column && a.stored?.runs === b.stored?.runs;
}

function isPlainValue(cell: Cell): boolean {
  return isFilled(cell) && cell.type !== "formula" && cell.stored?.runs === undefined;
}
