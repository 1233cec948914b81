import { BY_KEY } from "../../../../engine/matching.ts";
import { ABSENT, type Kind, type Node } from "../../../../engine/node.ts";
import { match } from "../../../../engine/pairing.ts";
import { Siblings } from "../../../../engine/siblings.ts";
import {
  allSides,
  mapSides,
  otherWriter,
  SIDES,
  type Side,
  type Sides,
  WRITERS,
  type Writer,
} from "../../../../sides.ts";
import { type Direction, quotedSheet } from "../address.ts";
import { changedLineProperties, describeLine, type Grid, isFilled, markOf } from "../cell.ts";
import type { Clashes } from "../clashes.ts";
import { describeItem } from "../item.ts";
import type { Sheet, Workbook } from "../read/workbook.ts";
import { Axis } from "./axis.ts";
import { matchLines } from "./lines.ts";
import { columnLines, keptShare, rowLines } from "./nodes.ts";
import { type Indexes, mergedOrder } from "./order.ts";
import { hasShifted } from "./shifts.ts";

const SHEET: Kind = { name: "sheet", order: "listed", isRenamable: true };
/** Empty rows above the last count too. */
const STEPS_PER_ROW = 10;
const SAMPLE_CELLS = 5000;
/** A sheet under a new name is the old one if it keeps this share of its cells. */
const RENAME_SHARE = 0.75;
/** A sheet that keeps less than this share may be a new one under the old name. */
const REPLACE_SHARE = 0.25;
export const SHEETS = "sheets";

/** One sheet through all versions. */
export interface SheetMatch {
  /** Its index in the base, or `ABSENT`. */
  index: number;
  versions: Sides<Sheet | undefined>;
  /** The writers who have a say in it. */
  writers: Writer[];
  /** A writer without a say has the base's grid, and a new sheet has an empty one in the base. */
  grids: Sides<Grid>;
  /** Its name in the merge. */
  name: string;
  isKept: boolean;
  rows: Axis;
  columns: Axis;
}

/** The sheets that the merge keeps in their order, and then those that it does not. */
export function matchSheets(books: Sides<Workbook>, clashes: Clashes): SheetMatch[] {
  const siblings = new Siblings(
    mapSides(books, ({ sheets }) => sheets.map(sheetNode)),
    clashes.budget,
  );
  const pairs = { theirs: pairSheets(siblings, "theirs"), mine: pairSheets(siblings, "mine") };
  const restored = clashes.restored(SHEETS);
  const order = mergedOrder(pairs, {
    undo: clashes.undo,
    budget: clashes.budget,
    restored,
    label: (index) => books.base.sheets[index]?.name ?? "",
    clash: (texts) => clashes.add("the order of the sheets", texts),
  });
  const versionsOf = (indexes: Indexes) => mapSides(indexes, (index, side) => books[side].sheets[index]);
  const kept = withUniqueNames(
    order.map((indexes) => {
      const versions = versionsOf(indexes);
      return {
        index: indexes.base,
        versions,
        name: mergedName(versions, restored.get(indexes.base), clashes),
      };
    }),
    clashes,
  );
  const gone = books.base.sheets.flatMap(({ name }, base) => {
    if (kept.some(({ index }) => index === base)) return [];
    const [theirs, mine] = [pairs.theirs.toSide[base] as number, pairs.mine.toSide[base] as number];
    return [{ index: base, name, versions: versionsOf({ base, theirs, mine }) }];
  });
  return [...kept, ...gone].map((sheet, at) => {
    const writers = WRITERS.filter((side) => sheet.versions[side] && restored.get(sheet.index) !== "base");
    const base = sheet.versions.base ?? { rows: [], columns: [], defaultFormat: books.base.styles.format(0) };
    const grids = mapSides(sheet.versions, (own, side) =>
      writers.includes(side as Writer) ? (own as Sheet) : base,
    );
    return {
      ...sheet,
      writers,
      grids,
      isKept: at < kept.length,
      ...matchGrids(books, grids, sheet, clashes),
    };
  });
}

