import { expect, test } from "vitest";
import { editsOf } from "../../../src/merge/diff/edits.ts";
import { readCsv } from "../../files/sheets/csv.ts";
import { changedInTable, changedInWorkbook } from "./changed-cells.ts";

const written = ({ columns, rows }) => [
  columns.join("|"),
  ...rows.map(
    ({ label, cells }) =>
      `${label}: ${cells.map((cell) => (cell?.before === undefined ? cell : `${cell.before ?? ""}>${cell.after ?? ""}`)).join("|")}`,
  ),
];

test.each([",", ";", "\t"])(
  "a table parted by %j shows edited, deleted and added rows in one grid",
  async (separator) => {
    const [before, after] = [
      "Area,Owner,Due date\nLeases,Ana,May\nTax,Bo,June\nIP,Cy,July\n",
      "Area,Owner,Due date\nLeases,Ana,April\nIP,Cy,July\nPeople,Di,August\n",
    ].map((text) => text.replaceAll(",", separator));
    const { grids, rest } = changedInTable(await editsOf("t.csv", before, after), readCsv(after, ","));
    expect(written(grids[0])).toEqual([
      "Area|Owner|Due date",
      "2: Leases|Ana|May>April",
      "Deleted: Tax>|Bo>|June>",
      "Added: >People|>Di|>August",
    ]);
    expect(rest).toEqual([]);
  },
);

test("a row that could be either of two gets no cells around its edit", () => {
  const edits = [{ where: 'row "Tax", column Sum', before: "1", after: "2" }];
  const { grids } = changedInTable(edits, readCsv("Area,Who,Sum\nTax,Ana,2\nTax,Bo,2\n", ","));
  expect(written(grids[0])).toEqual(["Area|Who|Sum", "Tax: ||1>2"]);
});

test("a chart's edit names its data, and none of its XML", () => {
  const chart = (range, font) => `A12, =Model!${range}, barChart/ser#0/dLbls/text@font ${font}`;
  const edit = (after) => ({ where: "Model, chart at A12", before: chart("B1:B4", "Arial"), after });
  const { rest } = changedInWorkbook([edit(chart("B1:B5", "Inter")), edit(chart("B1:B4", "Inter"))]);
  expect(rest.map(({ after }) => after)).toEqual(["A12, =Model!B1:B5", "Formatted differently"]);
});
