import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { beforeAll, describe, expect, test } from "vitest";
import { mergeFile } from "../../../src/merge/merge-file.ts";
import { brokenRules, lacksPythonWriters, scratchFolder } from "../support/programs.ts";
import { EXTRAS, REPORT } from "./report.ts";
import { readDocuments, writeDocuments } from "./writers.ts";

const BODY = "word/document.xml";
const THEME = "word/theme/theme1.xml";
const EQUATION =
  '<m:oMath xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"><m:r><m:t>x</m:t></m:r></m:oMath>';

const partOf = (bytes, name = BODY) => strFromU8(unzipSync(bytes)[name]);

/** The file with replacements, each as a part, what to find in it, and what to put there. */
function changed(bytes, ...replacements) {
  const parts = unzipSync(bytes);
  for (const [name, old, fresh] of replacements) {
    const xml = strFromU8(parts[name]);
    expect(xml).toMatch(old);
    parts[name] = strToU8(xml.replace(old, fresh));
  }
  return Buffer.from(zipSync(parts, { level: 1 }));
}

describe.skipIf(lacksPythonWriters())("the parts of a merged Word document", () => {
  const folder = scratchFolder();
  let base = Buffer.alloc(0);
  const [york, spring] = [
    [BODY, "Leeds", "York"],
    [BODY, "winter", "spring"],
  ];
  const byLibreOffice = ["docProps/app.xml", /<Application>[^<]*/, "<Application>LibreOffice/7.4"];
  const merge = (theirs, mine, options = {}, from = base) =>
    mergeFile(
      "file.docx",
      { base: from, theirs: changed(from, ...theirs), mine: changed(from, ...mine) },
      options,
    );
  const bothWays = (first, second, options = {}, from = base) =>
    Promise.all([merge(first, second, options, from), merge(second, first, options, from)]);

  beforeAll(async () => {
    base = readFileSync((await writeDocuments([{ name: "base", edits: [...REPORT, ...EXTRAS] }], folder))[0]);
  });

  test("what nobody edited keeps its bytes", async () => {
    const { merged } = await merge([york], [spring]);
    const [{ [BODY]: _, ...parts }, { [BODY]: __, ...before }] = [unzipSync(merged), unzipSync(base)];
    expect(parts).toEqual(before);
    const others = (bytes) =>
      partOf(bytes)
        .split("<w:p>")
        .slice(1)
        .filter((xml) => !/We plan|Two private/.test(xml));
    expect(others(merged)).toEqual(others(base));
  });

  test("an edit of a part that is not understood is kept, and two such edits clash by name", async () => {
    const [red, blue] = ["FF0000", "0000FF"].map((colour) => [THEME, "4F81BD", colour]);
    for (const { merged } of await bothWays([red, york], [spring])) {
      expect(partOf(merged, THEME)).toContain("FF0000");
      expect(partOf(merged)).toMatch(/York.*spring/s);
    }
    expect((await merge([red], [blue])).clashes).toMatchObject([{ where: "the theme" }]);
    const { merged } = await merge([red, york], [blue, spring], { winner: "mine", inPartsOnly: true });
    expect(partOf(merged, THEME)).not.toContain("FF0000");
    expect(partOf(merged)).toMatch(/York.*spring/s);
  });

  test("an equation that is gone after LibreOffice saved is a clash, and otherwise a deletion", async () => {
    const from = changed(base, [BODY, /in pounds\.<\/w:t><\/w:r>/, `$&${EQUATION}`]);
    const deletion = [BODY, EQUATION, ""];
    for (const { clashes } of await bothWays([deletion, byLibreOffice], [york], {}, from))
      expect(clashes).toMatchObject([{ where: "the equations" }]);
    for (const { merged } of await bothWays([deletion], [york], {}, from))
      expect(partOf(merged)).not.toContain("<m:oMath");
  });

  test("a language that was set in LibreOffice is carried over", async () => {
    for (const { merged } of await bothWays([[BODY, "fr-FR", "fr-CA"], byLibreOffice], [york]))
      expect(partOf(merged)).toMatch(/York.*fr-CA/s);
  });

  test("Track Changes, a content control and a table with merged cells are edited beside other edits", async () => {
    const tracking = ["word/settings.xml", "<w:defaultTabStop", "<w:trackRevisions/>$&"];
    const first = [tracking, [BODY, "Northern Trust", "Southern Trust"], [BODY, "Inner left", "Inner port"]];
    const second = [
      [BODY, "from eight", "from nine"],
      [BODY, "Inner right", "Inner starboard"],
      byLibreOffice,
    ];
    for (const [at, { merged }] of (await bothWays(first, second)).entries()) {
      expect(partOf(merged, "word/settings.xml")).toContain("<w:trackRevisions/>");
      expect(partOf(merged)).toMatch(
        /w:val="client".*Southern Trust.*from nine.*Inner port.*Inner starboard/s,
      );
      writeFileSync(join(folder, `${at}.docx`), merged);
    }
    expect(await brokenRules([0, 1].map((at) => join(folder, `${at}.docx`)))).toEqual([[], []]);
  });

  test("with `agree`, the same edit on both sides counts once", async () => {
    expect((await merge([york], [york, spring])).clashes).toHaveLength(1);
    const { merged } = await merge([york], [york, spring], { agree: true });
    expect(partOf(merged).match(/York|spring/g)).toEqual(["York", "spring"]);
  });

  test("an undo takes back one change, and keeps the later ones", async () => {
    const change = [
      ["replace", "Dr. Shah", "Shah", "Moreno"],
      ["footnote", "in Leeds.", "Near the station."],
      ["add_picture", "The board saw", 90, 30],
      ["add_row", "Salaries", ["Training", "9,000", "Personnel"]],
      ["delete", "Dental"],
      ["header", "Final version"],
    ];
    const later = [
      ["comment", "last winter", "winter", "Which year?"],
      ["set_cell", "Rent", 1, "66,000"],
      ["add_paragraph", "Physiotherapy", "Hearing tests take a month."],
    ];
    const from = join(folder, "base.docx");
    const jobs = [change, [...change, ...later], later].map((edits, at) => ({
      name: `undo-${at}`,
      from,
      edits,
    }));
    const [changedFile, latest, right] = await writeDocuments(jobs, folder);
    const versions = { base: readFileSync(changedFile), theirs: readFileSync(latest), mine: base };
    const undone = join(folder, "undone.docx");
    writeFileSync(undone, (await mergeFile("file.docx", versions, { undo: true })).merged);
    const [actual, expected] = await readDocuments([undone, right]);
    expect(actual).toEqual(expected);
    expect(await brokenRules([undone])).toEqual([[]]);
  });
});
