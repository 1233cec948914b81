import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { officeEdits } from "../../../src/merge/drivers/office/index.ts";
import { mergeFile } from "../../../src/merge/merge-file.ts";
import { lacksOfficePrograms, libreOffice, python, scratchFolder } from "../support/programs.ts";
import { script } from "./pairs.ts";

const folder = scratchFolder();

describe.skipIf(lacksOfficePrograms())("formats in a deck that LibreOffice saved", () => {
  let base: Buffer;
  let onlySaved: Buffer;
  let formats = [];
  const placesOf = async (before, after) =>
    (await officeEdits("pptx", before, after)).map(({ where }) => where);

  beforeAll(async () => {
    const made = await python(script("formats.py"), folder);
    const saved = await libreOffice(
      [made.base, ...made.formats.map(({ file }) => file)],
      join(folder, "saved"),
    );
    [base, onlySaved] = [made.base, saved[0]].map((path) => readFileSync(path));
    formats = made.formats.map(({ name, where, file, rivals }, at) => ({
      name,
      where,
      unsaved: readFileSync(file),
      saved: readFileSync(saved[at + 1]),
      rivals: rivals.map((path) => readFileSync(path)),
    }));
  }, 300_000);

  test("are edits where they changed, and only there", async () => {
    for (const { name, where, unsaved, saved } of formats) {
      expect.soft(await placesOf(base, saved), name).toEqual([where]);
      expect.soft(await placesOf(unsaved, saved), name).toEqual([]);
    }
  }, 120_000);

  test("clash with a deletion, and with another edit of their unit", async () => {
    for (const { name, where, saved, rivals } of formats)
      for (const [at, theirs] of rivals.entries()) {
        const { clashes } = await mergeFile("deck.pptx", { base, theirs, mine: saved });
        expect
          .soft(
            clashes?.map((clash) => clash.where),
            name,
          )
          .toEqual([at === 0 ? where.split(",")[0] : where]);
      }
  }, 120_000);

  test("take the other side's edit where they were only saved", async () => {
    for (const { name, where, unsaved } of formats) {
      const { merged, reason } = await mergeFile("deck.pptx", { base, theirs: unsaved, mine: onlySaved });
      expect.soft(merged ? await placesOf(base, merged) : reason, name).toEqual([where]);
    }
  }, 120_000);
});
