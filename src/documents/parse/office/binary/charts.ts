import { joinLines, labelled, tableRow } from "../../text.ts";
import { exactNumber } from "../sheets/values.ts";
import { type ExcelRecord, substreamAt, TYPE, unicodeString } from "./excel-records.ts";

/** The version that Microsoft Graph gives its records. */
const GRAPH = 0x680;
/** Which of a chart's data the cells after a `chartData` record hold. */
const DATA = { values: 1, categories: 2 };

export function isGraph(workbook: Buffer): boolean {
  return workbook.length > 6 && workbook.readUInt16LE(4) === GRAPH;
}

/** A chart of Office 2003 keeps its numbers in a small sheet of its own, in the cell records of Excel 2. */
export function graphText(stream: Buffer): string {
  const second = stream.indexOf(stream.subarray(0, 6), 6);
  const records = [...substreamAt(stream, 0), ...(second < 0 ? [] : substreamAt(stream, second))];
  const rows: string[][] = [];
  for (const { type, body } of records) {
    const isLabel = type === TYPE.label || type === (TYPE.label & 0xff);
    const isNumber = type === TYPE.number || type === (TYPE.number & 0xff);
    if (body.length < 9 || !(isLabel || isNumber)) continue;
    const text = isLabel ? unicodeString(body, 8, body.readUInt8(7)) : numberIn(body);
    setCell(rows, body.readUInt16LE(), body.readUInt16LE(2), text);
  }
  return joinLines([titlesOf(records), ...linesOf(rows)]);
}

/** A chart on a sheet: its titles, then the copy of its data. That is the only one, if its source is gone. */
export function chartText(records: ExcelRecord[]): string {
  const [categories, values]: [string[][], string[][]] = [[], []];
  let rows: string[][] | undefined;
  for (const { type, body } of records) {
    if (type === TYPE.chartData)
      rows = { [DATA.categories]: categories, [DATA.values]: values }[body.readUInt16LE()];
    if (!rows || (type !== TYPE.label && type !== TYPE.number)) continue;
    const text = type === TYPE.label ? unicodeString(body, 8, body.readUInt16LE(6)) : numberIn(body);
    setCell(rows, body.readUInt16LE(2), body.readUInt16LE(), text);
  }
  // Where the source is in the workbook, Excel may fill the copy with zeros.
  const hasCopy = values.some((series) => series.some((value) => value !== "0"));
  const data = hasCopy ? [...new Set(linesOf(categories)), ...linesOf(values)] : [];
  return joinLines([titlesOf(records), ...data]);
}

function titlesOf(records: ExcelRecord[]): string {
  const titles = records.filter(({ type }) => type === TYPE.chartText);
  return labelled("Chart", joinLines(titles.map(({ body }) => unicodeString(body, 3, body.readUInt8(2)))));
}

function numberIn(body: Buffer): string {
  return exactNumber(body.readDoubleLE(body.length - 8));
}

function setCell(rows: string[][], row: number, column: number, text: string): void {
  rows[row] ??= [];
  rows[row][column] = text;
}

function linesOf(rows: string[][]): string[] {
  return Object.values(rows).map((cells) => tableRow(Array.from(cells, (cell = "") => cell)));
}
