// Files of rows and columns, in which each writer has a column of its own. So every edit must merge, and the right
// result is known: each cell holds what the last change to it wrote.
import { hash } from "node:crypto";
import { read, utils, write } from "@e965/xlsx";

export const COLUMNS = ["api", "proposal", "cli"] as const;
export type Column = (typeof COLUMNS)[number];
export type Row = Record<"id" | "note" | Column, string>;

export interface CellEdit {
  row: number;
  column: Column;
  value: string;
}

interface Format {
  print(rows: Row[]): Buffer;
  parse(bytes: Buffer): Row[];
  /** What must be the same in a right result. Without it, that is every byte. */
  essence?(bytes: Buffer): string;
}

export interface RecordFile extends Format {
  path: string;
  rowCount: number;
  /** How many changes of the run pass between two edits of one writer, at most. */
  every: number;
}

const HEADER = ["id", "note", ...COLUMNS];

const csv: Format = {
  print: (rows) =>
    Buffer.from([HEADER, ...rows.map((row) => HEADER.map((name) => row[name]))].join("\n").concat("\n")),
  parse: (bytes) =>
    `${bytes}`
      .split("\n")
      .slice(1, -1)
      .map((line) => Object.fromEntries(line.split(",").map((cell, at) => [HEADER[at], cell])) as Row),
};

/** One line for each record, so that a merge by lines would fail. */
const json: Format = {
  print: (rows) =>
    Buffer.from(`{\n${rows.map(({ id, ...rest }) => `  "${id}": ${JSON.stringify(rest)}`).join(",\n")}\n}\n`),
  parse: (bytes) => Object.entries<Row>(JSON.parse(`${bytes}`)).map(([id, rest]) => ({ id, ...rest })),
};

/** Written whole at each save, by a library that Cairn's merge does not use. */
const workbook: Format = {
  print: (rows) =>
    write(utils.book_new(utils.json_to_sheet(rows, { header: HEADER }), "Data"), {
      type: "buffer",
      bookSST: true,
      compression: true,
    }),
  parse: (bytes) => utils.sheet_to_json(read(bytes).Sheets.Data),
  essence: (bytes) => JSON.stringify(workbook.parse(bytes)),
};

export const RECORD_FILES: RecordFile[] = [
  { path: "records/table.csv", rowCount: 50, every: 1000, ...csv },
  { path: "records/settings.json", rowCount: 50, every: 1000, ...json },
  { path: "records/book.xlsx", rowCount: 50, every: 2000, ...workbook },
  // Over the limit for text, so it is stored in shared parts and merged in excerpts.
  { path: "records/long.csv", rowCount: 20_000, every: 10_000, ...csv },
];

export function firstRows({ rowCount }: RecordFile): Row[] {
  return Array.from({ length: rowCount }, (_, n) => ({
    id: `row-${n}`,
    note: hash("sha512", `${n}`) + hash("sha512", `${-n - 1}`),
    ...(Object.fromEntries(COLUMNS.map((column) => [column, "unset"])) as Record<Column, string>),
  }));
}

export function digestOf({ essence }: RecordFile, bytes: Buffer): string {
  return hash("sha256", essence?.(bytes) ?? bytes);
}