type Named = Pick<SheetMatch, "index" | "versions" | "name">;

/** Whether all that a writer has from a row on is a longer table. Emptying rows before its new ones would leave a gap. */
function onlyAppends(base: Grid, edited: Grid, from: number): boolean {
  const isUsed = (row: Grid["rows"][number]) => row?.cells.some(isFilled);
  const last = edited.rows.findLastIndex(isUsed);
  return last > base.rows.findLastIndex(isUsed) && Array.from(edited.rows.slice(from, last)).every(isUsed);
}

function matchGrids(
  books: Sides<Workbook>,
  grids: Sides<Grid>,
  sheet: Named,
  clashes: Clashes,
): Pick<SheetMatch, "rows" | "columns"> {
  const { agree, budget } = clashes;
  const named = { index: sheet.index, name: sheet.versions.base?.name ?? sheet.name };
  for (const { rows } of allSides(grids)) budget.spend(rows.length * STEPS_PER_ROW);
  const rulesFor = (direction: Direction) => ({
    agree,
    hasShifted(side: Writer, old: number, line: number) {
      if (grids[side] === grids.base) return false;
      if (direction === "rows" && onlyAppends(grids.base, grids[otherWriter(side)], old)) return true;
      const tail = (version: Side, start: number) => ({
        book: books[version],
        sheet: sheet.versions[version] as Sheet,
        start,
      });
      for (const { rows } of books[side].sheets) budget.spend(rows.length * STEPS_PER_ROW);
      const isUndo = clashes.undo && side === "mine";
      return hasShifted(tail("base", old), tail(side, line), direction, isUndo);
    },
  });
  const across = columnLines(grids, budget);
  const columnMatch = matchLines(across.nodes, { ...across.rules, ...rulesFor("columns") }, budget);
  const columns = new Axis("columns", grids, columnMatch, named, clashes);
  const shared = columnMatch.theirs.toSide
    .map((theirs, base) => ({ base, theirs, mine: columnMatch.mine.toSide[base] as number }))
    .filter((column) => SIDES.some((side) => columns.filled[side].has(column[side])))
    .filter((column) =>
      SIDES.every((side) => columns.filled[side].has(column[side]) || columns.filled[side].size === 0),
    );
  const down = rowLines(grids, shared, budget);
  return {
    columns,
    rows: new Axis(
      "rows",
      grids,
      matchLines(down.nodes, { ...down.rules, ...rulesFor("rows") }, budget),
      named,
      clashes,
    ),
  };
}

function sheetNode({ name, rows }: Sheet): Node & { marks: string[] } {
  const marks: string[] = [];
  for (let row = 0; row < rows.length && marks.length < SAMPLE_CELLS; row++)
    marks.push(...(rows[row]?.cells.filter(isFilled).map(markOf) ?? []));
  const value = marks.join("\n");
  return { kind: SHEET, key: name.toLowerCase(), source: `${name}\n${value}`, value, marks };
}

