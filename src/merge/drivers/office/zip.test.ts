import { read, utils, write } from "@e965/xlsx";
import { expect, test } from "vitest";
import { readZip, writeZip } from "./zip.ts";

test("a workbook that SheetJS saved without compression can be read by it again", () => {
  const saved = write(utils.book_new(utils.aoa_to_sheet([["Rent", 900]]), "Plan"), { type: "buffer" });
  expect(readZip(saved).map(({ compression }) => compression)).toContain(0);
  expect(utils.sheet_to_csv(read(writeZip(readZip(saved))).Sheets.Plan)).toBe("Rent,900");
});
