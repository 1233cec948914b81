import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { officeEdits } from "../../../src/merge/drivers/office/index.ts";
import { mergeFile } from "../../../src/merge/merge-file.ts";
import { runMacro } from "../support/macro.ts";
import { lacksOfficePrograms, scratchFolder } from "../support/programs.ts";
import { EXTRAS, REPORT } from "./report.ts";
import { ROUTINES, writeDocuments } from "./writers.ts";

const BASE = [
  ...REPORT,
  ["add_shape", "Two private", "Opens in June"],
  ["float_drawing", "Two private"],
  ["float_drawing", "Quotes are"],
  ["add_chart", "All sums", [4, 5, 6]],
  ...EXTRAS.slice(0, 5),
];
const WORDS = 'locate("Most patients", "patients")';
const PICTURE = "document.GraphicObjects.getByIndex(0)";
const SERIES = "first_chart().Diagram.getDataRowProperties(0)";
const RED = 0xc81e50;

/** What is formatted in LibreOffice: an object, a property of it, the new value, and how to tell it if it reads as another. */
const FORMATS = {
  kerning: [WORDS, "CharAutoKerning", "True"],
  "letter spacing": [WORDS, "CharKerning", 35],
  "widow control": [WORDS, "ParaWidows", 0],
  hyphenation: [WORDS, "ParaIsHyphenation", "True"],
  "a style's kerning": ['paragraph_style("Heading 2")', "CharAutoKerning", "True"],
  "a shape's transparency": ["text_box()", "FillTransparence", 40],
  "a shape's inner margin": ["text_box()", "TextLeftDistance", 1000],
  "a picture in grey": [PICTURE, "GraphicColorMode", 1],
  "the space around a picture": [PICTURE, "BottomMargin", 1000],
  "the side that text passes a picture on": [PICTURE, "Surround", 4],
  "a picture behind the text": [PICTURE, "Opaque", "False"],
  "the stacking of drawings": ["text_box()", "ZOrder", 2, `> ${PICTURE}.ZOrder`],
  "a series' colour": [SERIES, "FillColor", RED],
  "an axis's font": ["first_chart().Diagram.YAxis", "CharHeight", 7],
  "an entry of the contents": ["contents().Anchor.createEnumeration().nextElement()", "ParaLeftMargin", 1000],
};

describe.skipIf(lacksOfficePrograms())("fine formatting of a Word document in LibreOffice", () => {
  const folder = scratchFolder();
  const formats = Object.values(FORMATS);
  const fileOf = (name) => join(folder, `${name}.docx`);
  const read = (name) => readFileSync(fileOf(name));
  const results = [];

  beforeAll(async () => {
    const [from] = await writeDocuments([{ name: "base", edits: BASE }], folder);
    const jobs = [
      { name: "theirs", from, edits: [["replace", "Hire six", "six", "ten"]] },
      { name: "comment", from, edits: [["format", "Which figures", "meant", "colour"]] },
    ];
    const [, comment] = await writeDocuments(jobs, folder);
    // A macro cannot format a comment.
    const saves = [
      { from, statements: [], to: fileOf("saved") },
      { from: comment, statements: [], to: fileOf("saved-comment") },
    ];
    const changes = formats.map(([object, property, value], at) => ({
      from,
      statements: [`found = ${object}`, `found.${property} = ${value}`],
      to: fileOf(at),
    }));
    await runMacro(ROUTINES, [...saves, ...changes], folder);
    for (const at of formats.keys()) {
      const sides = { base: read("base"), theirs: read("theirs"), mine: read(at) };
      const { merged, reason } = await mergeFile("file.docx", sides);
      writeFileSync(fileOf(`merged-${at}`), merged ?? sides.base);
      results.push({ reason });
    }
    const questions = formats.map(([object, property, value, check = `= ${value}`], at) => ({
      from: fileOf(`merged-${at}`),
      statements: [
        `found = ${object}`,
        `Print #1, (found.${property} ${check}) & " " & locate("Hire ten", "ten").String`,
      ],
    }));
    for (const [at, line] of (await runMacro(ROUTINES, questions, folder)).entries()) results[at].line = line;
  }, 300_000);

  test("is unchanged by a mere save", async () => {
    expect(await officeEdits("docx", read("base"), read("saved"))).toEqual([]);
  });

  test("is an edit in a comment", async () => {
    const edits = await officeEdits("docx", read("base"), read("saved-comment"));
    expect(edits.map(({ where }) => where)).toEqual([expect.stringMatching(/"The board.*sentence 2/)]);
  });

  test.each(Object.keys(FORMATS).map((name, at) => [name, at]))("lands beside an edit: %s", (_, at) => {
    expect(results[at]).toEqual({ reason: undefined, line: "True ten" });
  });
});
