import papa from "papaparse";
import { separatorOf } from "../../../src/merge/drivers/separator.ts";

export interface Table {
  /** Lines above the header, such as a title. */
  caption: string[];
  header: string[];
  rows: string[][];
  columns: number;
}

const SAMPLE_ROWS = 50;
/** Excel's way to name the separator, on a first line of its own. */
const DECLARED = /^sep=(.)\n/i;

/** Reads a table as people save it: with any usual separator, empty rows, and a title above the header. */
export function readTable(source: string, usual: string): Table {
  const whole = source.replace(/\r\n?/g, "\n");
  const text = whole.replace(DECLARED, "");
  const delimiter = DECLARED.exec(whole)?.[1] ?? separatorOf(papa, text, usual);
  const parse = (quoteChar: string) =>
    papa.parse<string[]>(text, { delimiter, quoteChar, newline: "\n", skipEmptyLines: "greedy" });
  const quoted = parse('"');
  // Where quotes do not pair up they are plain text, and must not swallow the rows after them.
  const { data } = quoted.errors.length > 0 ? parse("\0") : quoted;
  const filled = data.slice(0, SAMPLE_ROWS).map((row) => row.filter((cell) => cell.trim()));
  const isTitle = (cells: string[], index: number) =>
    cells.length === 1 && (data[index] as string[])[0] !== "";
  const start = Math.max(
    0,
    filled.findIndex((cells, index) => !isTitle(cells, index)),
  );
  return {
    caption: filled.slice(0, start).flat(),
    header: data[start] ?? [],
    rows: data.slice(start + 1),
    columns: data.reduce((most, row) => Math.max(most, row.length), 0),
  };
}
