import fc from "fast-check";
import { expect, test } from "vitest";
import { setCells } from "../../editor/table-edits.ts";
import { editCsv, readCsv } from "./csv.ts";
import { cellName, headerRowOf, parseCellName } from "./sheet.ts";

const clean = 'Name,Sum\n"Lee, Ann",1\nBo,2\n';
const joined = (rows) => rows.map((row) => row.join("|"));

test.each([
  ["commas", clean, 0],
  ["semicolons", "Name;Sum\r\nLee, Ann;1\r\nBo;2\r\n", 0],
  ["tabs", "Name\tSum\nLee, Ann\t1\nBo\t2", 0],
  ["old Mac endings", clean.replaceAll("\n", "\r"), 0],
  ["empty rows", `\n,\n${clean}`, 2],
  ["a title", `Q3 figures\n\n${clean}`, 2],
  ["a padded title", `Q3 figures,\n${clean}`, 1],
  ["a declared separator", "sep=:\nName:Sum\nLee, Ann:1\nBo:2\n", 0],
])("a table with %s reads like a clean one, and each row keeps its number", (_, text, header) => {
  const sheet = readCsv(text, ",");
  expect(headerRowOf(sheet)).toBe(header);
  expect(joined(sheet.rows.slice(header))).toEqual(["Name|Sum", "Lee, Ann|1", "Bo|2"]);
});

test("a stray quote swallows no rows, and leaves sound quotes alone", () => {
  const { rows } = readCsv('a,b\n"1,2\n3,4\n"Lee, Ann","two\nlines"\n5" pipe,6\n', ",");
  expect(joined(rows)).toEqual(["a|b", '"1|2', "3|4", "Lee, Ann|two\nlines", '5" pipe|6']);
});

test("any value can be put in any cell, and no other cell changes", () => {
  const value = fc.string({ unit: fc.constantFrom(...'a,"\n é') });
  const edit = fc.record({ row: fc.nat(3), column: fc.nat(2), value });
  fc.assert(
    fc.property(fc.array(edit), (edits) => {
      const expected = Array.from({ length: 4 }, () => ["x", "y", "z"]);
      let text = `sep=,\n${'x,"y",z\n'.repeat(4)}`;
      for (const { value, ...cell } of edits) {
        text = editCsv(text, ",", setCells(cell, [[value]]));
        expected[cell.row][cell.column] = value;
      }
      expect(readCsv(text, ",").rows).toEqual(expected);
    }),
    { seed: 1 },
  );
});

test.each(["A1", "Z9", "Model!AA10", "'Q3 ''plan''!'!ZZ7"])("the name %s survives being read", (name) => {
  const cell = parseCellName(name);
  expect(cellName(cell, cell.sheet)).toBe(name);
});
