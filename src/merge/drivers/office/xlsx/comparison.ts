import type { Budget } from "../../../budget.ts";
import { mapSides, type Sides, type Writer, type Writers } from "../../../sides.ts";
import { contains, DIRECTIONS, type Position } from "./address.ts";
import { type Content, isSameContent, markOf } from "./cell.ts";
import { Clashes } from "./clashes.ts";
import {
  canonicalFormula,
  copied,
  isSameFormula,
  type Reference,
  referencesIn,
  writeReference,
} from "./formula.ts";
import { Moves } from "./match/moves.ts";
import { matchSheets, type SheetMatch } from "./match/sheets.ts";
import type { Program, Workbook } from "./read/workbook.ts";
import { hasLostRuns, type Save } from "./saving/items.ts";
import { Translation } from "./translation.ts";

/** What a writer did to a value or a formula, from the least to the most. */
const CHANGES = [
  // Nothing, though references may have followed their cells.
  "none",
  // References stayed as they were while cells moved, as they do in a sort and when openpyxl inserts rows.
  "unadjusted",
  // Ranges were extended over new rows or columns.
  "extended",
  "edited",
] as const;
export type Change = (typeof CHANGES)[number];

export function isEdit(change: Change | undefined): boolean {
  return change === "extended" || change === "edited";
}

/** Where a value or a formula is. */
export interface Site {
  sheet?: SheetMatch;
  /** For a cell, its place in each version. */
  positions?: Partial<Sides<Position>>;
  /** It is a list of areas, from which deleted ones drop out. */
  isRange?: boolean;
}

/** Three versions of a workbook, with their sheets, rows and columns matched. */
export class Comparison {
  readonly books: Sides<Workbook>;
  readonly clashes: Clashes;
  readonly sheets: SheetMatch[];
  readonly toMerged: Sides<Translation>;
  readonly fromBase: Writers<Translation>;
  readonly moves: Writers<Moves> = { theirs: new Moves(this, "theirs"), mine: new Moves(this, "mine") };

  constructor(books: Sides<Workbook>, clashes: Clashes) {
    this.books = books;
    this.clashes = clashes;
    const sheets = matchSheets(books, clashes);
    this.sheets = sheets;
    const mergedName = ({ isKept, name }: SheetMatch) => (isKept ? name : undefined);
    this.toMerged = mapSides(
      books,
      (_, side) => new Translation(sheets, side, mergedName, (axis) => axis.toMerged[side]),
    );
    const fromBase = (side: Writer) =>
      new Translation(
        sheets,
        "base",
        ({ versions }) => versions[side]?.name,
        (axis) => axis.fromBase[side],
      );
    this.fromBase = { theirs: fromBase("theirs"), mine: fromBase("mine") };
  }

  /** The program that made a writer's version out of the base. The version that an undo goes back to has none. */
  savedBy(side: Writer): Program | undefined {
    return this.clashes.undo && side === "mine" ? undefined : this.books[side].program;
  }

  saveOf(side: Writer): Save {
    return { from: this.books.base, to: this.books[side], program: this.savedBy(side) };
  }

  change(side: Writer, base: Content, own: Content, site: Site): Change {
    if (base.type !== "formula" || own.type !== "formula") {
      const keepsRuns = base.stored?.runs === own.stored?.runs || hasLostRuns(base, own, this.savedBy(side));
      return keepsRuns && isSameContent(base, own) ? "none" : "edited";
    }
    const translated = this.fromBase[side].formula(base.text, site.sheet);
    const followed = site.isRange ? withoutBroken(translated) : translated;
    if (followed === own.text) return "none";
    if (base.text === own.text) return "unadjusted";
    if (isSameFormula(followed, own.text)) return "none";
    const changes = this.referenceChanges(side, base.text, own.text, site);
    return changes ? (CHANGES.findLast((change) => changes.includes(change)) ?? "edited") : "edited";
  }

  /** What the writer did to each reference. Undefined if more than references changed. */
  referenceChanges(
    side: Writer,
    base: string,
    own: string,
    { sheet, positions }: Site,
  ): Change[] | undefined {
    const [before, after] = [referencesIn(base), referencesIn(own)];
    const outline = (text: string) =>
      markOf({ type: "formula", text: canonicalFormula(text).replace(/\s/g, "") });
    if (before.length !== after.length || outline(base) !== outline(own)) return undefined;
    const translation = this.fromBase[side];
    const [from, to] = [positions?.base, positions?.[side]];
    const isSorted = from && to && sheet?.rows.fromBase[side].keepsOrder === false;
    const sorted = isSorted ? referencesIn(copied(base, to.rows - from.rows, 0)) : before;
    return before.map((reference, at) => {
      const now = after[at] as Reference;
      const followed = translation.reference(reference, sheet);
      const isNow = (other: Reference) => isSameFormula(writeReference(other), writeReference(now));
      if (typeof followed !== "string" && isNow(followed)) return "none";
      const isExtended = typeof followed !== "string" && this.#extends(side, followed, now, sheet);
      // A range reads as before if a writer deleted as many lines as they appended.
      if (isExtended && this.#endsFilled(side, now, sheet)) return "extended";
      if ([reference, sorted[at] as Reference].some((old) => isNow(old) || isNow(translation.renamed(old))))
        return "unadjusted";
      return isExtended ? "extended" : "edited";
    });
  }

  #endsFilled(side: Writer, reference: Reference, home: SheetMatch | undefined): boolean {
    const sheet = this.toMerged[side].sheetOf(reference, home);
    return DIRECTIONS.every((along) => sheet?.[along].filled[side].has(reference.area?.[along][1] ?? -1));
  }

  #extends(side: Writer, old: Reference, now: Reference, home: SheetMatch | undefined): boolean {
    const sheet = this.toMerged[side].sheetOf(now, home);
    const [inner, outer] = [old.area, now.area];
    if (!sheet || !inner || !outer || !contains(outer, inner)) return false;
    if (!isSameFormula(writeReference({ ...old, area: outer }), writeReference(now))) return false;
    return DIRECTIONS.every((direction) => {
      const axis = sheet[direction];
      const areNew = (start: number, end: number) => {
        for (let line = start; line < Math.min(end, axis.pairs[side].length); line++) {
          this.clashes.budget.spend(1);
          if (!axis.isNew(side, line)) return false;
        }
        return true;
      };
      return (
        areNew(outer[direction][0], inner[direction][0]) &&
        areNew(inner[direction][1] + 1, outer[direction][1] + 1)
      );
    });
  }
}

/** Two versions compare as a merge in which the second writer did nothing. */
export function compare(base: Workbook, theirs: Workbook, budget: Budget): Comparison {
  return new Comparison({ base, theirs, mine: base }, new Clashes({ budget }));
}

export function withoutBroken(range: string): string {
  return range.replace(/#REF! ?/g, "").trim();
}
