import type { Budget } from "../../budget.ts";
import type { Merge } from "../../driver.ts";
import type { Edit } from "../../engine/diff-tree.ts";
import type { TreeOptions } from "../../engine/merge-tree.ts";
import type { Place } from "../../places/place.ts";
import type { Sides } from "../../sides.ts";
import type { Package } from "./package.ts";

/** Merges and compares one kind of Office file. Both may throw `Unreadable`, `WholeFileClash` and `OverBudget`. */
export interface OfficeFormat {
  /** For a reader, as in "is not a workbook". */
  name: string;
  /** The root element of the main part. */
  root: string;
  /**
   * Returns a changed `clone` of one side, which it has read back and checked. The caller drops new orphans, checks
   * the package's rules and saves it. With a `winner`, that side's version stands at each clash and nothing is refused;
   * where it could only win the whole file, throw `WholeFileClash`.
   */
  merge(packages: Sides<Package>, options: TreeOptions): Merge<Package> | Promise<Merge<Package>>;
  /** What a reader would call changed. Merely saving in another program is no edit. */
  diff(before: Package, after: Package, budget: Budget): Edit[] | Promise<Edit[]>;
  /** Where the cells or slides that comments are on have gone. */
  follow?(before: Package, after: Package, places: Place[], budget: Budget): (Place | undefined)[];
}