function pairSheets(siblings: Siblings, side: Writer) {
  const matching = match(siblings, side);
  const marksOf = (version: Side, index: number) =>
    (siblings.node(version, index) as ReturnType<typeof sheetNode>).marks;
  const isAlike = (index: number, at: number, share = RENAME_SHARE) => {
    const [before, after] = [marksOf("base", index), marksOf(side, at)];
    siblings.budget.spend(before.length + after.length);
    return before.length === 0 ? after.length === 0 : keptShare(before, after) >= share;
  };
  matching.toSide.forEach((at, index) => {
    if (at !== ABSENT && matching.evidence[index] !== BY_KEY && !isAlike(index, at)) matching.unpair(index);
  });
  // A sheet that lost its name or its cells may be a new one, if another has come to look like the old one.
  const newcomers = [...matching.toBase.entries()]
    .filter(([at, index]) => index === ABSENT || !isAlike(index, at))
    .map(([at]) => at);
  matching.toSide.forEach((at, index) => {
    if (at === ABSENT || marksOf("base", index).length === 0) return;
    const keepsName = siblings.node("base", index).key === siblings.node(side, at).key;
    const isAnother = newcomers.includes(at) && matching.toSide.some((_, other) => isAlike(other, at));
    if (keepsName && isAlike(index, at, REPLACE_SHARE) && !isAnother) return;
    if (newcomers.some((copy) => isAlike(index, copy))) matching.unpair(index);
  });
  // What is left goes by its cells alone, unless several sheets have them.
  const lost = [...matching.toSide.keys()].filter((index) => !matching.has(index));
  const claims = lost.flatMap((index) =>
    matching.additions().flatMap((at) => (isAlike(index, at) ? [{ index, at }] : [])),
  );
  for (const one of claims)
    if (claims.every((other) => other === one || (other.index !== one.index && other.at !== one.at)))
      matching.pair(one.index, one.at, BY_KEY);
  return { toSide: [...matching.toSide], length: matching.toBase.length };
}

function mergedName(versions: Sides<Sheet | undefined>, owner: Side | undefined, clashes: Clashes): string {
  const names = mapSides(versions, (sheet) => sheet?.name ?? null);
  const renamers = WRITERS.filter((side) => names[side] !== null && names[side] !== names.base);
  const isClash = renamers.length === 2 && !(clashes.agree && names.theirs === names.mine);
  const side = isClash ? clashes.add(`${quotedSheet(names.base as string)}, name`, names) : renamers[0];
  return names[owner ?? side ?? "base"] as string;
}

/** Two new sheets of one name are one if they are the same. Otherwise the loser's is dropped, or gets its old name back. */
function withUniqueNames(sheets: Named[], clashes: Clashes): Named[] {
  const dropped = new Set<Named>();
  const byName = new Map<string, Named>();
  for (const sheet of sheets) {
    const rival = byName.get(sheet.name.toLowerCase());
    byName.set(sheet.name.toLowerCase(), sheet);
    if (!rival) continue;
    const both = [rival, sheet];
    const named = (side: Side) => both.find(({ versions, name }) => versions[side]?.name === name);
    const texts = mapSides(sheet.versions, (_, side) => summaryOf(named(side)?.versions[side]));
    const [first, second] = both.map(({ versions }) =>
      versions.base ? undefined : allSides(versions).find(Boolean),
    );
    const isSame = first && second && digestOf(first) === digestOf(second);
    const winner = isSame ? "theirs" : clashes.add(`sheet ${quotedSheet(sheet.name)}`, texts);
    for (const loser of both.filter((each) => each !== named(winner))) {
      if (loser.versions.base) loser.name = loser.versions.base.name;
      else dropped.add(loser);
    }
  }
  return sheets.filter((sheet) => !dropped.has(sheet));
}

/** The start of a sheet's text, for a reader. */
export function summaryOf(sheet: Sheet | undefined): string | null {
  return sheet ? sheetNode(sheet).marks.slice(0, 50).join("\t") : null;
}

function digestOf({ rows, columns, items }: Sheet): string {
  const cells = rows.flatMap((row, line) =>
    (row?.cells ?? [])
      .filter(isFilled)
      .map(({ column, text, format }) => [line, column, text, format.key].join(" ")),
  );
  const lines = [columns, rows.map((row) => row?.style)].map((styles) =>
    styles.flatMap((style, line) =>
      changedLineProperties(undefined, style).length > 0 ? `${line} ${describeLine(style)}` : [],
    ),
  );
  const others = items.map((item) => describeItem(item, [...(item.looks?.keys() ?? [])]));
  return [...cells, ...lines, ...others].join("\n");
}
