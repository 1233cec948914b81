import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { officeEdits } from "../../../src/merge/drivers/office/index.ts";
import { lacksOfficePrograms, scratchFolder } from "../support/programs.ts";
import { EXTRAS, REPORT } from "./report.ts";
import { LIKE_WORD, PYTHON, THEN_SAVED, writeDocuments } from "./writers.ts";

const EDITS = [
  ["replace", "Dr. Shah", "Shah", "Moreno"],
  ["add_paragraph", "We plan", "History", "Heading 2"],
  ["format", "Most patients", "patients", "italic"],
  ["delete", "Dental"],
  ["set_cell", "Rent", 1, "66,000"],
  ["add_row", "Salaries", ["Training", "9,000", "Personnel"]],
  ["track", "Hire six", "six", "eight"],
  ["centre", "Sign the lease"],
  ["header", "Final version"],
  ["style_size", "Heading 1", 22],
];

describe.skipIf(lacksOfficePrograms())("the edits of a Word document", () => {
  const folder = scratchFolder();
  const programs = [PYTHON, LIKE_WORD, THEN_SAVED];
  const files = {};
  const editsIn = (name, from = "base") =>
    officeEdits("docx", readFileSync(files[from]), readFileSync(files[name]));

  beforeAll(async () => {
    [files.base] = await writeDocuments([{ name: "base", edits: [...REPORT, ...EXTRAS] }], folder);
    const jobs = programs.flatMap((program, at) => [
      { name: `saved-${at}`, from: files.base, edits: [], program },
      { name: `edited-${at}`, from: files.base, edits: EDITS, program },
    ]);
    for (const [at, file] of (await writeDocuments(jobs, folder)).entries()) files[jobs[at].name] = file;
  });

  for (const [at, program] of programs.entries()) {
    test(`a mere save is none: ${program}`, async () => {
      expect(await editsIn(`saved-${at}`)).toEqual([]);
    });

    test(`are named by sentence, cell and setting: ${program}`, async () => {
      const edits = await editsIn(`edited-${at}`);
      expect(edits.map(({ where, before, after }) => `${where}: ${before} → ${after}`)).toEqual([
        'section "Summary", paragraph "We plan to open a clinic in Leeds. It w…", sentence 3: Dr. Shah will lead it. → Dr. Moreno will lead it.',
        'section "Summary", paragraph "History": null → History',
        'section "Demand", paragraph "Waiting times have doubled since 2022. …", sentence 2: Most patients travel over an hour. → Most patients travel over an hour.[italic: patients]',
        'section "Demand", paragraph "Dental visits are often cancelled.": Dental visits are often cancelled. → null',
        'section "Budget", table 1, row "Rent", column Cost: 60,000 → 66,000',
        'section "Budget", table 1, row "Training": null → Training | 9,000 | Personnel',
        'section "Next steps", paragraph "Sign the lease.", alignment: alignment not set → alignment center',
        'section "Next steps", paragraph "Hire eight nurses.": Hire six nurses. → Hire [deleted by Editor: six][inserted by Editor: eight] nurses.',
        "the header: Draft for the board → Final version",
        'style "heading 1", size: size 14 → size 22',
      ]);
    });
  }
});
