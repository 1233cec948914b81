import { join } from "node:path";
import { expect, test } from "vitest";
import { lacksPythonWriters, scratchFolder } from "../support/programs.ts";
import { mergeFiles, runSnippets } from "./support.ts";

const folder = scratchFolder();
const WRITERS = Array.from({ length: 16 }, (_, writer) => writer);
const ARRIVAL = WRITERS.map((turn) => (turn * 7 + 3) % 16);
const HEADER = `put(s, 1, ["Company", "Year", "Sales", "Per day"])`;
const rowsOf = (writer) => [2024, 2025].map((year) => [`Firm ${writer}`, year, 100 * writer + (year % 10)]);
const withFormula = (rows) => rows.map((row, at) => [...row, `=C${at + 2}/365`]);
const TOTAL = ["Total", null, "=SUM(C2:C33)", null];
const LAST = `put(s, 34, ["Total", None, "=SUM(C2:C33)"])`;
const ownRows = (writer) => `put(s, ${2 + 2 * writer}, *${JSON.stringify(rowsOf(writer))})`;

test.skipIf(lacksPythonWriters()).each([
  {
    name: "empty rows",
    base: `${HEADER}; ${LAST}`,
    edit: ownRows,
    expected: [...WRITERS.flatMap(rowsOf).map((row) => [...row, null]), TOTAL],
  },
  {
    name: "rows with formulas",
    base: `${HEADER}; ${LAST}; put(s, 2, *[[None, None, None, f"=C{r}/365"] for r in range(2, 34)])`,
    edit: ownRows,
    expected: [...withFormula(WRITERS.flatMap(rowsOf)), TOTAL],
  },
  {
    name: "rows with labels",
    base: `${HEADER}; put(s, 2, *${JSON.stringify(WRITERS.flatMap(rowsOf).map((row) => row.slice(0, 2)))})`,
    edit: ownRows,
    expected: WRITERS.flatMap(rowsOf).map((row) => [...row, null]),
  },
  {
    name: "appended rows",
    base: HEADER,
    edit: (writer) => `put(s, 2, *${JSON.stringify(withFormula(rowsOf(writer)))})`,
    expected: withFormula(ARRIVAL.flatMap(rowsOf)),
  },
])(
  "sixteen writers fill their own $name from one base, and all land",
  async ({ name, base, edit, expected }) => {
    const file = (label) => join(folder, `${name}-${label}.xlsx`);
    const edits = WRITERS.map((writer) => ({ code: edit(writer), from: file("base"), to: file(writer) }));
    await runSnippets([{ code: base, to: file("base") }, ...edits]);
    let head = file("base");
    for (const writer of ARRIVAL) {
      const outcome = await mergeFiles(
        { base: file("base"), theirs: head, mine: file(writer) },
        file("head"),
      );
      expect(outcome.reason).toBeUndefined();
      head = file("head");
    }
    expect(await runSnippets([{ from: head, value: "rows(s)[1:]" }])).toEqual([expected]);
  },
);
