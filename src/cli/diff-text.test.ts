import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { diffPage } from "../merge/diff/diff.ts";
import { forTerminal } from "./diff-text.ts";

async function shown(path, before, after, hasColours = false) {
  const [old, fresh] = [before, after].map((oid) => ({ oid, mode: "100644" }));
  const page = await diffPage(
    [{ path, before: old, after: fresh }],
    { read: async (text) => Buffer.from(text) },
    {},
  );
  return forTerminal(page, hasColours).split("\n").slice(4, -1);
}

test("one changed word of a long paragraph takes one short line, with or without colour", async () => {
  const filler = "The tenant keeps the premises in good repair. ".repeat(20);
  const text = (month) => `${filler}Rent is due in ${month} each year. ${filler.trim()}\n`;
  const lines = await shown("a.md", text("May"), text("June"));
  expect(lines).toEqual([expect.stringMatching(/^~… \w.{40,60} \[-May-\]\{\+June\+\} each year.{30,50} …$/)]);
  const coloured = await shown("a.md", text("May"), text("June"), true);
  expect(coloured[0]).toContain("\x1b[32m{+June+}");
  expect(coloured.map(stripVTControlCharacters)).toEqual(lines);
});

test("a changed line is paired with its own new version, and rewrapped words are no change", async () => {
  const text = (term) => `The lease runs for ${term} years.\n\nEnd.\n`;
  expect(
    await shown("a.md", `Title\n\n${text("five")}`, `Title\n\nSomething new.\n\n${text("six")}`),
  ).toEqual([
    " Title",
    " ",
    "+Something new.",
    "+",
    "~The lease runs for [-five-]{+six+} years.",
    " ",
    " End.",
  ]);
  expect(
    await shown("a.py", "def f(a):\n    return a + 1\n", "def f(a, b):\n    c = a * b\n    return c + 1\n"),
  ).toEqual(["~def f(a{+, b+}):", "+    c = a * b", "~    return [-a-]{+c+} + 1"]);
  const rewrapped = await shown(
    "a.md",
    "The tenant pays the agreed rent monthly\nand keeps the premises tidy.\n",
    "The new tenant pays the agreed\nrent monthly and keeps the premises tidy.\n",
  );
  expect(rewrapped.join("\n").match(/(?<=\[-|\{\+)\w+/g)).toEqual(["new"]);
});

test("a table's edits are listed by cell, also in Markdown", async () => {
  const csv = await shown(
    "a.csv",
    "Item,Status\nLeases,open\nTax,done\n",
    "Item,Status\nLeases,late\nTax,done\n",
  );
  expect(csv).toEqual([
    " Item,Status",
    "~Leases,[-open-]{+late+}",
    " Tax,done",
    "Edits:",
    '  row "Leases", column Status: [-open-]{+late+}',
  ]);
  const note = (word) =>
    `It is ${word}.\n\n| Item | Status |\n|---|---|\n| Leases | ${word} |\n| Tax | done |\n`;
  expect((await shown("a.md", note("open"), note("late"))).slice(-2)).toEqual([
    "Edits:",
    expect.stringContaining("column Status"),
  ]);
});

test.each([
  ["a b\r\nc d\r\n", "a b\nc d\n", "\\ Line endings: CRLF to LF"],
  ["a b", "a b\n", "\\ No newline at end of file before"],
  ["one two three four\n", "one two\nthree four\n", "~one two[- -]{+↵+}"],
  ["x = 1\n", "x = 1 \n", "~x = 1{+ +}"],
  ["go(first)\n", "\ufeffgo(first)\n", "~{+\\u{feff}+}go(first)"],
  ["say this word\n", "say \x1b[2J word\n", "~say [-this-]{+\\u{1b}[2J+} word"],
  ["keep\nold\n", "keep\nsomething new\n", "+something new"],
])("%j to %j shows what differs", async (before, after, line) => {
  expect(await shown("a.py", before, after)).toContain(line);
});

test("thousands of edited rows are each marked", async () => {
  const rows = (word) =>
    Array.from({ length: 2000 }, (_, id) => `row ${id} is ${id % 2 ? word : `${word} not`}\n`).join("");
  const lines = await shown("a.dat", rows("on"), rows("off"));
  expect(lines.filter((line) => line.includes("[-on-]{+off+}"))).toHaveLength(2000);
});
