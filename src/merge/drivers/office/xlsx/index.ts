import { refusalOf, WholeFileClash } from "../../../driver.ts";
import type { Place } from "../../../places/place.ts";
import { mapSides } from "../../../sides.ts";
import type { OfficeFormat } from "../format.ts";
import type { Package } from "../package.ts";
import { checkWritten } from "./check.ts";
import { Clashes } from "./clashes.ts";
import { Comparison, compare } from "./comparison.ts";
import { workbookEdits } from "./edits.ts";
import { mergeWorkbook } from "./merge/workbook.ts";
import { findCell, followCell } from "./places.ts";
import { readWorkbook } from "./read/workbook.ts";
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
