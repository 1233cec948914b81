import type { Budget } from "../budget.ts";
import { Identity } from "../engine/identity.ts";
import type { Matching } from "../engine/matching.ts";
import { ABSENT, type Report } from "../engine/node.ts";
import { match } from "../engine/pairing.ts";
import { Siblings } from "../engine/siblings.ts";
import {
  allSides,
  mapSides,
  otherWriter,
  pickChanged,
  pickPresent,
  type Side,
  type Sides,
  WRITERS,
  type Writers,
} from "../sides.ts";
import { Span, type TextKind } from "../text/span.ts";
import { gapBefore } from "../text/write.ts";
import {
  cellsIn,
  type Dialect,
  HEADER,
  type Layout,
  layoutOf,
  linesOfTable,
  ROW,
  RULE,
  type Table,
  TITLE,
} from "./table.ts";
import { type Column, type Grid, mergeColumns } from "./table-columns.ts";

export const TABLE: TextKind<Table> = {
  name: "table",
  order: "prose",
  isRenamable: true,
  isGroup: true,
  label: () => "",
  read: linesOfTable,
  align: (tables, report, budget) => alignTables(tables as Sides<Span<Table>>, report, budget),
};

/** A table's rows with their cells as they are written, and as a grid of values. */
interface Version extends Grid {
  table: Span<Table>;
  cells: string[][];
}

/**
 * Rewrites three tables with the same columns and separator, so that a change of columns no longer looks like an
 * edit of every row. A column that one writer added is filled in for the others, and one that is deleted is left out.
 */
function alignTables(tables: Sides<Span<Table>>, report: Report, budget: Budget): Sides<Span> {
  const layouts = mapSides(tables, ({ children }) => children?.[0]?.data as Layout | undefined);
  const shapes = allSides(layouts).flatMap((layout) =>
    layout ? [[layout.dialect.separator, ...layout.columns].join("\n")] : [],
  );
  const hasHeaders = allSides(tables).every((table) => table.data?.header !== undefined);
  if (hasHeaders && new Set(shapes).size === 1) return tables;
  if (!hasHeaders || headerIsData(tables))
    return withoutColumnChanges(tables, new Set(shapes).size === 1, report);

  const versions = mapSides(tables, (table) => versionOf(table, budget));
  const all = mergeColumns(versions, report, budget);
  const rows = matchRows(versions, all, budget);
  const columns = all.filter((column) => isKept(column, versions, rows, report));
  const separator = pickChanged(mapSides(tables, ({ data }) => data.dialect.separator));
  const { dialect } = (
    allSides(tables).find(({ data }) => data.dialect.separator === separator) as Span<Table>
  ).data;
  const names = columns.map((column) => headerOf(column, versions, dialect, report));
  return mapSides(versions, (_, side) => rewrite(side, { versions, rows, columns, names, dialect, report }));
}

/** A first row that another version has further down is no header. */
function headerIsData(tables: Sides<Span<Table>>): boolean {
  const headers = new Set(
    allSides(tables).map(({ children }) => children?.find(({ kind }) => kind === HEADER)?.source),
  );
  return (
    headers.size > 1 &&
    allSides(tables).some(({ children }) =>
      children?.some(({ kind, source }) => kind === ROW && headers.has(source)),
    )
  );
}

/** Without names, columns are known only by position, so rows merge only if every version has the same ones. */
function withoutColumnChanges(tables: Sides<Span<Table>>, isSameShape: boolean, report: Report): Sides<Span> {
  const filled = allSides(tables).filter(({ children }) => children?.length);
  if (isSameShape && filled.every(({ data }) => data.header !== undefined)) return tables;
  const isNew = !tables.base.children?.length;
  const plain = mapSides(tables, (table) =>
    table.data
      ? new Span(TABLE, table.text, table.start, table.end, table.key, { ...table.data, header: undefined })
      : table,
  );
  const widths = allSides(plain).flatMap(
    ({ children }) => children?.slice(0, 1).map((row) => row.children?.length) ?? [],
  );
  const sources = new Set(plain.base.children?.map(({ source }) => source));
  const rewrites = ({ children = [] }: Span) =>
    children.length >= sources.size &&
    sources.size > 1 &&
    !children.some(({ source }) => sources.has(source));
  const hasOtherHeader = isNew && filled.some(({ data }) => data.header !== undefined);
  if (new Set(widths).size <= 1 && !hasOtherHeader && !WRITERS.some((side) => rewrites(plain[side])))
    return plain;
  const winner = report.clash(
    "the columns",
    mapSides(tables, ({ source }) => source || null),
  );
  return mapSides(plain, () => plain[winner]);
}

