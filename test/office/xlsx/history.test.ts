import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { fileBudget } from "../../../src/merge/budget.ts";
import { officeEdits } from "../../../src/merge/drivers/office/index.ts";
import { Package } from "../../../src/merge/drivers/office/package.ts";
import { describeCell, filledCells, originsOf } from "../../../src/merge/drivers/office/xlsx/origins.ts";
import { readWorkbook } from "../../../src/merge/drivers/office/xlsx/read/workbook.ts";
import { lacksPythonWriters, scratchFolder } from "../support/programs.ts";
import { mergeFiles, pairOf, runSnippets } from "./support.ts";

const folder = scratchFolder();
const BASE = `put(s, 1, ["Line", "Cost"], ["Rent", 10], ["Wages", 20], ["Travel", 5], ["Total", "=SUM(B2:B4)"]); w.create_sheet("Notes")["A1"] = "Draft"`;
const WITHOUT_WAGES = `s.delete_rows(3); s["B4"] = "=SUM(B2:B3)"`;
const pairs = {
  cell: [`s["B2"] = 11; s["B3"] = 21`, `s["B2"] = 12; s["B4"] = 6`],
  row: [`${WITHOUT_WAGES}; s["B2"] = 11`, `s["B3"] = 22; s["B4"] = 6`],
  reference: [WITHOUT_WAGES, `s["B4"] = 6; w["Notes"]["B1"] = "=Data!B3"`],
  sheet: [`del w["Notes"]; s["B2"] = 11`, `w["Notes"]["A1"] = "Final"`],
  lookup: [`s.insert_cols(2); s["B1"] = "Code"`, `w["Notes"]["A1"] = '=VLOOKUP("Rent",Data!A:B,2,0)'`],
  alike: [`s["B2"] = 11; s.append(["Tax", 1])`, `s["B2"] = 11; s.append(["Tax", 1]); s["B3"] = 21`],
  edits: [
    `s.title = "Costs"; s.insert_rows(3); put(s, 3, ["Ads", 1]); s["B6"] = "=SUM(B2:B5)"; s["B5"] = 7; s["A2"].font = Font(b=True, name="Calibri", sz=11); chart(s, "B2:B5", "E2")`,
    `s["B3"] = 21; s["C5"] = "=B5*2"`,
  ],
};
const made = Object.fromEntries(
  Object.entries(pairs).map(([name, edits]) => [name, pairOf(folder, name, [BASE, ...edits])]),
);
const out = join(folder, "merged.xlsx");

async function contentsOf(files, options) {
  expect((await mergeFiles(files, out, { ...options, inPartsOnly: true })).reason).toBeUndefined();
  const [contents] = await runSnippets([
    { from: out, value: "[column(n, c) for n in w for c in 'ABC' if column(n, c)][1:]" },
  ]);
  return contents;
}

describe.skipIf(lacksPythonWriters())("a workbook's history", () => {
  beforeAll(() => runSnippets(Object.values(made).flatMap(({ jobs }) => jobs)));

  test.each([
    ["cell", "mine", [["Cost", 12, 21, 6, "=SUM(B2:B4)"], ["Draft"]]],
    ["cell", "base", [["Cost", 10, 21, 6, "=SUM(B2:B4)"], ["Draft"]]],
    ["row", "mine", [["Cost", 11, 22, 6, "=SUM(B2:B4)"], ["Draft"]]],
    ["row", "theirs", [["Cost", 11, 6, "=SUM(B2:B3)"], ["Draft"]]],
    ["reference", "mine", [["Cost", 10, 20, 6, "=SUM(B2:B4)"], ["Draft"], ["=Data!B3"]]],
    ["reference", "theirs", [["Cost", 10, 6, "=SUM(B2:B3)"], ["Draft"]]],
    ["lookup", "mine", [["Code"], ["Cost", 10, 20, 5, "=SUM(B2:B4)"], ['=VLOOKUP("Rent",Data!A:C,3,0)']]],
    ["sheet", "mine", [["Cost", 11, 20, 5, "=SUM(B2:B4)"], ["Final"]]],
    ["sheet", "theirs", [["Cost", 11, 20, 5, "=SUM(B2:B4)"]]],
  ])("at a clash over a %s, %s wins and the other edits stay", async (name, winner, expected) => {
    expect(await contentsOf(made[name].files, { winner })).toEqual(expected);
  });

  test("with `agree`, the same edit counts once", async () => {
    const expected = [["Cost", 11, 21, 5, "=SUM(B2:B4)", 1], ["Draft"]];
    expect(await contentsOf(made.alike.files, { agree: true })).toEqual(expected);
  });

  test("an undo takes one writer's edits out of a merge", async () => {
    const { files } = made.edits;
    const head = join(folder, "head.xlsx");
    await mergeFiles(files, head);
    const undone = await contentsOf({ base: files.theirs, theirs: head, mine: files.base }, { undo: true });
    expect(undone).toEqual([["Cost", 10, 21, 5, "=SUM(B2:B4)"], ["=B5*2"], ["Draft"]]);
    const value = "[s.title, s['A2'].font.b, len(s._charts)]";
    expect(await runSnippets([{ from: out, value }])).toEqual([["Data", false, 0]]);
  });

  test("a diff names edits by cell, and not the references that followed", async () => {
    const { base, theirs } = made.edits.files;
    expect(await officeEdits("xlsx", readFileSync(base), readFileSync(theirs))).toEqual([
      { where: "Data, name", before: "Data", after: "Costs" },
      { where: "Costs!A2, format", before: "no bold", after: "bold" },
      { where: "Costs!A3", before: null, after: "Ads" },
      { where: "Costs!B3", before: null, after: "1" },
      { where: "Costs!B5", before: "5", after: "7" },
      { where: "Costs, chart at E2", before: null, after: expect.stringContaining("='Costs'!$B$2:$B$5") },
    ]);
  });

  test("a cell's origin follows moved rows and a renamed sheet", () => {
    const [before, after] = ["base", "theirs"].map((side) =>
      readWorkbook(Package.open(readFileSync(made.edits.files[side]))),
    );
    const cells = filledCells(after).filter(({ columns }) => columns === 1);
    const found = originsOf(before, after, cells, fileBudget()).map((origin, at) => {
      const { cell: name, text: content } = describeCell(after, cells[at]);
      return { name, content, origin: origin && describeCell(before, origin).cell };
    });
    expect(found).toEqual([
      { name: "Costs!B1", content: "Cost", origin: "Data!B1" },
      { name: "Costs!B2", content: "10", origin: "Data!B2" },
      { name: "Costs!B3", content: "1", origin: undefined },
      { name: "Costs!B4", content: "20", origin: "Data!B3" },
      { name: "Costs!B5", content: "7", origin: undefined },
      { name: "Costs!B6", content: "=SUM(B2:B5)", origin: "Data!B5" },
    ]);
  });
});
