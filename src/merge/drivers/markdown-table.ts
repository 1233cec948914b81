import { Span } from "../text/span.ts";
import { nonBlankLines } from "./code.ts";
import { cellsIn, type Dialect, type Table } from "./table.ts";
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
  rowOf(cells, model = "||") {
    const edges = PIPES.cellsOf(model);
    // Without an outer pipe, an empty cell at either end would vanish.
    const frame = (own: string, cell = "") => own || (cell.trim() ? "" : "|");
    return (
      frame(model.slice(0, edges[0]), cells[0]) +
      cells.join("|") +
      frame(model.slice(edges.at(-1)), cells.at(-1))
    );
  },
};

export function markdownTable(text: string, start: number, end: number, key: string): Span<Table> {
  const rows = nonBlankLines({ text, start, end }).flatMap((line) => [line.start, line.end]);
  return new Span(TABLE, text, start, end, key, { dialect: PIPES, rows, header: 0 });
}

/** Whether a line is the row of dashes under a header. */
export function isTableRule(line: string): boolean {
  return (
    line.includes("|") &&
    line.includes("-") &&
    cellsIn(line, PIPES).every((cell) => /^:?-+:?$/.test(cell.trim()))
  );
}