function versionOf(table: Span<Table>, budget: Budget): Version {
  const { dialect } = table.data;
  const lines = table.children as Span<Layout>[];
  const { columns } = (lines[0] as Span<Layout>).data;
  budget.spend(lines.length * columns.length * 4);
  const cells = lines.filter(({ kind }) => kind === ROW).map(({ source }) => cellsIn(source, dialect));
  return { table, columns, cells, rows: cells.map((row) => row.map(dialect.valueOf)) };
}

/** Pairs the rows by the columns that every version has. */
function matchRows(versions: Sides<Version>, columns: Column[], budget: Budget): Writers<Matching> {
  const shared = columns
    .filter((column) => !allSides(column).includes(ABSENT))
    .sort((a, b) => a.base - b.base);
  const { dialect } = versions.base.table.data;
  const layout = layoutOf(
    dialect,
    shared.map(({ base }) => versions.base.columns[base] as string),
  );
  const nodes = mapSides(versions, ({ rows }, side) =>
    rows.map((values) => {
      const text = dialect.rowOf(shared.map((column) => dialect.cellFor(values[column[side]] ?? "")));
      return new Span(ROW, text, 0, text.length, undefined, layout);
    }),
  );
  const siblings = new Siblings(nodes, budget);
  const [theirs, mine] = [match(siblings, "theirs"), match(siblings, "mine")];
  for (const matching of [theirs, mine]) {
    const identity = new Identity(matching);
    const unsure = [...matching.toSide.keys()].filter(
      (index) => matching.has(index) && !identity.isSure(index),
    );
    for (const index of unsure) matching.unpair(index);
  }
  return { theirs, mine };
}

/** A deleted column goes, unless the other writer has edited, renamed or added to it, and wins that clash. */
function isKept(column: Column, versions: Sides<Version>, rows: Writers<Matching>, report: Report): boolean {
  const { base } = versions;
  if (column.base === ABSENT) {
    const added = versions.theirs.columns[column.theirs];
    if (added !== undefined)
      report.edit(
        `column ${added}`,
        null,
        versions.theirs.rows.map((row) => row[column.theirs] ?? "").join("\n"),
      );
    return true;
  }
  const deleter = WRITERS.find((side) => column[side] === ABSENT);
  if (!deleter) return true;
  const name = base.columns[column.base] as string;
  report.edit(`column ${name}`, base.rows.map((row) => row[column.base] ?? "").join("\n"), null);
  const editor = otherWriter(deleter);
  if (column[editor] === ABSENT)
    return (
      !report.agree && report.clash(`column ${name}`, { base: name, theirs: null, mine: null }) === "base"
    );
  const winners: Side[] = [];
  const clash = (label: string, old: string, fresh: string) => {
    if (old !== fresh)
      winners.push(report.clash(label, { base: old, theirs: null, mine: null, [editor]: fresh }));
  };
  clash(`column ${name}`, name, versions[editor].columns[column[editor]] as string);
  rows[editor].toSide.forEach((at, index) => {
    const fresh = versions[editor].rows[at];
    const old = base.rows[index]?.[column.base] ?? "";
    if (fresh && old !== (fresh[column[editor]] ?? ""))
      clash(
        `${rows[editor].siblings.label("base", index)}, column ${name}`,
        old,
        fresh[column[editor]] ?? "",
      );
  });
  for (const at of rows[editor].additions()) {
    const label = `${rows[editor].siblings.label(editor, at)}, column ${name}`;
    clash(label, "", versions[editor].rows[at]?.[column[editor]] ?? "");
  }
  return winners.some((winner) => winner !== deleter);
}

