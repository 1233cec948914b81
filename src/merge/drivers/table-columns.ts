import type { Budget } from "../budget.ts";
import { ABSENT, type Kind, type Node, type Report } from "../engine/node.ts";
import { mergeOrder } from "../engine/order.ts";
import { match } from "../engine/pairing.ts";
import { Siblings } from "../engine/siblings.ts";
import { mapSides, type Sides, WRITERS, type Writer } from "../sides.ts";

/** A table's data, whatever file it is from. */
export interface Grid {
  columns: string[];
  rows: string[][];
}

/** One column through all its names, with its index in each version, or `ABSENT`. */
export type Column = Sides<number>;

/** A new name is the old column's if it keeps this share of its cells. */
const RENAME_SHARE = 0.75;

const COLUMN: Kind = { name: "column", order: "listed" };

/** Every column that any version has, in the merged order. They are known by name, or under a new one by their cells. */
export function mergeColumns(grids: Sides<Grid>, report: Report, budget: Budget): Column[] {
  const keys = { base: grids.base.columns, theirs: oldNames(grids, "theirs"), mine: oldNames(grids, "mine") };
  const nodeFor = (key: string): Node => ({ kind: COLUMN, key, source: key, value: key });
  const siblings = new Siblings(
    mapSides(keys, (names) => names.map(nodeFor)),
    budget,
  );
  const matchings = { theirs: match(siblings, "theirs"), mine: match(siblings, "mine") };
  for (const side of WRITERS) {
    for (const [index, name] of keys.base.entries()) {
      if (matchings[side].has(index) && matchings[side].partner(index)?.key !== name)
        matchings[side].unpair(index);
    }
  }
  const order = mergeOrder(matchings, (texts) => report.clash("the order of the columns", texts));
  const names = order.map((index) => keys.base[index] as string);
  // Each of the others goes after its neighbour. Mine are placed first, so that theirs end up before them.
  for (const side of ["mine", "theirs", "base"] as const) {
    const placed = new Set(names);
    budget.spend(names.length * (keys[side].length - order.length));
    keys[side].forEach((name, at) => {
      if (!placed.has(name)) names.splice(names.indexOf(keys[side][at - 1] as string) + 1, 0, name);
    });
  }
  const indexes = mapSides(keys, (all) => new Map(all.map((name, at) => [name, at])));
  return names.map((name) => mapSides(indexes, (index) => index.get(name) ?? ABSENT));
}

/** A writer's columns, with the base's name for each that was renamed in place. */
function oldNames(grids: Sides<Grid>, side: Writer): string[] {
  const [before, after] = [grids.base, grids[side]];
  const [inBefore, inAfter] = [new Set(before.columns), new Set(after.columns)];
  const shared = before.columns.filter((name) => inAfter.has(name));
  const lost = before.columns.filter((name) => !inAfter.has(name));
  const fresh = after.columns.filter((name) => !inBefore.has(name));
  if (lost.length === 0 || fresh.length === 0 || lost.length * fresh.length > 10_000) return after.columns;

  const pairs = pairRows(before, after, shared);
  const keepsCells = (old: string, name: string) => {
    const [from, to] = [before.columns.indexOf(old), after.columns.indexOf(name)];
    if (normalized(old) === normalized(name)) return true;
    const filled = pairs.filter(([a, b]) => a[from] || b[to]);
    return (
      filled.length > 0 && filled.filter(([a, b]) => a[from] === b[to]).length >= filled.length * RENAME_SHARE
    );
  };
  const sharedBefore = ({ columns }: Grid, name: string) =>
    columns.slice(0, columns.indexOf(name)).findLast((other) => inBefore.has(other) && inAfter.has(other));
  const renames = fresh.flatMap((name) =>
    lost
      .filter((old) => sharedBefore(before, old) === sharedBefore(after, name) && keepsCells(old, name))
      .map((old) => ({ old, name })),
  );
  const certain = renames.filter((one) =>
    renames.every((other) => other === one || (other.old !== one.old && other.name !== one.name)),
  );
  return after.columns.map((name) => certain.find((rename) => rename.name === name)?.old ?? name);
}

const SAMPLE_ROWS = 1000;

/** Some rows of both versions that agree in the columns that kept their names, and in order where those repeat. */
function pairRows(before: Grid, after: Grid, shared: string[]): [string[], string[]][] {
  const identify = ({ columns, rows }: Grid) => {
    const indexes = shared.map((name) => columns.indexOf(name));
    const counts = new Map<string, number>();
    return rows.map((cells): [string, string[]] => {
      const content = indexes.map((at) => cells[at]).join("\n");
      const count = (counts.get(content) ?? 0) + 1;
      counts.set(content, count);
      return [`${count} ${content}`, cells];
    });
  };
  const rows = new Map(identify(after));
  return identify({ ...before, rows: before.rows.slice(0, SAMPLE_ROWS) }).flatMap(([id, cells]) => {
    const other = rows.get(id);
    return other ? [[cells, other] as [string[], string[]]] : [];
  });
}

function normalized(name: string): string {
  return name.toLowerCase().replace(/[\s_-]+/g, "");
}
