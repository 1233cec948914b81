// A Markdown table as text. Rows count from its header, and skip the line of dashes below that.

/** Where a cell's words lie in its line, without the spaces around them. */
interface Span {
  from: number;
  to: number;
}

/** A no-break or ideographic space is a part of the words. */
const trimmed = (text: string) => text.replace(/^[ \t\r]+|(?<![ \t\r])[ \t\r]+$/g, "");

/** What a cell can hold of a text. */
export const onOneLine = (value: string) => trimmed(value.replace(/[\r\n]+/g, " "));

/** At the start of a line, this would begin a list, a heading or the like, and end the table. */
const STARTS_BLOCK = /^([-+*#>`~<_=]|\d+[.)])/;

function spansOf(line: string): Span[] {
  const bars = [...line.matchAll(/(?<!\\)\|/g)].map(({ index }) => index);
  const edges = [-1, ...bars, line.length];
  const spans = edges.slice(1).map((end, index) => {
    const start = (edges[index] as number) + 1;
    const text = line.slice(start, end);
    const { length } = trimmed(text);
    const from = start + (length > 0 ? text.search(/[^ \t\r]/) : Math.min(text.length, 1));
    return { from, to: from + length };
  });
  const isEmpty = (span?: Span) => span?.from === span?.to;
  return spans.slice(isEmpty(spans[0]) ? 1 : 0, isEmpty(spans.at(-1)) ? -1 : undefined);
}

const writtenCells = (line: string) => spansOf(line).map(({ from, to }) => line.slice(from, to));
const lineOf = (cells: string[]) => `| ${cells.join(" | ")} |`;
const lineIndex = (row: number) => (row === 0 ? 0 : row + 1);
const padded = (cells: string[], length: number) => Array.from({ length }, (_, index) => cells[index] ?? "");

function written(value: string): string {
  // A backslash at the end would take the bar after it for text.
  return onOneLine(value).replaceAll("|", "\\|").replace(/\\$/, "\\ ");
}

/** Every row is as long as the header. */
export function readTable(table: string): string[][] {
  const [header = [], , ...body] = table.split("\n").map(writtenCells);
  return [header, ...body].map((cells) =>
    padded(cells, header.length).map((cell) => cell.replaceAll("\\|", "|")),
  );
}

export function writeTable(rows: string[][]): string {
  const columns = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const lines = rows.map((row) => lineOf(padded(row, columns).map(written)));
  return lines.toSpliced(1, 0, lineOf(Array(columns).fill("---"))).join("\n");
}

/** The rest of the line stays as it is, unless it needs more bars to hold the cell in its column. */
export function withCell(table: string, row: number, column: number, value: string): string {
  const lines = table.split("\n");
  const line = lines[lineIndex(row)] ?? "";
  const span = spansOf(line)[column];
  const cells = writtenCells(line);
  const edited =
    span &&
    (/^\s*\|.*\|\s*$/.test(line) || (value.trim() && (column > 0 || !STARTS_BLOCK.test(written(value)))))
      ? line.slice(0, span.from) + written(value) + line.slice(span.to)
      : lineOf(padded(cells, Math.max(cells.length, column + 1)).with(column, written(value)));
  return lines.with(lineIndex(row), edited).join("\n");
}

export function withRowAfter(table: string, row: number): string {
  const lines = table.split("\n");
  const empty = lineOf(writtenCells(lines[0] ?? "").map(() => ""));
  return lines.toSpliced(row + 2, 0, empty).join("\n");
}

/** The row below the header takes its place. Without its last row there is no table. */
export function withoutRow(table: string, row: number): string {
  const lines = table.split("\n");
  if (row > 0) return lines.toSpliced(row + 1, 1).join("\n");
  const [header = "", dashes, first, ...rest] = lines;
  if (first === undefined) return "";
  return [lineOf(padded(writtenCells(first), writtenCells(header).length)), dashes, ...rest].join("\n");
}

export function withColumnAfter(table: string, column: number): string {
  return mapLines(table, (cells, index) =>
    padded(cells, Math.max(cells.length, column + 1)).toSpliced(column + 1, 0, index === 1 ? "---" : ""),
  );
}

export function withoutColumn(table: string, column: number): string {
  return readTable(table)[0]?.length === 1 ? "" : mapLines(table, (cells) => cells.toSpliced(column, 1));
}

function mapLines(table: string, edit: (cells: string[], index: number) => string[]): string {
  return table
    .split("\n")
    .map((line, index) => lineOf(edit(writtenCells(line), index)))
    .join("\n");
}