/** A column's cell in the header, and in the rule under it. */
function headerOf(
  column: Column,
  versions: Sides<Version>,
  dialect: Dialect,
  report: Report,
): { name: string; rule: string } {
  const cellIn = (kind: TextKind<Layout>) =>
    mapSides(versions, ({ table }, side) => {
      const line = table.children?.find((child) => child.kind === kind);
      return (
        line && adopt(cellsIn(line.source, table.data.dialect)[column[side]], table.data.dialect, dialect)
      );
    });
  const cells = cellIn(HEADER);
  const names = mapSides(cells, (cell) => (cell === undefined ? null : dialect.valueOf(cell)));
  const renamers = WRITERS.filter(
    (side) => names.base !== null && names[side] !== null && names[side] !== names.base,
  );
  if (renamers.includes("theirs")) report.edit(`column ${names.base}, name`, names.base, names.theirs);
  const isClash = renamers.length === 2 && !(report.agree && names.theirs === names.mine);
  const side = isClash ? report.clash(`column ${names.base}, name`, names) : renamers[0];
  return {
    name: (side ? cells[side] : pickPresent(cells)) as string,
    rule: pickPresent(cellIn(RULE)) ?? dialect.rule ?? "",
  };
}

function adopt(cell: string | undefined, from: Dialect, to: Dialect): string | undefined {
  return cell === undefined || from.separator === to.separator ? cell : to.cellFor(from.valueOf(cell));
}

interface Plan {
  versions: Sides<Version>;
  rows: Writers<Matching>;
  columns: Column[];
  names: { name: string; rule: string }[];
  dialect: Dialect;
  report: Report;
}

function rewrite(side: Side, plan: Plan): Span<Table> {
  const { columns, names, dialect, versions } = plan;
  const { table } = versions[side];
  const lines = table.children as Span<Layout>[];
  const width = versions[side].columns.length;
  const edges: number[] = [];
  let [text, row] = ["", 0];
  for (const [at, { kind, source }] of lines.entries()) {
    let line = source;
    if (kind === HEADER || kind === RULE)
      line = dialect.rowOf(
        names.map((cells) => (kind === HEADER ? cells.name : cells.rule)),
        source,
      );
    if (kind === TITLE) line = repadded(cellsIn(source, table.data.dialect), width, plan) ?? source;
    if (kind === ROW) {
      const own = versions[side].cells[row] as string[];
      const beyond = own.slice(width).map((cell) => adopt(cell, table.data.dialect, dialect) as string);
      // A note under the table has one cell, and belongs to no column.
      if (own.length > 1 || width === 1)
        line = dialect.rowOf(
          [...columns.map((column) => cellOf(side, row, column, plan)), ...beyond],
          source,
        );
      row++;
    }
    text += gapBefore(table, at);
    edges.push(text.length, text.length + line.length);
    text += line;
  }
  text += gapBefore(table, lines.length);
  return new Span(TABLE, text, 0, text.length, table.key, {
    dialect,
    rows: edges,
    header: table.data.header,
  });
}

/** Spreadsheets pad a title with empty cells to the table's width. */
function repadded(cells: string[], width: number, { columns, dialect }: Plan): string | undefined {
  if (cells.length !== width || width === 1) return undefined;
  const length = Math.max(columns.length, cells.findLastIndex(Boolean) + 1);
  return dialect.rowOf(Array.from({ length }, (_, at) => cells[at] ?? ""));
}

/** A row's own cell, or for a column that its version lacks, the cell of the same row in a version that has it. */
function cellOf(side: Side, row: number, column: Column, { versions, rows, dialect }: Plan): string {
  const cellIn = (from: Side, at: number | undefined) =>
    adopt(versions[from].cells[at ?? ABSENT]?.[column[from]], versions[from].table.data.dialect, dialect) ??
    dialect.cellFor("");
  if (column[side] !== ABSENT) return cellIn(side, row);
  const index = side === "base" ? row : (rows[side].toBase[row] as number);
  if (column.base !== ABSENT) return cellIn("base", index);
  const adders = WRITERS.filter((writer) => column[writer] !== ABSENT);
  const adder = adders[0] as (typeof WRITERS)[number];
  const other = rows[otherWriter(adder)];
  // Filled in, the new cell is no edit. It must count as one where both added the column, and where the other
  // writer's row is unpaired but alike, as when `tar` became `tars`: the cell would be lost with the old row.
  const staysBlank =
    adders.length > 1 ||
    index === ABSENT ||
    (!other.has(index) && other.mayBeRewritten(index, other.additions()));
  return cellIn(adder, staysBlank ? undefined : rows[adder].toSide[index]);
}
