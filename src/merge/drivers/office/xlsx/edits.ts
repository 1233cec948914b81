import type { Edit } from "../../../engine/diff-tree.ts";
import { ABSENT } from "../../../engine/node.ts";
import { longestRising } from "../../../engine/sequences.ts";
import type { Writer } from "../../../sides.ts";
import {
  cellArea,
  contains,
  DIRECTIONS,
  type Direction,
  lineName,
  type Position,
  placeName,
  quotedSheet,
} from "./address.ts";
import {
  BLANK,
  type Cell,
  cellAt,
  changedLineProperties,
  describeLine,
  type Grid,
  inheritedFormat,
  isFilled,
  lineStyleOf,
  makeCell,
  shown,
} from "./cell.ts";
import { type Comparison, isEdit } from "./comparison.ts";
import type { Item } from "./item.ts";
import { describeVersions, itemChange, itemName, matchItems } from "./match/items.ts";
import { type SheetMatch, summaryOf } from "./match/sheets.ts";
import { THEME } from "./read/extras.ts";
import { changedProperties, describeFormat } from "./read/formats.ts";
import { absenceOf } from "./saving/items.ts";

/** A writer's cell beside the base's. Where a version has no cell, it has a blank one. */
export interface CellPair {
  before: Cell;
  after: Cell;
  /** Its place in the base, where a new line is `ABSENT`. */
  from: Position;
  to: Position;
  isEdited: boolean;
  /** The properties of its format that changed. */
  restyled: string[];
}

export function cellOrBlank(grid: Grid, { rows, columns }: Position): Cell {
  return cellAt(grid, rows, columns) ?? makeCell(columns, BLANK, inheritedFormat(grid, rows, columns));
}

export function pairAt(comparison: Comparison, sheet: SheetMatch, side: Writer, to: Position): CellPair {
  const from = {
    rows: sheet.rows.toBase[side].at(to.rows),
    columns: sheet.columns.toBase[side].at(to.columns),
  };
  const [before, after] = [cellOrBlank(sheet.grids.base, from), cellOrBlank(sheet.grids[side], to)];
  const isEdited = isEdit(
    comparison.change(side, before, after, { sheet, positions: { base: from, [side]: to } }),
  );
  const changed = changedProperties(before.format, after.format);
  const restyled = changed.filter((name) => !isRestyledBySaving(comparison, sheet, side, name, after, to));
  return { before, after, from, to, isEdited, restyled };
}

/** Programs differ on the formats of the cells that a merged cell hides, and LibreOffice wraps a text of several lines. */
function isRestyledBySaving(
  comparison: Comparison,
  sheet: SheetMatch,
  side: Writer,
  property: string,
  cell: Cell,
  { rows, columns }: Position,
): boolean {
  if (isFilled(cell))
    return (
      property === "wrapText" && cell.text.includes("\n") && comparison.books[side].program === "LibreOffice"
    );
  const covers = sheet.versions[side]?.mergedCells ?? [];
  comparison.clashes.budget.spend(covers.length / 10);
  return covers.some((area) => contains(area, cellArea(rows, columns)));
}

/** Every place in a writer's rows, by default in all, where that version or the base has a cell. */
export function* cellPairs(
  comparison: Comparison,
  sheet: SheetMatch,
  side: Writer,
  rows?: number[],
): Generator<CellPair> {
  const { base, [side]: own } = sheet.grids;
  const end = Math.max(own.rows.length, sheet.rows.fromBase[side].at(base.rows.length));
  for (const row of rows ?? new Array(end).keys()) {
    const [cells = [], old = []] = [own.rows[row]?.cells, base.rows[sheet.rows.toBase[side].at(row)]?.cells];
    if (cells.length + old.length === 0) continue;
    const columns = new Set(cells.map(({ column }) => column));
    for (const { column } of old) columns.add(sheet.columns.fromBase[side].at(column));
    columns.delete(ABSENT);
    for (const column of [...columns].sort((a, b) => a - b))
      yield pairAt(comparison, sheet, side, { rows: row, columns: column });
  }
}

