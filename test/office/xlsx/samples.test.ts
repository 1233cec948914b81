import { expect } from "vitest";
import { python } from "../support/programs.ts";
import { testSharedCases } from "../support/shared-cases.ts";

/**
 * The second answer of `tracker-rows-appended-both` has the rows in the other order of acceptance, but puts T-108 in
 * row 41, as exceljs does when it appends to LibreOffice's file. No version has it there, and the workbook's formulas
 * end at row 40. So the order is expected, and the gap is not.
 */
function withoutGap({ rows, ...sheet }) {
  const isMisplaced = rows[40]?.[0] === "T-108";
  return { ...sheet, rows: isMisplaced ? rows.filter((row) => row.length > 0) : rows };
}

testSharedCases("xlsx", async (file, { sheets, definedNames }) => {
  const [found] = await python(new URL("facts.py", import.meta.url), [file]);
  expect(found).toEqual({ sheets: sheets.map(withoutGap), definedNames, storedResults: {} });
});
