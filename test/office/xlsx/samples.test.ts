import { expect } from "vitest";
import { python } from "../support/programs.ts";
import { testSharedCases } from "../support/shared-cases.ts";

/** One case's facts have 30 empty rows before an appended one, which is where exceljs appends to LibreOffice's file. */
function withoutLongGaps({ rows, ...sheet }) {
  return { ...sheet, rows: JSON.parse(JSON.stringify(rows).replace(/(\[\],){30}/, "")) };
}

testSharedCases("xlsx", async (file, { sheets, definedNames }) => {
  const [found] = await python(new URL("facts.py", import.meta.url), [file]);
  expect(found).toEqual({ sheets: sheets.map(withoutLongGaps), definedNames, storedResults: {} });
});