/** All that a writer changed. */
export function* workbookEdits(comparison: Comparison, side: Writer): Generator<Edit> {
  const kept = comparison.sheets.filter(({ versions }) => versions.base && versions[side]);
  const isUnmoved = longestRising(kept.map(({ index }) => index));
  if (isUnmoved.includes(0)) {
    const [before, after] = [comparison.books.base, comparison.books[side]].map(({ sheets }) =>
      sheets.map(({ name }) => name).join(", "),
    ) as [string, string];
    yield { where: "the order of the sheets", before, after };
  }
  for (const sheet of comparison.sheets) {
    const { base, [side]: own } = sheet.versions;
    if (!base || !own)
      yield { where: `sheet ${quotedSheet(sheet.name)}`, before: summaryOf(base), after: summaryOf(own) };
    if (own) yield* sheetEdits(comparison, sheet, side);
  }
  yield* itemEdits(comparison, undefined, side);
}

export function* sheetEdits(comparison: Comparison, sheet: SheetMatch, side: Writer): Generator<Edit> {
  const { base, [side]: own = base } = sheet.versions;
  const name = own?.name ?? "";
  for (const key of ["name", "state"] as const)
    if (base && own && base[key] !== own[key])
      yield {
        where: `${quotedSheet(base.name)}, ${key === "name" ? key : "visibility"}`,
        before: base[key],
        after: own[key],
      };
  if (base) for (const direction of DIRECTIONS) yield* lineEdits(sheet, direction, side, name);
  for (const { before, after, from, to, isEdited, restyled } of cellPairs(comparison, sheet, side)) {
    if (!isEdited && restyled.length === 0) continue;
    const where = placeName(name, to.rows, to.columns);
    if (isEdited) yield { where, before: shown(before), after: shown(after) };
    const isNew =
      !base || from.rows === ABSENT || from.columns === ABSENT || (isEdited && before.type === "blank");
    if (restyled.length > 0 && !isNew)
      yield {
        where: `${where}, format`,
        before: describeFormat(before.format, restyled),
        after: describeFormat(after.format, restyled),
      };
  }
  yield* itemEdits(comparison, sheet, side);
}

function* lineEdits(sheet: SheetMatch, direction: Direction, side: Writer, name: string): Generator<Edit> {
  const { grids, [direction]: axis } = sheet;
  const { toSide } = axis.pairs[side];
  const isUnmoved = longestRising(toSide);
  const placeOf = (line: number) => `${quotedSheet(name)}, ${lineName(direction, line)}`;
  for (
    let base = 0;
    base < Math.max(toSide.length, grids.base[direction].length, grids[side][direction].length);
    base++
  ) {
    const line = axis.fromBase[side].at(base);
    if (line === ABSENT) {
      yield { where: placeOf(base), before: axis.text("base", base), after: null };
      continue;
    }
    if (isUnmoved[base] === 0 && axis.filled.base.has(base))
      yield {
        where: `${placeOf(line)}, position`,
        before: lineName(direction, base),
        after: lineName(direction, line),
      };
    const [before, after] = [
      lineStyleOf(grids.base, direction, base),
      lineStyleOf(grids[side], direction, line),
    ];
    if (changedLineProperties(before, after).length > 0)
      yield { where: `${placeOf(line)}, format`, before: describeLine(before), after: describeLine(after) };
  }
  // The cells of a new line tell of it, unless it has none.
  for (let line = 0; line < axis.pairs[side].length; line++)
    if (axis.toBase[side].at(line) === ABSENT && !axis.filled[side].has(line))
      yield { where: placeOf(line), before: null, after: "" };
}

function* itemEdits(comparison: Comparison, sheet: SheetMatch | undefined, side: Writer): Generator<Edit> {
  for (const versions of matchItems(comparison, sheet)) {
    const { base, [side]: own } = versions;
    const item = (own ?? base) as Item;
    if (!item || (!base && (item.kind === "setting" || item.key === THEME))) continue;
    if (base && own && !Object.values(itemChange(comparison, side, versions, sheet)).includes(true)) continue;
    // Whatever the reason that something is gone, a reader wants to know, unless it has no name that they would know.
    if (
      !own &&
      item.kind === "extra" &&
      absenceOf(item, comparison.saveOf(side)) === "lost" &&
      !/^(macros|sparklines|comment threads)$/.test(item.key ?? "")
    )
      continue;
    const where = itemName(item, sheet?.versions[side]?.name);
    const texts = describeVersions(comparison, versions);
    yield { where, before: texts.base, after: texts[side] };
  }
}
