import { readFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { beforeAll, describe, expect, test } from "vitest";
import { mergeFile } from "../../../src/merge/merge-file.ts";
import { lacksSampleData, sampleData } from "../../support/needs.ts";
import { lacksPythonWriters, scratchFolder } from "../support/programs.ts";
import { REPORT } from "./report.ts";
import { writeDocuments } from "./writers.ts";

const IS_LONG = process.env.CAIRN_TEST_PAIRS !== undefined;
const PARAGRAPHS_PER_PAGE = 8;
const WORDS = "budget lease audit permit tender survey invoice patent clinic harbour quota rebate".split(" ");

describe.skipIf(lacksPythonWriters())("large and bad Word documents", () => {
  const folder = scratchFolder();
  let [parts, report] = [{}, Buffer.alloc(0)];
  const zipped = (changed) => Buffer.from(zipSync({ ...parts, ...changed }, { level: 1 }));
  const withText = (change, part = "word/document.xml") =>
    zipped({ [part]: strToU8(change(strFromU8(parts[part]))) });
  const withBody = (body) =>
    withText((xml) => xml.replace(/<w:body>.*(?=<w:sectPr)/s, () => `<w:body>${body}`));
  const paragraph = (text, style = "Normal") =>
    `<w:p><w:pPr><w:pStyle w:val="${style}"/></w:pPr><w:r><w:t xml:space="preserve">${text}</w:t></w:r></w:p>`;
  const bodyIn = (bytes) => strFromU8(unzipSync(bytes)["word/document.xml"]);

  async function timedMerge(base, theirs, mine) {
    const before = process.cpuUsage();
    const outcome = await mergeFile("file.docx", { base, theirs, mine });
    const { user, system } = process.cpuUsage(before);
    return { ...outcome, seconds: (user + system) / 1e6 };
  }

  beforeAll(async () => {
    report = readFileSync((await writeDocuments([{ name: "report", edits: REPORT }], folder))[0]);
    parts = unzipSync(report);
  });

  /** About 500 words a page, with a heading on each and a table on every fifth. Each writer edits every page. */
  function book(pages, writers, hasHeadings) {
    const sentence = (id) =>
      `Clause ${id} says that ${Array.from({ length: 12 }, (_, at) => WORDS[(id * 7 + at * (id % 11)) % 12]).join(" ")}.`;
    const cell = (text) => `<w:tc>${paragraph(text)}</w:tc>`;
    const page = (_, number) => {
      const paragraphs = Array.from({ length: PARAGRAPHS_PER_PAGE }, (_, at) => {
        const sentences = [0, 1, 2, 3].map((one) => sentence((number * PARAGRAPHS_PER_PAGE + at) * 4 + one));
        for (const writer of at === 2 ? writers : [])
          sentences[writer] = sentences[writer].replace("says", `rules${writer}`);
        return paragraph(sentences.join(" "));
      });
      const value = (row, column) => (row === 3 && writers.includes(column) ? `new${column}` : row * column);
      const rows = [1, 2, 3, 4, 5, 6].map(
        (row) =>
          `<w:tr>${cell(`Line ${number}-${row}`)}${[1, 2].map((column) => cell(value(row, column))).join("")}</w:tr>`,
      );
      const table = number % 5 === 0 ? `<w:tbl><w:tblPr/><w:tblGrid/>${rows.join("")}</w:tbl>` : "";
      return paragraph(`Part ${number}`, hasHeadings ? "Heading1" : "Normal") + table + paragraphs.join("");
    };
    return withBody(Array.from({ length: pages }, page).join(""));
  }

  test.each(IS_LONG ? [true, false] : [false])(
    "500 pages merge in seconds, in about linear time (headings: %s)",
    async (hasHeadings) => {
      const seconds = [];
      for (const pages of IS_LONG ? [125, 500, 1000, 2000] : [125, 500]) {
        const outcome = await timedMerge(
          ...[[], [1], [2]].map((writers) => book(pages, writers, hasHeadings)),
        );
        expect(outcome.reason).toBeUndefined();
        const textOf = (bytes) => bodyIn(bytes).replaceAll(/<[^>]*>/g, "");
        expect(textOf(outcome.merged) === textOf(book(pages, [1, 2], hasHeadings))).toBe(true);
        seconds.push(outcome.seconds);
      }
      if (IS_LONG) console.warn(`CPU seconds for 125 to 2000 pages: ${seconds.join(", ")}`);
      expect(seconds[1]).toBeLessThan(10);
      expect(seconds[1] / seconds[0]).toBeLessThan(8);
    },
  );

  const edited = () => withText((xml) => xml.replace("Leeds", "York"));
  const BAD = {
    "cut short": [() => report.subarray(0, 5000), /your version is damaged/],
    "with malformed XML": [() => withText((xml) => xml.replace("</w:p>", "")), /your version is damaged/],
    "with malformed styles": [() => withText((xml) => xml.slice(0, -20), "word/styles.xml"), /is damaged/],
    "with entities": [
      () => withText((xml) => xml.replace("<w:document", '<!DOCTYPE a [<!ENTITY b "c">]>$&')),
      /document type/,
    ],
    "that is a workbook": [() => withText(() => "<workbook/>"), /is not a Word document/],
    "without a body": [() => withText((xml) => xml.replace(/<w:body>.*<\/w:body>/s, "")), /is damaged/],
    "that is a zip bomb": [() => zipped({ "word/filler.bin": new Uint8Array(40 * 2 ** 20) }), /zip bomb/],
    "with tables nested without end": [
      () => withBody("<w:tbl><w:tr><w:tc>".repeat(500) + "</w:tc></w:tr></w:tbl>".repeat(500)),
      /nested over/,
    ],
  };

  test.each(Object.entries(BAD))("a file %s is a quick, plain conflict", async (_, [make, reason]) => {
    const outcome = await timedMerge(report, edited(), make());
    expect(outcome.reason).toMatch(reason);
    expect(outcome.clashes).toMatchObject([{ where: "the whole file" }]);
    expect(outcome.seconds).toBeLessThan(2);
  });

  test.skipIf(lacksSampleData()).each([
    ["testWORD_protected_passtika.docx", /is encrypted/],
    ["testWORD_various.doc", /old binary format/],
  ])("%s is a conflict that says why", async (name, reason) => {
    const bad = readFileSync(join(sampleData, "documents", name));
    expect((await timedMerge(report, edited(), bad)).reason).toMatch(reason);
  });

  const run = (text, properties = "") =>
    `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
  const many = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join("");
  const bookmark = (at) => `<w:bookmarkStart w:id="${at}" w:name="b${at}"/><w:bookmarkEnd w:id="${at}"/>`;
  const ODD = {
    "one paragraph of 5,000 runs": () =>
      `<w:p>${many(5000, (at) => run(`Word ${at}. `, at % 2 ? "<w:b/>" : ""))}</w:p>`,
    "5,000 empty paragraphs": () => "<w:p/>".repeat(5000),
    "2,000 bookmarks between paragraphs": () => many(2000, (at) => paragraph(`Line ${at}`) + bookmark(at)),
    "500 page sections": () => many(500, (at) => `<w:p><w:pPr><w:sectPr/></w:pPr>${run(`Part ${at}`)}</w:p>`),
    "a table of 1,000 rows": () =>
      `<w:tbl>${many(1000, (at) => `<w:tr><w:tc>${paragraph(`Row ${at}`)}</w:tc></w:tr>`)}</w:tbl>`,
    "tables nested 60 deep": () =>
      "<w:tbl><w:tr><w:tc>".repeat(60) + "<w:p/></w:tc></w:tr></w:tbl>".repeat(60),
    "a cell that spans a billion columns": () =>
      '<w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val="1000000000"/></w:tcPr><w:p/></w:tc></w:tr></w:tbl>',
    "references to what is missing": () =>
      '<w:p><w:pPr><w:pStyle w:val="X"/><w:numPr><w:numId w:val="99"/></w:numPr></w:pPr><w:r><w:footnoteReference w:id="99"/></w:r></w:p>',
  };

  test.each(Object.entries(ODD))("edits around %s merge quickly", async (_, make) => {
    const version = (first, last) =>
      withBody(paragraph(`The ${first} start.`) + make() + paragraph(`The ${last} end.`));
    const outcome = await timedMerge(version("old", "old"), version("new", "old"), version("old", "new"));
    expect(outcome.reason).toBeUndefined();
    expect(bodyIn(outcome.merged)).toMatch(/The new start.*The new end/s);
    expect(outcome.seconds).toBeLessThan(10);
  });
});
