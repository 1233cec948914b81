import fc from "fast-check";
import markdownIt from "markdown-it";
import { expect, test } from "vitest";
import {
  readTable,
  withCell,
  withColumnAfter,
  withoutColumn,
  withoutRow,
  withRowAfter,
} from "./markdown-table.ts";

/** The cells that a reader of the page gets. */
function rendered(table) {
  const rows = [];
  for (const { type, content } of markdownIt().parse(table, {})) {
    if (type === "tr_open") rows.push([]);
    if (type === "inline") rows.at(-1).push(content);
  }
  return rows;
}

const STYLES = [
  "| a | b |\n|---|---|\n| c | d |",
  "a|b\n:-|-:\nc|d",
  "|a|b|\n|-|-|\n|c|d|",
  "| a | b\n| - | -\n| c",
];

test("after any edits the page shows the cells that were typed", () => {
  const value = fc.constantFrom("", "x", "a b", "1|2", "|", "end\\");
  const edit = fc.tuple(fc.nat(4), fc.nat(5), fc.nat(5), value);
  const property = fc.property(fc.constantFrom(...STYLES), fc.array(edit), (start, edits) => {
    let table = start;
    const expected = rendered(start);
    for (const [kind, down, right, value] of edits) {
      const [row, column] = [down % expected.length, right % expected[0].length];
      if (kind === 0) {
        table = withRowAfter(table, row);
        expected.splice(row + 1, 0, Array(expected[0].length).fill(""));
      } else if (kind === 1) {
        table = withColumnAfter(table, column);
        for (const cells of expected) cells.splice(column + 1, 0, "");
      } else if (kind === 2 && expected.length > 1) {
        table = withoutRow(table, row);
        expected.splice(row, 1);
      } else if (kind === 3 && expected[0].length > 1) {
        table = withoutColumn(table, column);
        for (const cells of expected) cells.splice(column, 1);
      } else {
        table = withCell(table, row, column, value);
        expected[row][column] = value;
      }
    }
    expect(readTable(table)).toEqual(expected);
    expect(rendered(table)).toEqual(expected);
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});

test("typing in a cell leaves the spacing of the others", () => {
  expect(withCell("a  |b\n:-|-:\nc  |d", 1, 1, "new ")).toBe("a  |b\n:-|-:\nc  |new");
});

test("typing in a cell keeps its other kinds of space, and never starts a list", () => {
  const table = "| a | b |\n|---|---|\n| \u00a01\u00a0000  € | 山田\u3000太郎 |";
  const [, [amount, name]] = readTable(table);
  expect(withCell(withCell(table, 1, 0, `${amount}!`), 1, 1, `${name}!`)).toBe(
    table.replace("€", "€!").replace("郎", "郎!"),
  );
  expect(withCell("a | b\n-|-\nx | y", 1, 0, "- 5")).toBe("a | b\n-|-\n| - 5 | y |");
});
