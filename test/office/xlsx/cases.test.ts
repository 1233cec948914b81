import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { brokenRules, lacksOfficePrograms, scratchFolder } from "../support/programs.ts";
import * as small from "./cases.ts";
import * as models from "./models.ts";
import { mergeFiles, pairOf, runSnippets, swapped } from "./support.ts";

const MERGES = { ...small.MERGES, ...models.MERGES };
const CLASHES = { ...small.CLASHES, ...models.CLASHES };
const folder = scratchFolder();
const cases = Object.entries({ ...MERGES, ...CLASHES }).map(([name, snippets], at) => ({
  name,
  snippets,
  ...pairOf(folder, at, snippets),
}));
const results = new Map();

describe.skipIf(lacksOfficePrograms())("two edits of a workbook, both ways round", () => {
  beforeAll(async () => {
    await runSnippets(cases.flatMap(({ jobs }) => jobs));
    const merged = [];
    for (const { name, files, snippets } of cases) {
      const ways = [];
      for (const sides of [files, swapped(files)]) {
        const file = join(folder, `merged-${results.size}-${ways.length}.xlsx`);
        const way = { file, value: snippets[3], outcome: await mergeFiles(sides, file) };
        if (way.outcome.merged && name in MERGES) merged.push(way);
        ways.push(way);
      }
      results.set(name, ways);
    }
    const values = await runSnippets(merged.map(({ file, value }) => ({ from: file, value })));
    const broken = await brokenRules(merged.map(({ file }) => file));
    for (const [at, way] of merged.entries()) Object.assign(way, { found: values[at], broken: broken[at] });
  });

  test.each(Object.keys(MERGES))("merge: %s", (name) => {
    for (const { outcome, found, broken } of results.get(name)) {
      expect(outcome.reason).toBeUndefined();
      expect(found).toEqual(MERGES[name][4]);
      expect(broken).toEqual([]);
    }
  });

  test("a save in LibreOffice can be undone after its chart was edited", async () => {
    const { files } = cases.find(({ name }) => name === "a year changed by hand, and the chart retitled");
    const [head, undone] = ["head.xlsx", "undone.xlsx"].map((name) => join(folder, name));
    await mergeFiles(files, head);
    const outcome = await mergeFiles({ base: files.theirs, theirs: head, mine: files.base }, undone, {
      undo: true,
    });
    expect(outcome.reason).toBeUndefined();
    const value = "[s['E3'].value, s._charts[0].title.tx.rich.p[0].r[0].t]";
    expect(await runSnippets([{ from: undone, value }])).toEqual([[2027, "Sales"]]);
  });

  test.each(Object.keys(CLASHES))("clash: %s", async (name) => {
    const where = CLASHES[name][3];
    for (const { outcome } of results.get(name))
      expect(outcome.clashes?.[0].where).toEqual(
        typeof where === "string" ? where : expect.stringMatching(where),
      );
    const { files } = cases.find((found) => found.name === name);
    for (const winner of ["theirs", "mine", "base"]) {
      const won = await mergeFiles(files, join(folder, "won.xlsx"), { winner, inPartsOnly: true });
      expect(won.reason ?? "cannot be settled apart").toMatch("cannot be settled apart");
    }
  });
});
