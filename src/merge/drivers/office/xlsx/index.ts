import type { Budget } from "../../../budget.ts";
import { refusalOf, WholeFileClash } from "../../../driver.ts";
import type { Place } from "../../../places/place.ts";
import { mapSides } from "../../../sides.ts";
import type { OfficeFormat } from "../format.ts";
import type { Package } from "../package.ts";
import { placeName } from "./address.ts";
import { isFilled, shown } from "./cell.ts";
import { checkWritten } from "./check.ts";
import { Clashes } from "./clashes.ts";
import { Comparison } from "./comparison.ts";
import { cellPairs, workbookEdits } from "./edits.ts";
import { mergeWorkbook } from "./merge/workbook.ts";
import { findCell, followCell } from "./places.ts";
import { readWorkbook, type Workbook } from "./read/workbook.ts";
import { writeWorkbook } from "./write/workbook.ts";

export const xlsx: OfficeFormat = {
  name: "workbook",
  root: "workbook",

  merge(packages, options) {
    const books = mapSides(packages, readWorkbook);
    if (books.theirs.epoch !== books.mine.epoch)
      throw new WholeFileClash("Both changed it, and the two versions count dates from different years.");
    for (let clashes = new Clashes(options); ; clashes = new Clashes(options, clashes)) {
      const comparison = new Comparison(books, clashes);
      const merged = mergeWorkbook(comparison);
      if (clashes.needsAnotherRound) continue;
      const isRefused = () => clashes.count > 0 && !options.winner;
      const written = isRefused() ? undefined : writeWorkbook(comparison, merged);
      if (!written || isRefused()) return refusalOf({ clashes: clashes.list, clashCount: clashes.count });
      checkWritten(merged, readWorkbook(written));
      return { merged: written };
    }
  },

  diff: (before, after, budget) => [
    ...workbookEdits(compare(readWorkbook(before), readWorkbook(after), budget), "theirs"),
  ],

  follow(before, after, places, budget) {
    const comparison = compare(readWorkbook(before), readWorkbook(after), budget);
    return places.map((place) => followCell(comparison, place));
  },
};

export function cellIn(pkg: Package, name: string): Place {
  return findCell(readWorkbook(pkg), name);
}

export interface CellOrigin {
  /** Such as `Model!B7`. */
  name: string;
  /** Its value, or its formula after an `=`. */
  content: string;
  /** Its name in the earlier version. Undefined if it is new, or its content was edited. */
  origin: string | undefined;
}

/** Every filled cell of `after`, with the cell of `before` that it continues. Throws `Unreadable` and `OverBudget`. */
export function cellOrigins(before: Workbook, after: Workbook, budget: Budget): CellOrigin[] {
  const comparison = compare(before, after, budget);
  const cells: CellOrigin[] = [];
  for (const sheet of comparison.sheets) {
    const { base, theirs } = sheet.versions;
    if (!theirs) continue;
    for (const { after: cell, from, to, isEdited } of cellPairs(comparison, sheet, "theirs")) {
      if (!isFilled(cell)) continue;
      const origin = base && !isEdited ? placeName(base.name, from.rows, from.columns) : undefined;
      cells.push({
        name: placeName(theirs.name, to.rows, to.columns),
        content: shown(cell) as string,
        origin,
      });
    }
  }
  return cells;
}

/** Two versions compare as a merge in which the second writer did nothing. */
function compare(base: Workbook, theirs: Workbook, budget: Budget): Comparison {
  return new Comparison({ base, theirs, mine: base }, new Clashes({ budget }));
}
