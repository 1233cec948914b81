import { mapSides, otherWriter, type Side, WRITERS, type Writer } from "../../../../sides.ts";
import { areaName, placeName, quotedSheet } from "../address.ts";
import { cellAt, FILLED_RANGE, type Grid, isFilled, shown } from "../cell.ts";
import type { Comparison } from "../comparison.ts";
import { areasIn } from "../formula.ts";
import type { Item } from "../item.ts";
import type { SheetMatch } from "../match/sheets.ts";
import { LINKS } from "../read/extras.ts";
import { PROGRAMS } from "../read/workbook.ts";
import { GridMerger } from "./cells.ts";
import { ContentMerger } from "./content.ts";
import { checkArchivedSheet, checkDeletedSheet, checkLines } from "./deletions.ts";
import { ItemMerger, type MergedItem, type Tie } from "./items.ts";

/** An item as it is to be written. */
export interface PlannedItem extends MergedItem {
  /** Whose XML it is made from. */
  side: Side;
  item: Item;
}

export interface MergedSheet extends Grid {
  match: SheetMatch;
  state: string;
  items: PlannedItem[];
}

export interface MergedWorkbook {
  /** Whose package the other's edits are written into. */
  carrier: Writer;
  sheets: MergedSheet[];
  items: PlannedItem[];
}

export function mergeWorkbook(comparison: Comparison): MergedWorkbook {
  const { books, clashes } = comparison;
  const preferred =
    PROGRAMS.indexOf(books.mine.program) < PROGRAMS.indexOf(books.theirs.program) ? "mine" : "theirs";
  const contents = new ContentMerger(comparison, preferred);
  const kept = comparison.sheets.filter(({ isKept }) => isKept);
  for (const sheet of comparison.sheets) (sheet.isKept ? checkLines : checkDeletedSheet)(comparison, sheet);
  for (const sheet of kept) checkArchivedSheet(comparison, sheet);

  const mergers = [undefined, ...kept].map((sheet) => new ItemMerger(comparison, contents, sheet, preferred));
  const merged = mergers.map((merger) => merger.merge());
  const carrier = carrierFor(
    comparison,
    [...mergers.flatMap(({ ties }) => ties), ...kept.flatMap(kindTie)],
    preferred,
  );
  const [items = [], ...sheetItems] = merged.map((list) =>
    list.map((item): PlannedItem => {
      const side = item.sources.includes(carrier) ? carrier : (item.sources[0] as Side);
      return { ...item, side, item: item.versions[side] as Item };
    }),
  );
  const sheets = kept.map((match, at) => ({
    ...new GridMerger(comparison, contents, match, carrier).merge(books[carrier].styles.format(0)),
    match,
    state: mergedState(comparison, match),
    items: sheetItems[at] as PlannedItem[],
  }));
  if (!sheets.some(({ state }) => state === "visible"))
    clashes.addUnsettled(
      "the visible sheets",
      mapSides(books, (book) =>
        book.sheets
          .filter(({ state }) => state === "visible")
          .map(({ name }) => name)
          .join(", "),
      ),
    );
  const workbook = { carrier, sheets, items };
  for (const sheet of sheets) checkCovered(comparison, sheet);
  checkNames(comparison, contents, workbook);
  return workbook;
}

/** LibreOffice turns a sheet that is only a chart into one with cells. */
function kindTie({ versions, name }: SheetMatch): Tie[] {
  const texts = mapSides(versions, (sheet) => sheet?.root.name ?? null);
  const sides = WRITERS.filter((side) => texts.base && texts[side] !== texts.base);
  return sides.length > 0 ? [{ where: `sheet ${quotedSheet(name)}`, sides, texts }] : [];
}

