import { getOrInsert } from "../../../src/collections/get-or-insert.ts";
import { groupBy } from "../../../src/collections/group-by.ts";
import type { DiffEdit } from "../../../src/model/schemas/diff.ts";
import { readCsv } from "../../files/sheets/csv.ts";
import { columnName, headerRowOf, parseCellName, type Sheet } from "../../files/sheets/sheet.ts";

/** A cell that stayed is only its text. */
export type ShownCell = string | Pick<DiffEdit, "before" | "after"> | undefined;

export interface ShownRow {
  label: string;
  cells: ShownCell[];
  /** All of it came or went. */
  whole?: "added" | "removed";
}

export interface ChangedGrid {
  name: string;
  columns: string[];
  rows: ShownRow[];
}

/** `rest` is what belongs to no cell. */
interface Changed {
  grids: ChangedGrid[];
  rest: DiffEdit[];
}

/** Besides those with edits. */
const MAX_COLUMNS_AROUND = 12;
const XML_PATH = /^\w[\w#/]*@\w/;
const TABLE_PLACE = /^row (.+?)(?:, column (.+))?$/s;

const rising = (numbers: number[]) => [...new Set(numbers)].sort((a, b) => a - b);
const upTo = (count: number) =>
  Array.from({ length: Math.min(count, MAX_COLUMNS_AROUND) }, (_, index) => index);
const unquoted = (name: string) => name.replace(/^"(.*)"$/s, "$1");

/** The cell that an edit of a workbook is to. */
export function cellOf({ where }: DiffEdit) {
  const cell = parseCellName(where);
  return cell?.sheet ? cell : undefined;
}

/** Each edited row of a workbook, under its sheet's header. `sheets` fill in the cells around the edits. */
export function changedInWorkbook(edits: DiffEdit[], sheets: Sheet[] = []): Changed {
  const placed = edits.flatMap((edit) => {
    const cell = cellOf(edit);
    return cell ? { ...cell, edit } : [];
  });
  const grids = [...groupBy(placed, ({ sheet }) => sheet)].map(([name, cells]) => {
    const sheet = sheets.find((sheet) => sheet.name === name);
    const byPlace = new Map(cells.map(({ row, column, edit }) => [`${row} ${column}`, edit]));
    const header = sheet ? headerRowOf(sheet) : -1;
    const rows = rising([header, ...cells.map(({ row }) => row)]).filter((row) => row >= 0);
    const filled = upTo(sheet?.columns ?? 0).filter((column) =>
      rows.some((row) => sheet?.rows[row]?.[column]),
    );
    const columns = rising([...filled, ...cells.map(({ column }) => column)]);
    return {
      name,
      columns: columns.map(columnName),
      rows: rows.map((row) => ({
        label: `${row + 1}`,
        cells: columns.map((column) => byPlace.get(`${row} ${column}`) ?? sheet?.rows[row]?.[column]),
      })),
    };
  });
  return { grids, rest: edits.filter((edit) => !cellOf(edit)).map(withoutXmlPaths) };
}

/** A chart's finer settings are named by their paths in its XML, which tell a person nothing. */
function withoutXmlPaths(edit: DiffEdit): DiffEdit {
  if (!/, chart\b/.test(edit.where)) return edit;
  const plain = (text: string | null) =>
    text
      ?.split(", ")
      .filter((part) => !XML_PATH.test(part))
      .join(", ") ?? null;
  const [before, after] = [plain(edit.before), plain(edit.after)];
  return before === after
    ? { ...edit, before: null, after: "Formatted differently" }
    : { ...edit, before, after };
}

/** Each edited, added and deleted row of a CSV file. Its later version, `sheet`, gives the header and the cells around. */
export function changedInTable(edits: DiffEdit[], sheet?: Sheet): Changed {
  const header = sheet?.rows[headerRowOf(sheet)]?.map((name) => name.trim()) ?? [];
  const names = [...header];
  const [rows, rest] = [new Map<string, ShownRow>(), [] as DiffEdit[]];
  for (const edit of edits) {
    const [, row, column] = TABLE_PLACE.exec(edit.where) ?? [];
    const whole = row && !column ? wholeRowOf(edit, header.length) : undefined;
    if (whole) rows.set(`${rows.size}`, whole);
    else if (row && column) {
      if (!names.includes(unquoted(column))) names.push(unquoted(column));
      const { cells } = getOrInsert(rows, `row ${row}`, () => ({ label: unquoted(row), cells: [] }));
      cells[names.indexOf(unquoted(column))] = edit;
    } else rest.push(edit);
  }
  const filled = [...rows.values()].map((row) => (row.whole ? row : withContext(row, sheet)));
  const edited = filled.flatMap(({ cells }) =>
    cells.flatMap((cell, at) => (typeof cell === "object" ? at : [])),
  );
  const columns = rising([...upTo(header.length), ...edited]);
  const grid = {
    name: "",
    columns: columns.map((at) => names[at] as string),
    rows: filled.map((row) => ({ ...row, cells: columns.map((at) => row.cells[at]) })),
  };
  return { grids: filled.length > 0 ? [grid] : [], rest };
}

/** A row that came or went is given as it was written. It counts only if it has as many cells as the header. */
function wholeRowOf({ before, after }: DiffEdit, width: number): ShownRow | undefined {
  if (before !== null && after !== null) return undefined;
  const splits = [...",;\t|"].map(
    (separator) => readCsv(`sep=${separator}\n${before ?? after}`, separator).rows[0],
  );
  const cells = splits.find((cells) => cells?.length === width);
  if (!cells) return undefined;
  return after === null
    ? { label: "Deleted", whole: "removed", cells: cells.map((before) => ({ before, after })) }
    : { label: "Added", whole: "added", cells: cells.map((after) => ({ before, after })) };
}

/** Fills in a row's other cells, if just one row of the sheet has its name and its new values. */
function withContext(row: ShownRow, sheet?: Sheet): ShownRow {
  const fits = (texts: string[] | undefined) =>
    texts?.includes(row.label) &&
    row.cells.every((cell, at) => typeof cell !== "object" || (cell.after ?? "") === (texts[at] ?? ""));
  const at = sheet?.rows.findIndex(fits) ?? -1;
  const texts = sheet?.rows[at];
  if (!texts || sheet.rows.findLastIndex(fits) !== at) return row;
  return { label: `${at + 1}`, cells: Object.assign<ShownCell[], ShownCell[]>([...texts], row.cells) };
}
