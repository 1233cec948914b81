import { Span } from "../text/span.ts";
import { nonBlankLines } from "./code.ts";
import type { Dialect, Table } from "./table.ts";
import { TABLE } from "./table-align.ts";

const PIPES: Dialect = {
  separator: "|",
  rule: "---",
  cellsOf(row) {
    const edges: number[] = [];
    let start = /^[ \t]*\|/.exec(row)?.[0].length ?? 0;
    for (let at = row.indexOf("|", start); at >= 0; at = row.indexOf("|", at + 1)) {
      if (row[at - 1] === "\\") continue;
      edges.push(start, at);
      start = at + 1;
    }
    if (row.slice(start).trim()) edges.push(start, row.length);
    return edges;
  },
  valueOf: (cell) => cell.trim(),
  cellFor: (value) => ` ${value} `,
  rowOf: (cells) => `|${cells.join("|")}|`,
};

export function markdownTable(text: string, start: number, end: number, key: string): Span<Table> {
  const rows = nonBlankLines({ text, start, end }).flatMap((line) => [line.start, line.end]);
  return new Span(TABLE, text, start, end, key, { dialect: PIPES, rows, header: 0 });
}
