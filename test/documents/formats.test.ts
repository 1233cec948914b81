// One document of each kind, saved by LibreOffice in every format, must read the same.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { lacksOfficePrograms, libreOffice, scratchFolder } from "../office/support/programs.ts";
import { parse } from "../support/parse.ts";

const folder = scratchFolder();

const MARKS = [
  "Deposit ~~500~~750",
  "Area 10³ on the 1st, CO2",
  "Dose ±5 µg",
  "Link: the tender <https://example.com/tender?a=1&b=2>",
];
const TABLE = "North | Rope | 40 | a\\|b\nNorth | Nails |  | 55\nSubtotal |  | 40 | 55";
const LINES = {
  fodt: [
    ...MARKS,
    TABLE,
    "Header: Harbour board",
    "See the tender today",
    "~~No pets~~",
    "Shown [hidden: drafting hint]",
    "Notice of 90 days",
    "Article IV. Rent\nIV.a) Monthly\nIV.b) Yearly",
    "Fee[^1] due\nFootnote 1: Without tax\nComment: Too high (Ada)\nArticle V. Term",
    "☒ Insured ☐ Bonded",
    "Berth West",
    "会場は横浜です\nRuby: 横浜 (よこはま)",
    "Before after\nFrame: In a box",
    "Crane | 7",
    "Footer: Confidential",
  ],
  fods: [
    ...MARKS,
    `Costs\n[hidden sheet]\n${TABLE}`,
    "~~99~~\nComment: Too high\n[hidden row] Withdrawn",
    "In a box",
    "☒ Insured",
    "Header: Harbour board",
    "42 (INV-0042) | 1200.5 (1,200.50 €) | [hidden: 1282.5 (1,282.50 €) (=SUM(A5:B5,Costs!C1))]",
  ],
  fodp: [
    ...MARKS,
    TABLE,
    "a) Monthly\nb) Yearly",
    "Master: Harbour board",
    "Notes: Smile",
    "[slide 2]\n[hidden slide]",
    "Crane | 7",
  ],
};
/** What LibreOffice does not save in a format. */
const UNSAVED = { rtf: /Insured|Crane/, ppt: /Deposit/ };

describe.skipIf(lacksOfficePrograms())("layout", () => {
  const FORMATS = {
    fodt: ["fodt", "odt", "docx", "doc", "rtf"],
    fods: ["fods", "ods", "xlsx", "xls"],
    fodp: ["fodp", "odp", "pptx", "ppt"],
  };
  for (const [flat, formats] of Object.entries(FORMATS)) {
    test.each(formats)("%s says what it shows, and damage to it ends in a status", async (format) => {
      const source = fileURLToPath(new URL(`fixtures/layout.${flat}`, import.meta.url));
      const [file] = format === flat ? [source] : await libreOffice([source], join(folder, format), format);
      const bytes = readFileSync(file);
      const { status, reason, text } = await parse(bytes, format);
      expect(status === "ready" || reason, reason).toBeOneOf([true, "Text in images awaits OCR."]);
      for (const lines of LINES[flat].filter((one) => !UNSAVED[format]?.test(one)))
        expect.soft(`\n${text}`).toContain(`\n${lines}\n`);

      const damaged = fc.asyncProperty(fc.nat(bytes.length - 1), fc.nat(255), async (start, byte) => {
        const parsed = await parse(
          Buffer.from(bytes).fill(byte, start, Math.min(start + 8, bytes.length)),
          format,
        );
        expect(parsed.status === "ready" || parsed.reason).toBeTruthy();
      });
      await fc.assert(damaged, { seed: 1, numRuns: 10 });
    });
  }
});
