import { readFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { calculateInTime } from "../../src/documents/parse/office/sheets/calculator.ts";
import { sheetjs } from "../../src/documents/parse/office/sheets/sheetjs.ts";
import { readDocument } from "../../src/documents/parse/read-document.ts";
import { FUNCTIONS } from "../../src/formulas/supported.ts";
import { lacksOfficePrograms, libreOffice, python, scratchFolder } from "./support/programs.ts";

const folder = scratchFolder();
let written = 0;

async function write(book) {
  const file = join(folder, `${written++}.xlsx`);
  await python(new URL("write_formulas.py", import.meta.url), [{ ...book, file }]);
  return file;
}

const read = (bytes) => readDocument("zip", bytes, { ocr: false, deadline: Infinity });
const rowsOf = async (bytes) => (await read(bytes)).parts[0].split("\n").slice(1);
const parse = async (book) => rowsOf(readFileSync(await write(book)));

function patched(file, ...edits) {
  const parts = unzipSync(readFileSync(file));
  for (const [part, from, to] of edits) {
    const xml = strFromU8(parts[part]);
    expect(xml).toMatch(from);
    parts[part] = strToU8(xml.replace(from, to));
  }
  return Buffer.from(zipSync(parts));
}

const DATA = [
  ["North", 10, 2.675, [2024, 1, 31], -1000, 1],
  ["south", 20.5, -2.5, [2024, 2, 29], 300, 5],
  ["North", -3, 0.1, [2024, 12, 31], 400, 10],
  ["East wing", null, 1.005, [2025, 6, 1], 500, 50],
  [" a  b ", "7", 0, [2026, 3, 15], 200, 100],
];
const FORMULAS = `B1+B2*C2-C3/4^2; -B1^2; 2^3^2; 50%*B1; B4+1; B4; B5+1; A1+1; B1/C5; A1&" "&B2;
  "x"&B4; A1="NORTH"; A1<A2; B5=7; B4=0; B4=""; 0.1+0.2=0.3; A1>B1; D2-D1; (B1>1)+1; +B1;
  IF(B1>5,"big","small"); IF(B4,1); IF(B1,,2); IFS(B1<0,1,B1>0,2); IFERROR(1/0,"none"); IFNA(NA(),3); NOT(B1>1); TRUE(); FALSE();
  CHOOSE(2,"a","b"); SWITCH(A1,"North",1,2); ISBLANK(B4); ISNUMBER(B5); ISTEXT(B5); ISERROR(1/0); ISNA(NA()); AND(B1>1,B2>1); OR(B1<1,B3<1);
  ABS(B3); SIGN(B3); INT(C2); INT(0.3/0.1); TRUNC(C1,1); MOD(B3,2); MOD(5.5,2); POWER(B1,0.5); SQRT(B1); EXP(1); LN(B1); LOG(8,2); LOG10(1000); PI();
  ROUND(C1,2); ROUND(C2,0); ROUND(C4,2); ROUND(1234.5,-2); ROUND(1.15*100,0); ROUNDUP(C2,0); ROUNDUP(0.1+0.2,1); ROUNDUP(1.1,2); ROUNDDOWN(C1,2); ROUNDDOWN(4.35,2);
  CONCATENATE(A1,B2); CONCAT(A1:A3); LEFT(A1,2); RIGHT(A1); MID(A4,3,4); LEN(A5); UPPER(A2); LOWER(A1); TRIM(A5); SUBSTITUTE(A4,"g","G"); FIND("w",A4); REPT("ab",2); EXACT(A1,A3);
  TRUNC(C2); TRUNC(4.35,2); INT(123456789012.5); ROUND(123456789012.345,2); ROUND(ROUND(C1,2)*3,1); ROUND(B4,1); ROUND(A1,1); round(C1,1)&"ROUND(";
  DATE(2024,14,31); YEAR(D1); MONTH(D2); DAY(D3); WEEKDAY(D1); WEEKDAY(D1,2); EDATE(D1,1); EOMONTH(D2,12); DAYS(D3,D1);
  PMT(0.05/12,360,-2E5); PMT(0,10,100); IPMT(0.01,3,36,8000); PPMT(0.01,3,36,8000); PV(0.08,20,500); FV(0.06,10,-200,-500,1); NPER(0.01,-100,1000); RATE(48,-200,8000); SLN(3E4,7500,10);
  NPV(0.1,E2:E5); IRR(E1:E5); XNPV(0.09,E1:E5,D1:D5);
  SUM(B1:B5); SUM(B:B,1); SUM(1:1); SUM(B5); PRODUCT(B1:B5); AVERAGE(B1:B5); AVERAGE(A1:A5); MEDIAN(F1:F4); MIN(B1:B5); MAX(A1:A5); MAX(0,B3); COUNT(A1:B5); COUNTA(A1:B5);
  STDEV(F1:F5); STDEV.S(F1:F5); STDEV.P(F1:F5); LARGE(F1:F5,2); SMALL(F1:F5,2);
  SUMPRODUCT(E1:E5,F1:F5); SUMPRODUCT((A1:A5="north")*E1:E5); SUMPRODUCT(--(E1:E5>300),F1:F5); SUMPRODUCT((E1:E5>0)*(F1:F5<50)); SUMPRODUCT(B1:B4,F1:F4); SUMPRODUCT(E1:E5/(1+C3)^F1:F5);
  INDEX(A1:F5,2,2); INDEX(F1:F5,3); INDEX(A1:F1,2); SUM(INDEX(E1:F5,0,2)); INDEX(E1:E5,MATCH("SOUTH",A1:A5,0)); MATCH(7,F1:F5); MATCH("z",A1:A5,0); MATCH("East*",A1:A5,0);
  VLOOKUP("south",A1:F5,2,FALSE); VLOOKUP("East wing",A:F,2,0); VLOOKUP(12,F1:F5,1); VLOOKUP("none",A1:F5,2,FALSE); HLOOKUP(10,B1:C3,2,FALSE);
  SUMIF(A1:A5,"north",B1:B5); SUMIF(E1:E5,">300"); SUMIF(A:A,"*th",E:E); SUMIF(A1:A5,"<>North",E1:E5); AVERAGEIF(E1:E5,">0"); COUNTIF(A1:A5,A1); COUNTIF(B1:B5,"<>"); COUNTIF(B1:B4,""); COUNTIF(B1:B4,"<15");
  COUNTIFS(A1:A5,"North",B1:B5,">0"); SUMIFS(E1:E5,D1:D5,">="&D2,D1:D5,"<"&DATE(2025,1,1)); AVERAGEIFS(E1:E5,A1:A5,"North"); MAXIFS(E1:E5,A1:A5,"North"); MINIFS(E1:E5,A1:A5,"North")`
  .split(/;\s+/)
  .map((formula) => formula.replace(/\b(IFS|IFNA|SWITCH|CONCAT|DAYS|STDEV\.[SP]|M..IFS)\(/g, "_xlfn.$&"));

describe.skipIf(lacksOfficePrograms())("formulas in a workbook's text", () => {
  test("every supported function gives what LibreOffice gives", async () => {
    const rows = [...DATA, ...FORMULAS.map((formula) => [...Array(7).fill(null), `=${formula}`])];
    const file = await write({ sheets: { Data: rows } });
    const [saved] = await libreOffice([file], join(folder, "saved"));
    const open = (path) => sheetjs.read(readFileSync(path), { dense: true, sheetStubs: true });
    const [book, expected] = [open(file), open(saved)];
    const results = calculateInTime(book);
    const shown = (cell) => cell && `${cell.t} ${cell.t === "n" ? Number(cell.v.toPrecision(8)) : cell.v}`;
    const all = (from, valueAt) =>
      FORMULAS.map(
        (formula, at) => `${formula} ${shown(valueAt(from.Sheets.Data["!data"][DATA.length + at][7]))}`,
      );
    expect(all(book, (cell) => results.get(cell))).toEqual(all(expected, (cell) => cell));
    const tested = new Set(FORMULAS.join(" ").match(/[A-Z][A-Z\d.]*(?=\()/g));
    expect([...FUNCTIONS.keys()].filter((name) => !tested.has(name))).toEqual(["XLOOKUP"]);
  });

  test("XLOOKUP, which older LibreOffice lacks, finds an exact match or gives its default", async () => {
    const lookUp = (key) => `=_xlfn.XLOOKUP("${key}",A2:A3,B2:B3,"none")`;
    const [row] = await parse({
      sheets: {
        Model: [
          [lookUp("B"), lookUp("c")],
          ["a", 1],
          ["b", 2],
        ],
      },
    });
    expect(row).toBe('2 (=XLOOKUP("B",A2:A3,B2:B3,"none")) | none (=XLOOKUP("c",A2:A3,B2:B3,"none"))');
  });

  test.each(["openpyxl", "XlsxWriter"])("%s's totals are calculated, across sheets", async (writer) => {
    const sheets = {
      Model: [["Total", "=SUM('Q1 data'!A1:B1)", '=IF(B1>4,"high","low")']],
      "Q1 data": [[2, 3]],
    };
    expect(await parse({ writer, sheets })).toEqual([
      `Total | 5 (=SUM('Q1 data'!A1:B1)) | high (=IF(B1>4,"high","low"))`,
    ]);
  });

  test("names are followed, and a result is written in its cell's format", async () => {
    const sheets = { Model: [[0.25, "=1-Tax", "=DATE(2024,2,29)", '="Tax"&Tax']] };
    expect(
      await parse({ sheets, names: { Tax: "Model!$A$1" }, formats: { B1: "0%", C1: "d/m/yy" } }),
    ).toEqual(['0.25 | 0.75 (75%) (=1-Tax) | 2024-02-29 (=DATE(2024,2,29)) | Tax0.25 (="Tax"&Tax)']);
  });

  test.each([
    "TODAY()",
    '"x"&1/3',
    "SUMPRODUCT(-A2:A3)",
    "Sales[Amount]",
    "A2:A3*2",
    "VLOOKUP(A2:A3,A2:B3,2)",
    "[1]Other!A1",
    "Gone!A1",
    "Unknown",
    "B1",
  ])("%s is not calculated, nor is what uses it", async (formula) => {
    const [row] = await parse({ sheets: { Model: [[`=${formula}`, "=IFERROR(A1,0)", "=1+1"], [1], [2]] } });
    expect(row).toBe(`=${formula} (not calculated) | =IFERROR(A1,0) (not calculated) | 2 (=1+1)`);
  });

  test("a stale value is shown as such, and puts the other stored values in doubt", async () => {
    const file = await write({ sheets: { Model: [[21, "=A1*2", "=ROW()+A1"]] } });
    const [saved] = await libreOffice([file], join(folder, "saved"));
    expect(await rowsOf(readFileSync(saved))).toEqual(["21 | 42 (=A1*2) | 22 (=ROW()+A1)"]);
    expect(await rowsOf(patched(saved, ["xl/worksheets/sheet1.xml", "<v>21</v>", "<v>50</v>"]))).toEqual([
      "50 | 100 (=A1*2; stored: 42) | =ROW()+A1 (not calculated; stored: 22)",
    ]);
  });

  test("a shared formula keeps its texts and sheet names", async () => {
    const file = await write({ sheets: { Model: [["=1"], ["=2"]], Q1: [["a"], ["b"]] } });
    const part = "xl/worksheets/sheet1.xml";
    const first = `<f t="shared" ref="A1:A2" si="0">"Q1"&amp;'Q1'!A1</f>`;
    expect(
      await rowsOf(patched(file, [part, "<f>1</f>", first], [part, "<f>2</f>", '<f t="shared" si="0"/>'])),
    ).toEqual([`Q1a (="Q1"&'Q1'!A1)`, `Q1b (="Q1"&'Q1'!A2)`]);
  });

  test("a long chain of formulas that each need the next is calculated", async () => {
    const chain = Array.from({ length: 5000 }, (_, at) => [`=A${at + 2}+1`]);
    expect((await parse({ sheets: { Model: [...chain, [0]] } }))[0]).toBe("5000 (=A2+1)");
  });

  test("formulas that read too many cells are left, and the reason is given", async () => {
    const file = await write({ sheets: { Model: [["=SUM(B1:ZZ1000000)"]] } });
    expect(await read(readFileSync(file))).toMatchObject({
      parts: ["Model\n=SUM(B1:ZZ1000000) (not calculated)"],
      gaps: [expect.stringContaining("too many")],
    });
  });
});
