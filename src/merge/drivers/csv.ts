import papa from "papaparse";
import { extensionOf } from "../../model/paths.ts";
import { Unreadable } from "../driver.ts";
import { Span, skip, type TextDriver } from "../text/span.ts";
import { separatorOf } from "./separator.ts";
import { cellsIn, type Dialect, type Table } from "./table.ts";
import { TABLE } from "./table-align.ts";

const MAX_TITLE_ROWS = 20;
const NUMBER = /^[-+($€£]*\d[\d.,:/ T-]*[%)Z]?$/;
const YEAR_OR_MONTH = /^(19|20)\d\d([-/]\d\d([-/]\d\d)?)?$/;

/** CSV and TSV. The parser finds the separator, but gives no positions of cells, so those are found here. */
export const csv: TextDriver = {
  name: "CSV",
  read: (text, path) => new Span(TABLE, text, 0, text.length, "", tableOf(text, path)),
  header(text, path) {
    const { rows, header } = tableOf(text, path);
    return header === undefined ? "" : text.slice(0, text.indexOf("\n", rows[2 * header + 1]) + 1);
  },
};

/** Where each row that has a line break in a cell starts and ends, in turn. Throws `Unreadable`. */
export function rowsOfSeveralLines(text: string, path: string): number[] {
  const { rowsOf } = dialectOf(separatorIn(text, path).separator);
  return rowsOf(text, (start, end) => text.lastIndexOf("\n", end - 1) >= start);
}

function separatorIn(text: string, path: string) {
  const usual = { tsv: "\t", tab: "\t", psv: "|" }[extensionOf(path)] ?? ",";
  // Excel writes such a line, and obeys it.
  const declared = /^sep=(.)\r?\n/.exec(text)?.[1];
  const separator = declared ?? separatorOf(papa, text.slice(0, 65_536).replaceAll("\r\n", "\n"), usual);
  return { declared, separator };
}

function tableOf(text: string, path: string): Table {
  const { declared, separator } = separatorIn(text, path);
  const { dialect, rowsOf } = dialectOf(separator);
  const rows = rowsOf(text);
  const first = Array.from({ length: Math.min(rows.length / 2, MAX_TITLE_ROWS + 10) }, (_, at) =>
    declared && at === 0
      ? []
      : cellsIn(text.slice(rows[2 * at], rows[2 * at + 1]), dialect).map(dialect.valueOf),
  );
  return { dialect, rows, header: headerAmong(first) };
}

/** The first row that fills more than half of the columns is the header, unless it is data like the rows below it. */
function headerAmong(rows: string[][]): number | undefined {
  const filled = rows.map((cells) => cells.filter((cell) => cell.trim()).length);
  const most = Math.max(0, ...filled);
  const header = filled.findIndex(
    (count, at) => count * 2 > most || (count * 2 === most && rows[at]?.[0] === ""),
  );
  const isData = (cell: string, column: number) =>
    NUMBER.test(cell) && (column === 0 || !YEAR_OR_MONTH.test(cell));
  const cells = rows[header] ?? [];
  const counts =
    cells.length > 2 && cells.slice(2).every((cell, at) => Number(cell) === Number(cells[at + 1]) + 1);
  return header < 0 || (cells.some(isData) && !(counts && !isData(cells[0] as string, 0)))
    ? undefined
    : header;
}

function dialectOf(separator: string) {
  const mark = `\\u${separator.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const quoted = new RegExp(String.raw` *"[^"]*(?:""[^"]*)*" *(?=${mark}|\r?\n|$)`, "y");
  const plain = new RegExp(`[^${mark}\\n]*`, "y");
  const isQuoted = (cell: string) => cell.includes('"') && skip(quoted, cell, 0) === cell.length;
  const endOfCell = (text: string, start: number) => {
    const end = skip(quoted, text, start);
    if (end > start) return end;
    // Most writers of tab-separated files give quotes no meaning.
    if (text[start] === '"' && separator !== "\t" && !text.includes('"', start + 1))
      throw new Unreadable("a quote is never closed.");
    return skip(plain, text, start);
  };

  const dialect: Dialect = {
    separator,
    cellsOf(row) {
      const edges: number[] = [];
      for (let start = 0; start <= row.length; ) {
        const next = row.indexOf(
          separator,
          row[start] === '"' || row[start] === " " ? skip(quoted, row, start) : start,
        );
        const end = next < 0 ? row.length : next;
        edges.push(start, end);
        start = end + 1;
      }
      return edges;
    },
    valueOf: (cell) => (isQuoted(cell) ? cell.trim().slice(1, -1).replaceAll('""', '"') : cell),
    cellFor: (value) =>
      value.includes(separator) || /["\r\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value,
    rowOf: (cells) => cells.join(separator),
  };

  function rowsOf(text: string, isWanted?: (start: number, end: number) => boolean): number[] {
    const rows: number[] = [];
    for (let start = 0; start < text.length; ) {
      let end = text.indexOf("\n", start);
      if (end < 0) end = text.length;
      if (text.slice(start, end).includes('"')) {
        end = endOfCell(text, start);
        while (text[end] === separator) end = endOfCell(text, end + 1);
        if (text[end] === "\r") end++;
      }
      const stop = text[end - 1] === "\r" ? end - 1 : end;
      if (stop > start && (!isWanted || isWanted(start, stop))) rows.push(start, stop);
      start = end + 1;
    }
    return rows;
  }
  return { dialect, rowsOf };
}
