import papa from "papaparse";
import { separatorOf } from "../../../src/merge/drivers/separator.ts";
import type { Sheet } from "./sheet.ts";

/** Excel's way to name the separator, on a first line of its own. */
const DECLARED = /^sep=(.)\n/i;
/** A quote that is still open after this many lines is taken for a stray one. */
const MAX_LINES_IN_ROW = 1000;

/** The separator to expect, where the text does not show another. */
export const separatorFor = (path: string) => (/\.tsv$/i.test(path) ? "\t" : ",");

/** Reads a table as people save it, with any usual separator. Each row keeps its number. */
export function readCsv(source: string, usual: string): Sheet {
  const rows = split(source.replace(/\r\n?/g, "\n"), usual).rows.map((row) => row.map(unquoted));
  return { name: "", rows, columns: rows.reduce((most, row) => Math.max(most, row.length), 0) };
}

/** Changes a table's rows in place. Cells are as they are written, and `written` quotes a value as needed. */
export type TableEdit = (rows: string[][], written: (value: string, old?: string) => string) => void;

/** `text` ends its lines with LF. Every cell that `edit` leaves alone stays as it was written. */
export function editCsv(text: string, usual: string, edit: TableEdit): string {
  const { lead, separator, rows } = split(text, usual);
  edit(rows, (value, old = "") => {
    if (unquoted(old) === value) return old;
    const needsQuotes = value.includes(separator) || /["\n]/.test(value) || isQuoted(old);
    return needsQuotes ? `"${value.replaceAll('"', '""')}"` : value;
  });
  const ending = rows.length > 0 && (text === "" || text.endsWith("\n")) ? "\n" : "";
  return lead + rows.map((cells) => cells.join(separator)).join("\n") + ending;
}

/** Each cell as it is written, with its quotes. A stray quote is plain text, and swallows no rows. */
function split(text: string, usual: string) {
  const [lead = "", declared] = DECLARED.exec(text) ?? [];
  const body = text.slice(lead.length).replace(/\n$/, "");
  const separator = declared ?? separatorOf(papa, body, usual);
  const rows: string[][] = [];
  let row: string[] = [];
  for (let start = 0; body && start <= body.length; ) {
    let end = endOfQuoted(body, start, separator) ?? start;
    while (end < body.length && body[end] !== separator && body[end] !== "\n") end++;
    row.push(body.slice(start, end));
    if (body[end] !== separator) {
      rows.push(row);
      row = [];
    }
    start = end + 1;
  }
  return { lead, separator, rows };
}

function endOfQuoted(text: string, start: number, separator: string): number | undefined {
  if (text[start] !== '"') return undefined;
  for (let at = start + 1, lines = 0; at < text.length && lines < MAX_LINES_IN_ROW; at++) {
    if (text[at] === "\n") lines++;
    if (text[at] === '"' && text[++at] !== '"')
      return [separator, "\n", undefined].includes(text[at]) ? at : undefined;
  }
}

const isQuoted = (cell: string) => endOfQuoted(cell, 0, "\n") === cell.length;
const unquoted = (cell: string) => (isQuoted(cell) ? cell.slice(1, -1).replaceAll('""', '"') : cell);
