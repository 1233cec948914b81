import { groupBy } from "../../../../../collections/group-by.ts";
import { ABSENT, type Texts } from "../../../../engine/node.ts";
import { mapSides, SIDES, type Side, type Sides, WRITERS, type Writer } from "../../../../sides.ts";
import { type Direction, type Position, quotedSheet } from "../address.ts";
import { type Content, markOf } from "../cell.ts";
import { type Change, type Comparison, isEdit, withoutBroken } from "../comparison.ts";
import { areasIn, canonicalFormula, copied } from "../formula.ts";
import { describeItem, type Item, isDrawing, isRule } from "../item.ts";
import { cornerOf } from "../read/items.ts";
import { editedLooks, hasOtherBody } from "../saving/items.ts";
import { isPlacedAnew, movedCorner } from "./anchors.ts";
import type { SheetMatch } from "./sheets.ts";

export type ItemVersions = Sides<Item | undefined>;

const MAX_ANCHOR_DISTANCE = 1000;

const hasKey = ({ key }: Item) => key !== undefined;
const isChart = ({ kind }: Item) => kind === "chart";
const lacksKey = (item: Item) => !hasKey(item);

/** The items of a sheet, or those of the workbook itself, each with its versions. An added item has only one. */
export function matchItems(comparison: Comparison, sheet: SheetMatch | undefined): ItemVersions[] {
  const itemsOf = (side: Side) => (sheet ? sheet.versions[side] : comparison.books[side])?.items ?? [];
  const matched = itemsOf("base").map((base): ItemVersions => ({ base, theirs: undefined, mine: undefined }));
  const added = (sheet?.writers ?? WRITERS).flatMap((side) => {
    const left = new Set(itemsOf(side));
    const followed = (item: Item) =>
      isDrawing(item)
        ? movedCorner(item.range, sheet as SheetMatch, (axis) => axis.fromBase[side])
        : withoutBroken(comparison.fromBase[side].formula(item.range, sheet));
    const body = ({ facts, formulas }: Item) =>
      [facts.type, facts.text, facts.title, facts.image, facts.address, facts.operator, facts.format]
        .concat(formulas.map((text) => markOf(asFormula(text))))
        .join("\n");
    // Charts often look alike, so they are known by their data.
    const data = (item: Item, translated = (text: string) => text) =>
      isChart(item) ? item.formulas.map((text) => canonicalFormula(translated(text))).join() : body(item);
    const followedData = (item: Item) => data(item, (text) => comparison.fromBase[side].formula(text, sheet));
    // From the best evidence to the least: which base items it is for, how they are known, and how the writer's are.
    const passes: [(item: Item) => unknown, (item: Item) => unknown, (item: Item) => unknown][] = [
      [hasKey, ({ key }) => key, ({ key }) => key],
      [isChart, (item) => followed(item) + followedData(item), (item) => item.range + data(item)],
      [isChart, (item) => followedData(item) + body(item), (item) => data(item) + body(item)],
      [lacksKey, (item) => followed(item) + body(item), (item) => item.range + body(item)],
      [lacksKey, (item) => item.range + body(item), (item) => item.range + body(item)],
      [(item) => lacksKey(item) && followed(item), followedData, (item) => data(item)],
      [isChart, (item) => data(item), (item) => data(item)],
      [(item) => lacksKey(item) || item.kind === "table", followed, ({ range }) => range],
    ];
    for (const [applies, ofBase, ofOwn] of passes) {
      const waiting = groupBy([...left].reverse(), (item) => `${item.kind} ${ofOwn(item)}`);
      for (const versions of matched) {
        const base = versions.base as Item;
        if (versions[side] || !applies(base)) continue;
        versions[side] = waiting.get(`${base.kind} ${ofBase(base)}`)?.pop();
        left.delete(versions[side] as Item);
      }
    }
    return [...left].map((item) => ({ base: undefined, theirs: undefined, mine: undefined, [side]: item }));
  });
  return [...matched, ...added];
}

export function asFormula(text: string): Content {
  return { type: "formula", text };
}

/** Each version's formulas. Those of a rule are written for one cell that all versions have, which is `anchor` in the merge. */
export function comparableFormulas(versions: ItemVersions, sheet: SheetMatch | undefined) {
  const present = SIDES.filter((side) => versions[side]);
  const [first = "base"] = present;
  const item = versions[first] as Item;
  if (!sheet || !isRule(item)) return { formulas: mapSides(versions, (version) => version?.formulas) };
  const [row, column] = cornerOf(areasIn(item.range));
  const sharedFrom = (direction: Direction, start: number) => {
    const axis = sheet[direction];
    for (let line = start; line < start + MAX_ANCHOR_DISTANCE; line++) {
      const merged = axis.toMerged[first].at(line);
      if (present.every((side) => axis.source(side, merged) !== ABSENT)) return merged;
    }
    return start;
  };
  const anchor: Position = { rows: sharedFrom("rows", row), columns: sharedFrom("columns", column) };
  const formulas = mapSides(versions, (version, side) => {
    const [top, left] = cornerOf(areasIn(version?.range ?? ""));
    const [down, across] = [
      sheet.rows.source(side, anchor.rows) - top,
      sheet.columns.source(side, anchor.columns) - left,
    ];
    return version?.formulas.map((formula) => copied(formula, down, across));
  });
  return { formulas, anchor };
}

/** What a writer edited in an item that the base has too. */
export interface ItemChange {
  body: boolean;
  range: boolean;
  formulas: boolean;
}

export function itemChange(
  comparison: Comparison,
  side: Writer,
  versions: ItemVersions,
  sheet?: SheetMatch,
): ItemChange {
  const [base, own] = [versions.base as Item, versions[side] as Item];
  const { books } = comparison;
  const change = (before: string, after: string, isRange = false): Change =>
    comparison.change(side, asFormula(before), asFormula(after), { sheet, isRange });
  const { formulas } = comparableFormulas(versions, sheet);
  const program = comparison.savedBy(side);
  const isExact = program === books.base.program || program === "openpyxl";
  const hasOtherCount = base.formulas.length !== own.formulas.length;
  return {
    body: hasOtherBody(base, own, comparison.saveOf(side)),
    range: isDrawing(base)
      ? isPlacedAnew(base, own, side, sheet as SheetMatch, isExact)
      : isEdit(change(base.range, own.range, true)),
    formulas:
      !hasOtherCount &&
      (formulas.base ?? []).some((text, at) => isEdit(change(text, formulas[side]?.[at] as string))),
  };
}

/** What a reader is shown of each version. Of a drawing's many settings, those are the ones that were changed. */
export function describeVersions(comparison: Comparison, versions: ItemVersions): Texts {
  const base = versions.base ?? versions.theirs;
  const paths = WRITERS.flatMap((side) => {
    const own = versions[side];
    return base && own && own !== base ? editedLooks(base, own, comparison.saveOf(side)) : [];
  });
  return mapSides(versions, (item) => (item ? describeItem(item, [...new Set(paths)]) : null));
}

/** Such as `Model, chart at H2`. */
export function itemName({ kind, key, range, element, facts }: Item, sheet: string | undefined): string {
  const title = kind === "name" ? element?.attributes.name : kind === "table" ? facts.name : key;
  const name =
    kind === "setting" || kind === "extra"
      ? title
      : title
        ? `${kind} ${title}`
        : range
          ? `${kind} at ${range}`
          : kind;
  return sheet === undefined ? (name as string) : `${quotedSheet(sheet)}, ${name}`;
}
