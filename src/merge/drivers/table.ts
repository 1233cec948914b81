import { OverBudget } from "../budget.ts";
import type { Fields } from "../engine/node.ts";
import { Span, type TextKind } from "../text/span.ts";
import { laterDate } from "./modified-date.ts";

/** How a format writes rows. */
export interface Dialect {
  separator: string;
  /** Where each of a row's cells starts and ends, in turn. */
  cellsOf(row: string): number[];
  /** A cell without its quotes and padding. */
  valueOf(cell: string): string;
  cellFor(value: string): string;
  /** `model` is the row that it replaces, whose indentation and outer marks it keeps. */
  rowOf(cells: string[], model?: string): string;
  /** What stands in the rule under the header, where the format has one. */
  rule?: string;
}

export interface Table {
  dialect: Dialect;
  /** Where each line of cells starts and ends, in turn. */
  rows: number[];
  /** The index of the header among them. Lines above it are titles. Undefined where there is no header. */
  header?: number;
}

/** What all rows of one table share. */
export interface Layout {
  dialect: Dialect;
  /** Each column's name, made unique. */
  columns: string[];
  indexes: Map<string, number>;
}

const MAX_COLUMNS = 20_000;

const CELL: TextKind<Dialect> = {
  name: "cell",
  order: "free",
  duplicates: "one",
  label: ({ key }) => `column ${key}`,
  value: ({ source, data }) => data.valueOf(source),
  settle: (nodes) => laterDate(nodes.base.key, nodes),
};

export const ROW: TextKind<Layout> = {
  name: "row",
  order: "listed",
  isUniqueByKey: true,
  duplicates: "both",
  read({ text, start, source, data: { dialect, columns } }) {
    const edges = dialect.cellsOf(source);
    return Array.from({ length: edges.length / 2 }, (_, at) => {
      const [from, to] = [start + (edges[2 * at] as number), start + (edges[2 * at + 1] as number)];
      return new Span(CELL, text, from, to, columns[at] ?? String(at + 1), dialect);
    });
  },
  value: ({ source, data }) =>
    cellsIn(source, data.dialect)
      .map(data.dialect.valueOf)
      .join("\t")
      .replace(/(?<!\t)\t+$/, ""),
  fields: ({ source, data }) => new RowFields(source, data),
  gap: ({ parent }) => (parent.data as Layout).dialect.separator,
};

export const HEADER: TextKind<Layout> = {
  ...ROW,
  rank: -2,
  duplicates: "one",
  label: () => "header",
  fields: undefined,
};
/** Formatters stretch the rule whenever a column grows, so only its colons say anything. */
export const RULE: TextKind<Layout> = {
  name: "rule",
  order: "listed",
  rank: -1,
  duplicates: "one",
  label: () => "alignment",
  value: ({ source }) => source.replace(/[ \t]/g, "").replace(/-+/g, "-"),
};
export const TITLE: TextKind<Layout> = { name: "title", order: "prose", rank: -3, duplicates: "one" };

/** A table's titles, header and rows. */
export function linesOfTable({ text, data: { dialect, rows, header = -1 } }: Span<Table>): Span<Layout>[] {
  const first = cellsIn(
    text.slice(rows[2 * Math.max(header, 0)] ?? 0, rows[2 * Math.max(header, 0) + 1] ?? 0),
    dialect,
  );
  const layout = layoutOf(
    dialect,
    first.map((cell) => (header < 0 ? "" : dialect.valueOf(cell))),
  );
  const spans: Span<Layout>[] = [];
  for (let at = 0; at < rows.length / 2; at++) {
    const kind =
      at < header ? TITLE : at === header ? HEADER : at === header + 1 && dialect.rule ? RULE : ROW;
    const key = kind === HEADER || kind === RULE ? "" : undefined;
    spans.push(new Span(kind, text, rows[2 * at] as number, rows[2 * at + 1] as number, key, layout));
  }
  return spans;
}

/** A column without a name goes by its number, and a repeated name gets one. */
export function layoutOf(dialect: Dialect, names: string[]): Layout {
  if (names.length > MAX_COLUMNS) throw new OverBudget("A table is too wide to merge.");
  const counts = new Map<string, number>();
  const columns = names.map((written, at) => {
    const name = written.trim() || String(at + 1);
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : `${name} (${count})`;
  });
  return { dialect, columns, indexes: new Map(columns.map((name, at) => [name, at])) };
}

export function cellsIn(row: string, dialect: Dialect): string[] {
  const edges = dialect.cellsOf(row);
  const cells: string[] = [];
  for (let at = 0; at < edges.length; at += 2) cells.push(row.slice(edges[at], edges[at + 1]));
  return cells;
}

class RowFields implements Fields {
  private edges?: number[];

  constructor(
    private readonly source: string,
    private readonly layout: Layout,
  ) {}

  names(): string[] {
    return this.layout.columns;
  }

  get(name: string): string | undefined {
    const { dialect, indexes } = this.layout;
    const at = 2 * (indexes.get(name) ?? -1);
    this.edges ??= dialect.cellsOf(this.source);
    const start = this.edges[at];
    return start === undefined ? undefined : dialect.valueOf(this.source.slice(start, this.edges[at + 1]));
  }
}