function carrierFor({ clashes }: Comparison, ties: Tie[], preferred: Writer): Writer {
  const unmet = (side: Writer) => ties.filter(({ sides }) => !sides.includes(side));
  const carrier = [preferred, otherWriter(preferred)].find((side) => unmet(side).length === 0);
  if (!carrier) for (const { where, texts } of WRITERS.flatMap(unmet)) clashes.addUnsettled(where, texts);
  return carrier ?? preferred;
}

function mergedState({ clashes }: Comparison, { versions, writers, name }: SheetMatch): string {
  const states = mapSides(versions, (sheet) => sheet?.state ?? null);
  const [first = "base", second = first] = writers.filter((side) => states[side] !== states.base);
  return states[
    states[first] === states[second] ? first : clashes.add(`${quotedSheet(name)}, visibility`, states)
  ] as string;
}

/** One writer's merged cells or array formula must not hide what the other wrote. */
function checkCovered({ clashes }: Comparison, sheet: MergedSheet): void {
  const { match } = sheet;
  const covers = sheet.items
    .filter(({ item }) => item.kind === "merged cells")
    .map(({ range, versions }) => ({ range, versions }));
  sheet.rows.forEach((row) => {
    for (const { type, text } of row?.cells ?? []) {
      const range = type === "formula" && text[0] === "{" && FILLED_RANGE.exec(text)?.[2];
      if (range) covers.push({ range, versions: { base: undefined, theirs: undefined, mine: undefined } });
    }
  });
  for (const { range, versions } of covers)
    for (const area of areasIn(range))
      for (let row = area.rows[0]; row <= Math.min(area.rows[1], sheet.rows.length); row++) {
        const cells = sheet.rows[row]?.cells ?? [];
        clashes.budget.spend(1 + cells.length);
        for (const cell of cells) {
          const { column } = cell;
          const isCorner = row === area.rows[0] && column === area.columns[0];
          if (column < area.columns[0] || column > area.columns[1] || isCorner || !isFilled(cell)) continue;
          const cellIn = (side: Side) =>
            cellAt(match.grids[side], match.rows.source(side, row), match.columns.source(side, column));
          if (WRITERS.some((side) => versions[side] && isFilled(cellIn(side)))) continue;
          const texts = mapSides(
            versions,
            (_, side) => shown(cellIn(side)) ?? (side === "base" ? null : `part of ${areaName(area)}`),
          );
          clashes.addUnsettled(placeName(match.name, row, column), texts);
        }
      }
}

/** An edited formula clashes if it uses a name, a table or a table's column that the other writer deleted or renamed. */
function checkNames({ books, clashes }: Comparison, contents: ContentMerger, merged: MergedWorkbook): void {
  const namesOf = (items: Item[], grid?: Grid) =>
    items.flatMap(({ kind, key, range, facts }) => {
      if (key === LINKS) return Object.entries(facts).map(([number, file]) => `${number} ${file}`);
      const [area] = kind === "table" ? areasIn(range) : [];
      const headers = area ? (grid?.rows[area.rows[0]]?.cells ?? []) : [];
      return kind === "name" || area
        ? [key as string, ...headers.map(({ text }) => `[${text.toLowerCase()}]`)]
        : [];
    });
  const planned = (items: PlannedItem[]) => items.map(({ item, range }) => ({ ...item, range }));
  const remaining = new Set([
    ...namesOf(planned(merged.items)),
    ...merged.sheets.flatMap((sheet) => namesOf(planned(sheet.items), sheet)),
  ]);
  for (const side of WRITERS) {
    const own = [
      ...namesOf(books[side].items),
      ...books[side].sheets.flatMap((sheet) => namesOf(sheet.items, sheet)),
    ];
    for (const name of own.filter((name) => !remaining.has(name))) {
      const site = contents.uses[side].get(name.replace(/^(\[\d+\]) .*/, "$1"));
      if (site)
        clashes.addUnsettled(`what ${site.where()} refers to`, {
          base: name,
          theirs: null,
          mine: null,
          [side]: name,
        });
    }
  }
}
