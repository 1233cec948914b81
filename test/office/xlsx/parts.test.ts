import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { beforeAll, describe, expect, test } from "vitest";
import { officeEdits } from "../../../src/merge/drivers/office/index.ts";
import { mergeFile } from "../../../src/merge/merge-file.ts";
import { brokenRules, lacksOfficePrograms, libreOffice, scratchFolder } from "../support/programs.ts";
import { mergeFiles, runSnippets, swapped } from "./support.ts";

// What openpyxl cannot write is made with XlsxWriter, or put into the XML as Excel writes it.

const folder = scratchFolder();
const file = (name) => join(folder, `${name}.xlsx`);
const SHEET = "xl/worksheets/sheet1.xml";
const TABLE = `s.write_row(0, 0, ["Item", "Count", "Twice"])
for r, item in enumerate(["Nut", "Bolt", "Axle"], 1): s.write_row(r, 0, [item, r]); s.write_formula(r, 2, f"=B{r + 1}*2", None, 777)`;
const SPARKLINE = `s.add_sparkline("E3", {"range": "Data!B2:B4"})`;
const RICH = `${TABLE}; b = w.add_format({"bold": True, "border": 1})
${SPARKLINE}; s.insert_textbox("G3", "Read me"); s.write_rich_string("A9", "a ", b, "b", " c"); s.merge_range("A11:B12", "Note", b)
s.freeze_panes(1, 0); s.write_comment("A2", "Small"); s.set_h_pagebreaks([3]); s.write_url("A7", "internal:Data!A4")
c = w.add_chart({"type": "line"}); c.add_series({"name": "=Data!$B$1", "values": "=Data!$B$2:$B$4"}); s.insert_chart("G12", c)`.replace(
  "; b = ",
  "\nb = ",
);
const withMacros = (version) => `${TABLE}\nw.add_vba_project(io.BytesIO(b"macros ${version}"), True)`;
const INSERT = `s.insert_rows(2); put(s, 2, ["Pin", 9])\nfor r in range(2, 6): s[f"C{r}"] = f"=B{r}*2"`;

function partsOf(name) {
  return Object.fromEntries(
    Object.entries(unzipSync(readFileSync(file(name)))).map(([part, bytes]) => [part, strFromU8(bytes)]),
  );
}

/** A copy of a file with changed parts. */
function changed(name, changes) {
  const parts = partsOf(name);
  for (const [part, change] of Object.entries(changes)) parts[part] = change(parts[part]);
  return Buffer.from(
    zipSync(Object.fromEntries(Object.entries(parts).map(([part, text]) => [part, strToU8(text)]))),
  );
}

/** The parts of the merge, both ways round. */
async function merges(base, theirs, mine) {
  const files = { base: file(base), theirs: file(theirs), mine: file(mine) };
  for (const [way, sides] of [files, swapped(files)].entries())
    expect((await mergeFiles(sides, file(way))).reason).toBeUndefined();
  expect(await brokenRules([file(0), file(1)])).toEqual([[], []]);
  return [partsOf(0), partsOf(1)];
}

