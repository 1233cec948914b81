import papa from "papaparse";
import { separatorOf } from "../../../src/merge/drivers/separator.ts";
import type { Sheet } from "./sheet.ts";

/** Excel's way to name the separator, on a first line of its own. */
const DECLARED = /^sep=(.)\n/i;
/** A quote that is still open after this many lines is taken for a stray one. */
const MAX_LINES_IN_ROW = 100;

/** Reads a table as people save it, with any usual separator. Each row keeps its number. */
export function readCsv(source: string, usual: string): Sheet {
  const whole = source.replace(/\r\n?/g, "\n");
  const text = whole.replace(DECLARED, "").replace(/\n$/, "");
  const delimiter = DECLARED.exec(whole)?.[1] ?? separatorOf(papa, text, usual);
  const parse = (part: string) => papa.parse<string[]>(part, { delimiter, newline: "\n" });
  const { data, errors } = parse(text);
  const rows = errors.length === 0 ? data : rowByRow(text.split("\n"), delimiter, parse);
  return { name: "", rows, columns: rows.reduce((most, row) => Math.max(most, row.length), 0) };
}

/** A stray quote is plain text. It must neither swallow the rows after it, nor undo the quotes in others. */
function rowByRow(lines: string[], delimiter: string, parse: (part: string) => papa.ParseResult<string[]>) {
  const rows: string[][] = [];
  for (let start = 0; start < lines.length; start++) {
    const line = lines[start] as string;
    let row = line.split(delimiter);
    for (let end = start; line.includes('"') && end < start + MAX_LINES_IN_ROW; end++) {
      if (!lines[end]?.includes('"')) continue;
      const { data, errors } = parse(lines.slice(start, end + 1).join("\n"));
      if (errors.length === 0) [row, start] = [data[0] ?? [], end];
      if (errors.length !== 1 || errors[0]?.code !== "MissingQuotes") break;
    }
    rows.push(row);
  }
  return rows;
}
