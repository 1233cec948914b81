import { join } from "node:path";
import { expect, test } from "vitest";
import { lacksSampleData, sampleData } from "../../support/needs.ts";
import { brokenRules, lacksOfficePrograms, libreOffice, python, scratchFolder } from "../support/programs.ts";
import { mergeFiles, swapped } from "./support.ts";

const COUNT = Number(process.env.CAIRN_TEST_PAIRS ?? 11);
const FIRST_SEED = Number(process.env.CAIRN_TEST_SEED ?? 0);
const SCRIPT = new URL("pairs.py", import.meta.url);
const folder = scratchFolder();

test.skipIf(lacksOfficePrograms())(
  "random edits in openpyxl and LibreOffice merge into the workbook that has both",
  { timeout: 120_000 + COUNT * 10_000 },
  async () => {
    const saved = lacksSampleData() ? [] : ["markitdown_test.xlsx", "test-columnar.xlsx"];
    const pairs = await python(SCRIPT, {
      folder,
      seeds: Array.from({ length: COUNT }, (_, at) => FIRST_SEED + at),
      savedByOffice: saved.map((name) => join(sampleData, "documents", name)),
    });
    const [results, needless] = [[], []];
    for (const { seed, files, edits, merged } of pairs) {
      for (const [way, sides] of [files, swapped(files)].entries()) {
        const file = join(folder, `${seed}-merged-${way}.xlsx`);
        const { reason } = await mergeFiles(sides, file);
        const label = `seed ${seed}, way ${way}: ${edits.join("\n")}`;
        if (!merged) expect.soft(reason, label).toBeDefined();
        else if (reason) needless.push(`seed ${seed}: ${reason}`);
        else results.push({ file, label, expected: merged[way] });
      }
    }
    const files = results.map(({ file }) => file);
    const [found, broken] = await Promise.all([
      python(SCRIPT, { read: files }),
      brokenRules(files),
      libreOffice(files, join(folder, "opened")),
    ]);
    for (const [at, { label, expected }] of results.entries()) {
      expect.soft(found[at], label).toEqual(expected);
      expect.soft(broken[at], label).toEqual([]);
    }
    if (process.env.CAIRN_TEST_PAIRS) console.warn(`${results.length} merged, and needlessly not:`, needless);
    expect(needless.length, needless.join("\n")).toBeLessThanOrEqual(results.length / 50);
  },
);