describe.skipIf(lacksOfficePrograms())("the parts of a workbook", () => {
  beforeAll(() => {
    const created = {
      plain: TABLE,
      rich: RICH,
      richEdited: `${RICH}\ns.write("B4", 30)`,
      sparkline: `${TABLE}\n${SPARKLINE}`,
      spill: `${TABLE}\ns.write_dynamic_array_formula("E2:E4", "=_xlfn._xlws.SORT(B2:B4)")`,
      macros1: withMacros(1),
      macros2: withMacros(2),
      macros3: withMacros(3),
    };
    return runSnippets([
      ...Object.entries(created).map(([name, code]) => ({ create: true, code, to: file(name) })),
      ...["plain", "rich", "macros1"].map((name) => ({
        from: file(name),
        code: INSERT,
        to: file(`${name}Longer`),
      })),
    ]);
  });

  test("what openpyxl drops survives, and follows its rows", async () => {
    for (const parts of await merges("rich", "richEdited", "richLonger")) {
      expect(parts[SHEET]).toContain("<xm:f>Data!B3:B5</xm:f><xm:sqref>E4</xm:sqref>");
      expect(parts[SHEET]).toContain('<c r="B5"><v>30</v></c>');
      expect(parts["xl/drawings/drawing1.xml"]).toContain("Read me");
      expect(parts["xl/sharedStrings.xml"]).toContain("<b/>");
    }
  });

  test("no stored result is left, in a cell or a chart", async () => {
    expect(partsOf("rich")[SHEET]).toContain("777");
    expect(partsOf("rich")["xl/charts/chart1.xml"]).toContain("numCache");
    for (const parts of await merges("rich", "richEdited", "richLonger")) {
      expect(Object.values(parts).join()).not.toMatch(/>777<|(num|str)Cache/);
      expect(parts["xl/workbook.xml"]).toContain('fullCalcOnLoad="1"');
    }
  });

  test("a save in LibreOffice is no edit", async () => {
    const [saved] = await libreOffice([file("rich")], join(folder, "saved"));
    const edits = await officeEdits("xlsx", readFileSync(file("rich")), readFileSync(saved));
    // It writes sparklines in its own way, which the driver does not look into.
    expect(edits.map(({ where }) => where)).toEqual(["Data, sparklines"]);
  });

  test("changed macros survive a writer that drops them, and clash with other changed macros", async () => {
    for (const parts of await merges("macros1", "macros2", "macros1Longer")) {
      expect(parts["xl/vbaProject.bin"]).toBe("macros 2");
      expect(parts["xl/sharedStrings.xml"]).toContain("Pin");
    }
    const both = await mergeFiles(
      { base: file("macros1"), theirs: file("macros2"), mine: file("macros3") },
      file(0),
    );
    expect(both.reason).toBe("Both changed macros.");
  });

  test("two edits that each need their own package are a conflict that names them", async () => {
    const { clashes } = await mergeFiles(
      { base: file("plain"), theirs: file("sparkline"), mine: file("macros1") },
      file(0),
    );
    expect(clashes.map(({ where }) => where).sort()).toEqual(["Data, sparklines", "macros"]);
  });

  test("a formula that spills keeps its metadata", async () => {
    for (const parts of await merges("plain", "spill", "plainLonger")) {
      expect(parts[SHEET]).toContain(
        '<c r="E3" cm="1"><f t="array" ref="E3:E5">_xlfn._xlws.SORT(B3:B5)</f></c>',
      );
      expect(parts["xl/metadata.xml"]).toContain("XLDAPR");
    }
  });

  test("a pivot table follows its source, and is marked to refresh", async () => {
    const code = `from openpyxl.pivot.cache import CacheDefinition, CacheField, CacheSource, SharedItems, WorksheetSource
from openpyxl.pivot.table import DataField, Location, PivotField, TableDefinition
pivot = TableDefinition(name="Counts", cacheId=1, dataCaption="Values", location=Location("E3:E4", 1, 1, 0), pivotFields=[PivotField(), PivotField(dataField=True)], dataFields=[DataField(fld=1)])
pivot.cache = CacheDefinition(cacheSource=CacheSource("worksheet", worksheetSource=WorksheetSource(ref="A1:B4", sheet="Data")), cacheFields=[CacheField(name=n, sharedItems=SharedItems()) for n in ("Item", "Count")])
s.add_pivot(pivot)`;
    await runSnippets([{ from: file("plain"), code, to: file("pivot") }]);
    await merges("plain", "pivot", "plainLonger");
    const value =
      "[[p.location.ref, p.cache.cacheSource.worksheetSource.ref, p.cache.refreshOnLoad] for p in s._pivots]";
    const expected = [["E4:E5", "A1:B5", true]];
    expect(await runSnippets([0, 1].map((way) => ({ from: file(way), value })))).toEqual([
      expected,
      expected,
    ]);
  });

  test("shared formulas and a validation in an extension follow their rows", async () => {
    const validation = `<extLst><ext uri="{CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF}" xmlns:x14="http://schemas.microsoft.com/office/spreadsheetml/2009/9/main"><x14:dataValidations count="1" xmlns:xm="http://schemas.microsoft.com/office/excel/2006/main"><x14:dataValidation type="list"><x14:formula1><xm:f>Data!$A$2:$A$4</xm:f></x14:formula1><xm:sqref>F4</xm:sqref></x14:dataValidation></x14:dataValidations></ext></extLst></worksheet>`;
    const asExcel = (xml) =>
      xml
        .replace("<f>B2*2</f>", '<f t="shared" ref="C2:C4" si="0">B2*3</f>')
        .replace(/<f>B[34]\*2<\/f>/g, '<f t="shared" si="0"/>')
        .replace("</worksheet>", validation);
    const build = (xml) => xml.replace("4505", "27425");
    writeFileSync(file("shared"), changed("plain", { [SHEET]: asExcel, "xl/workbook.xml": build }));
    await merges("plain", "shared", "plainLonger");
    const value = "[column(s, 'C'), [[str(v.sqref), v.formula1] for v in s.data_validations.dataValidation]]";
    expect(await runSnippets([{ from: file(0), value }])).toEqual([
      [["Twice", "=B2*2", "=B3*3", "=B4*3", "=B5*3"], [["F5", "Data!$A$3:$A$5"]]],
    ]);
  });

  test.each([
    ["is cut short", (xml) => xml.slice(0, xml.indexOf('<c r="B3"')), "is damaged"],
    ["has rows out of order", (xml) => xml.replace('<row r="3"', '<row r="1"'), "rows are out of order"],
    [
      "has a row past the last",
      (xml) => xml.replace('<row r="4"', '<row r="99999999999"'),
      "rows are out of order",
    ],
    ["refers to a missing text", (xml) => xml.replace("<v>0</v>", "<v>999</v>"), "text that is missing"],
    ["has a stray tag", (xml) => xml.replace("</row>", "<x></row>"), "is malformed"],
    [
      "has an endless tag",
      (xml) => xml.replace('<c r="B3"', `<c${' a="b"'.repeat(2_000_000)} `.concat("<")),
      "is damaged",
    ],
    ["has an endless formula", (xml) => xml.replace("B2*2", "[[a".repeat(300_000)), "is damaged"],
    [
      "has a document type",
      (xml) => xml.replace("<worksheet", '<!DOCTYPE a [<!ENTITY b "c">]><worksheet'),
      "document type",
    ],
    [
      "repeats its columns",
      (xml) =>
        xml.replace("<sheetData>", `<cols>${'<col min="1" max="16384"/>'.repeat(200_000)}</cols><sheetData>`),
      "is damaged",
    ],
  ])("a sheet that %s is a quick conflict", async (_, change, reason) => {
    const [base, theirs] = ["plain", "plainLonger"].map((name) => readFileSync(file(name)));
    const mine = changed("plain", { [SHEET]: change });
    const start = process.cpuUsage();
    const outcome = await mergeFile("book.xlsx", { base, theirs, mine });
    expect(process.cpuUsage(start).user).toBeLessThan(3_000_000);
    expect(outcome.reason).toContain(reason);
  });
});
