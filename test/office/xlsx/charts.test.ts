import { readFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { beforeAll, describe, expect, test } from "vitest";
import { mergeFile } from "../../../src/merge/merge-file.ts";
import { lacksOfficePrograms, libreOffice, scratchFolder } from "../support/programs.ts";
import { runSnippets } from "./support.ts";

const folder = scratchFolder();
const CHART = "xl/charts/chart1.xml";
const files = {};

function changed(bytes, part, from, to) {
  const parts = unzipSync(bytes);
  const xml = strFromU8(parts[part]);
  expect(xml).toMatch(from);
  return Buffer.from(zipSync({ ...parts, [part]: strToU8(xml.replace(from, to)) }));
}

const narrower = (bytes) => changed(bytes, CHART, 'gapWidth val="150"', 'gapWidth val="20"');
const rounded = (bytes) =>
  changed(bytes, CHART, /<c:roundedCorners val="0"\/>/, '<c:roundedCorners val="1"/>');
/** Excel is known by its build. */
const asExcel = (bytes) => changed(bytes, "xl/workbook.xml", "4505", "27425");

/** The merged chart, or else the place of the clash, both ways round. */
async function expectBothWays(base, first, second, expected) {
  for (const [theirs, mine] of [
    [first, second],
    [second, first],
  ]) {
    const { merged, clashes } = await mergeFile("book.xlsx", { base, theirs, mine });
    const charts = merged && unzipSync(merged, { filter: ({ name }) => /chart\d+\.xml$/.test(name) });
    const found = charts
      ? Object.values(charts).map((part) => strFromU8(part))
      : clashes.map(({ where }) => where);
    expect(found).toEqual([expect.stringContaining(expected)]);
  }
}

describe.skipIf(lacksOfficePrograms())("a fine change of a chart", () => {
  beforeAll(async () => {
    const file = (name) => join(folder, `${name}.xlsx`);
    const code = `s.write_column(0, 0, [1, 2, 3]); c = w.add_chart({"type": "column"})
c.add_series({"values": "=Data!$A$1:$A$3"}); s.insert_chart("D2", c)`;
    await runSnippets([{ create: true, code, to: file("made") }]);
    const [saved] = await libreOffice([file("made")], join(folder, "saved"));
    const [savedTwice] = await libreOffice([saved], join(folder, "twice"));
    const retitle = `s._charts[0].title = "Effort"`;
    await runSnippets([
      { from: file("made"), code: retitle, to: file("retitled") },
      { from: saved, code: retitle, to: file("savedRetitled") },
    ]);
    const paths = {
      made: file("made"),
      saved,
      savedTwice,
      retitled: file("retitled"),
      savedRetitled: file("savedRetitled"),
    };
    for (const [name, path] of Object.entries(paths)) files[name] = readFileSync(path);
  });

  test("is kept when the other program left the chart as it was", async () => {
    const base = asExcel(files.made);
    const edited = changed(base, "xl/worksheets/sheet1.xml", "<v>3</v>", "<v>4</v>");
    await expectBothWays(base, edited, rounded(files.saved), 'roundedCorners val="1"');
  });

  test("is kept when both programs saved a library's chart", async () => {
    const excel = changed(asExcel(files.made), CHART, "<c:chart>", '<c:style val="2"/><c:chart>');
    await expectBothWays(files.made, excel, narrower(files.saved), 'gapWidth val="20"');
  });

  test("clashes with another edit of that chart", async () => {
    await expectBothWays(files.made, files.retitled, narrower(files.saved), "Data, chart at D2");
    await expectBothWays(files.saved, files.savedRetitled, rounded(files.savedTwice), "Data, chart at D2");
    const base = asExcel(files.made);
    const excel = changed(base, CHART, "<c:chart>", '<c:style val="7"/><c:chart>');
    await expectBothWays(base, excel, narrower(files.saved), "Data, chart at D2");
  });

  test("is named in the clash", async () => {
    const sides = { base: files.made, theirs: files.retitled, mine: narrower(files.saved) };
    const [{ base, mine }] = (await mergeFile("book.xlsx", sides)).clashes;
    expect([base, mine]).toEqual([
      expect.stringContaining("gapWidth not set"),
      expect.stringContaining("gapWidth 20"),
    ]);
  });

  test("is not seen in a mere save", async () => {
    await expectBothWays(files.made, files.retitled, files.saved, "Effort");
    await expectBothWays(files.saved, files.savedRetitled, files.savedTwice, "Effort");
  });
});
