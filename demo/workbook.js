// The demo's workbook, read and written whole, as an agent's script would.
import { readFileSync, writeFileSync } from "node:fs";
import { read, utils, write } from "@e965/xlsx";

const HEADER = ["Region", "Units", "Price", "Revenue"];

/** Each row is a region, its units and its price. */
export function readPlan(path) {
  const rows = utils.sheet_to_json(read(readFileSync(path)).Sheets.Plan, { header: 1 });
  return rows.slice(1, -1).map((row) => row.slice(0, 3));
}

export function writePlan(path, rows) {
  const formula = (f, v) => ({ t: "n", z: "#,##0", f, v });
  const total = rows.reduce((sum, [, units, price]) => sum + units * price, 0);
  const sheet = utils.aoa_to_sheet([
    HEADER,
    ...rows.map((row, index) => [...row, formula(`B${index + 2}*C${index + 2}`, row[1] * row[2])]),
    ["Total", null, null, formula(`SUM(D2:D${rows.length + 1})`, total)],
  ]);
  writeFileSync(path, write(utils.book_new(sheet, "Plan"), { type: "buffer" }));
}
