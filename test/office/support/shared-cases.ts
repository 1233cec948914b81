import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { mergeFile } from "../../../src/merge/merge-file.ts";
import { lacksSampleData, sampleData } from "../../support/needs.ts";
import { brokenRules, lacksOfficePrograms, libreOffice, scratchFolder } from "./programs.ts";

/**
 * Tests one format's cases in office-merges.jsonl, both ways round.
 * `expectFacts(file, facts)` throws unless the merged file holds a case's facts.
 */
export function testSharedCases(extension, expectFacts) {
  const isSkipped = lacksSampleData() || lacksOfficePrograms();
  const lines = isSkipped
    ? []
    : readFileSync(join(sampleData, "office-merges.jsonl"), "utf8").trim().split("\n");
  const cases = lines.map((line) => JSON.parse(line)).filter(({ ext }) => ext === extension);
  const folder = scratchFolder();
  const results = [];

  describe.skipIf(isSkipped)(`the sample merges of .${extension} files`, () => {
    for (const { name, facts, alsoRight, expect: expected } of cases) {
      test.each(["theirs", "mine"])(`${name}, %s first`, async (first) => {
        const inputs = ["base", first, first === "mine" ? "theirs" : "mine"].map((side) =>
          join(sampleData, "office-merges", name, `${side}.${extension}`),
        );
        const [base, theirs, mine] = inputs.map((input) => readFileSync(input));
        const outcome = await mergeFile(`file.${extension}`, { base, theirs, mine });
        if (expected === "conflict" || (expected !== "merge" && !outcome.merged)) {
          expect(outcome.merged).toBeUndefined();
          expect(outcome.clashes[0].where).not.toBe("the whole file");
          return;
        }
        expect(outcome.reason).toBeUndefined();
        const file = join(folder, `${name}-${first}.${extension}`);
        writeFileSync(file, outcome.merged);
        results.push(file);
        try {
          await expectFacts(file, facts);
        } catch (error) {
          if (!alsoRight) throw error;
          await expectFacts(file, alsoRight);
        }
        const [broken, ...before] = await brokenRules([file, ...inputs]);
        expect(broken.filter((rule) => !before.flat().includes(rule))).toEqual([]);
      });
    }

    test("every result opens in LibreOffice", async () => {
      expect(await libreOffice(results, join(folder, "opened"))).not.toEqual([]);
    });
  });
}
