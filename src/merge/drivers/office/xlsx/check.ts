import { groupBy } from "../../../../collections/group-by.ts";
import { WholeFileClash } from "../../../driver.ts";
import { contains, DIRECTIONS, lineName, placeName, quotedSheet } from "./address.ts";
import { type Cell, changedLineProperties, isSameContent, lineStyleOf } from "./cell.ts";
import { areasIn, canonicalFormula } from "./formula.ts";
import type { Item } from "./item.ts";
import { itemName } from "./match/items.ts";
import type { MergedSheet, MergedWorkbook, PlannedItem } from "./merge/workbook.ts";
import { THEME } from "./read/extras.ts";
import { changedProperties } from "./read/formats.ts";
import { rangeOf } from "./read/items.ts";
import type { Sheet, Workbook } from "./read/workbook.ts";
import { changedFacts } from "./saving/items.ts";

/** Throws unless the written file reads back as the merged workbook, which is each side with just the other's edits. */
export function checkWritten(merged: MergedWorkbook, written: Workbook): void {
  const difference =
    written.sheets.length === merged.sheets.length
      ? (merged.sheets
          .map((sheet, at) => sheetDifference(sheet, written.sheets[at] as Sheet))
          .find(Boolean) ?? itemDifference(merged.items, written.items))
      : "the list of sheets";
  if (difference) throw new WholeFileClash(`Both changed it, and ${difference} could not be carried over.`);
}

function sheetDifference(merged: MergedSheet, written: Sheet): string | undefined {
  const { name } = merged.match;
  if (written.name !== name || written.state !== merged.state) return `the sheet ${quotedSheet(name)}`;
  for (const direction of DIRECTIONS)
    for (let line = 0; line < Math.max(merged[direction].length, written[direction].length); line++) {
      const [meant, found] = [lineStyleOf(merged, direction, line), lineStyleOf(written, direction, line)];
      if (changedLineProperties(meant, found).some((property) => property !== "size" || meant?.size))
        return `${quotedSheet(name)}, ${lineName(direction, line)}`;
    }
  for (let row = 0; row < Math.max(merged.rows.length, written.rows.length); row++) {
    const [meant = [], found = []] = [merged.rows[row]?.cells, written.rows[row]?.cells];
    const wrong = meant.find((cell, at) => !isSameCell(cell, found[at])) ?? found[meant.length];
    if (wrong) return placeName(name, row, wrong.column);
  }
  return itemDifference(merged.items, written.items, name);
}

function isSameCell(meant: Cell, found: Cell | undefined): boolean {
  return (
    found?.column === meant.column &&
    isSameContent(meant, found) &&
    meant.stored?.runs === found.stored?.runs &&
    // A font without a name or size has those of its workbook's first font.
    changedProperties(meant.format, found.format).every(
      (name) => /^(font|size)$/.test(name) && !meant.format.properties[name]?.element,
    )
  );
}

function itemDifference(merged: PlannedItem[], written: Item[], sheet?: string): string | undefined {
  const placeOf = ({ kind, key, range, formulas }: Item) =>
    [kind, key, rangeOf(areasIn(range)), ...formulas.map(canonicalFormula)].join("\n");
  const found = groupBy(written, placeOf);
  // These depend on what else the merge holds.
  const isDerived = (fact: string) => /^(position|column .*|.*colId|defaultRowHeight)$/.test(fact);
  const meantItems = merged.map(({ item, range, formulas }) => ({ ...item, range, formulas }));
  const missing = meantItems.find((meant) => {
    if (
      meant.kind === "validation" &&
      written.some(({ kind, range }) => kind === meant.kind && covers(range, meant.range))
    )
      return false;
    return !found.get(placeOf(meant))?.some((item) => changedFacts(meant, item).every(isDerived));
  });
  const meantPlaces = new Set(meantItems.map(placeOf));
  const wrong =
    missing ??
    written.find((item) => item.key !== THEME && item.kind !== "setting" && !meantPlaces.has(placeOf(item)));
  return wrong && itemName(wrong, sheet);
}

/** A validation is read as part of a larger one with the same rule. */
function covers(outer: string, inner: string): boolean {
  return (
    outer !== inner && areasIn(inner).every((area) => areasIn(outer).some((larger) => contains(larger, area)))
  );
}
