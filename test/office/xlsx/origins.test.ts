import fc from "fast-check";
import { expect, test } from "vitest";
import { Budget, fileBudget } from "../../../src/merge/budget.ts";
import { Package } from "../../../src/merge/drivers/office/package.ts";
import { keepsAllPlaces } from "../../../src/merge/drivers/office/xlsx/match/in-place.ts";
import {
  describeCell,
  filledCells,
  originsByMatching,
  originsOf,
} from "../../../src/merge/drivers/office/xlsx/origins.ts";
import { readWorkbook } from "../../../src/merge/drivers/office/xlsx/read/workbook.ts";
import { makeWorkbook } from "../../support/office.ts";

const HEADER = ["id", "building", "rent", "status"];
const records = Array.from({ length: 60 }, (_, at) => [`L${at}`, `B${at % 7}`, (at * 37) % 101, "open"]);
const bookOf = (rows) => readWorkbook(Package.open(makeWorkbook({ Leases: [HEADER, ...rows] })));
const set = (rows, row, column, value) => rows.with(row, rows[row].with(column, value));

test.for([
  ["nothing", records],
  ["a text", set(records, 0, 3, "signed")],
  ["values of several rows", set(set(set(records, 7, 2, 1e6), 8, 1, "B9"), 59, 3, 4)],
  ["a value, and rows below", [...set(records, 30, 2, -1), ["L60", "B1", 5, "open"], records[3]]],
])("an edit of %s is followed without matching, and to the same cells", ([, rows]) => {
  const [before, after] = [bookOf(records), bookOf(rows)];
  const cells = filledCells(after);
  expect(originsOf(before, after, cells, new Budget(0))).toEqual(
    originsByMatching(before, after, cells, fileBudget()),
  );
});

const alike = records.map((row, at) => (at < 10 || at > 14 ? row : ["L", "B", at, "open"]));

test.for([
  ["two rows swapped", records, records.with(4, records[5]).with(5, records[4])],
  ["a row deleted", records, records.slice(0, -1)],
  ["another id", records, set(records, 4, 0, "L99")],
  ["most of a row", records, set(set(records, 4, 1, "B9"), 4, 2, 0)],
  ["a whole column", records, records.map((row, at) => row.with(3, `new ${at}`))],
  [
    "rows without ids that have shifted",
    alike,
    alike.toSpliced(10, 1).toSpliced(14, 0, ["L", "B", 99, "open"]),
  ],
  ["a formula", records, set(records, 4, 2, { t: "n", f: "C2+1" })],
])("%s needs matching", ([, before, after]) => {
  expect(keepsAllPlaces(bookOf(before), bookOf(after))).toBe(false);
});

test("sorting writes no cell, also where rows repeat", () => {
  const lists = fc.array(fc.integer({ min: 0, max: 6 }), { minLength: 2, maxLength: 12 });
  const rowsOf = (numbers) => numbers.map((n) => [`L${n}`, `B${n}`, 100 + n, `status ${n}`]);
  const property = fc.property(lists, (numbers) => {
    const [before, after] = [numbers, numbers.toSorted()].map((list) => bookOf(rowsOf(list)));
    const cells = filledCells(after);
    const origins = originsOf(before, after, cells, fileBudget());
    expect(origins).not.toContain(undefined);
    expect(new Set(origins.map((at) => JSON.stringify(at))).size).toBe(cells.length);
    const texts = (book, places) => places.map((at) => describeCell(book, at).text);
    expect(texts(before, origins)).toEqual(texts(after, cells));
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});
