import { readFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { beforeAll, describe, expect, test } from "vitest";
import { readWorkbook } from "../../web/files/sheets/reader/read-workbook.ts";
import { lacksPythonWriters, python, scratchFolder } from "../office/support/programs.ts";
import { lacks } from "../support/needs.ts";
import { eventually, follow, press, see, urlOf } from "./files-support.ts";
import { expectAccessible, useWebApp } from "./support.ts";

const folder = scratchFolder();
const bytesOf = (writer) => readFileSync(join(folder, `${writer}.xlsx`));

const sheetsOf = async (bytes, maxRows = 1000) =>
  (
    await readWorkbook(
      { bytes, maxRows },
      () => import("../../src/documents/parse/office/sheets/calculator.ts"),
    )
  ).sheets;

function withPart(bytes, name, edit) {
  const parts = unzipSync(bytes);
  return zipSync({ ...parts, [name]: strToU8(edit(strFromU8(parts[name]))) });
}

describe.skipIf(lacksPythonWriters() || lacks("chromium"))("formatted workbooks", () => {
  const app = useWebApp();
  beforeAll(() => python(new URL("write_budget.py", import.meta.url), folder));

  const prefixed = (xml) => xml.replace(/<(\/?)(?=\w+[\s/>])/g, "<$1x:").replace("xmlns=", "xmlns:x=");
  test.each([
    ["XlsxWriter", () => bytesOf("xlsxwriter")],
    ["openpyxl", () => bytesOf("openpyxl")],
    [
      "a program that prefixes its XML",
      () => withPart(bytesOf("openpyxl"), "xl/worksheets/sheet1.xml", prefixed),
    ],
  ])("the formats that %s writes are read", async (_, bytes) => {
    const [{ rows, format }, workings] = await sheetsOf(bytes());
    expect(format.looks[0][0]).toMatchObject({ isBold: true, color: "#FFFFFF", align: "center" });
    expect(format.looks[0][0].fill).toMatch(/^#37609[12]$/);
    expect(format.looks[1][1].isItalic).toBe(true);
    expect(format.looks[1][1].borders.map((side) => side?.width)).toEqual([
      undefined,
      undefined,
      2,
      undefined,
    ]);
    expect([rows[2][1], format.looks[2][1].color]).toEqual(["150", "#D00000"]);
    expect([rows[99][1], format.looks[99][1].color]).toEqual(["9,550", "#000080"]);
    expect(format.merges).toEqual([{ from: { row: 0, column: 0 }, to: { row: 0, column: 1 } }]);
    expect(format.frozen).toEqual({ row: 2, column: 0 });
    expect(format.columns[0].size).toBeCloseTo(30.7, 1);
    expect([format.rows[5].isHidden, workings.isHidden]).toEqual([true, true]);
  });

  test.each(["xlsxwriter", "openpyxl"])(
    "a formula that %s stored no result for is calculated, or else shown as written",
    async (writer) => {
      const formulasOf = async (maxRows) => (await sheetsOf(bytesOf(writer), maxRows))[1].rows[0];
      expect(await formulasOf(1000)).toEqual(["460,600", "=NOW()"]);
      expect(await formulasOf(50)).toEqual(["=SUM(Budget!B3:B100)", "=NOW()"]);
    },
  );

  test("a workbook with an empty theme still opens", async () => {
    const bytes = withPart(bytesOf("xlsxwriter"), "xl/theme/theme1.xml", () => "<theme/>");
    expect((await sheetsOf(bytes))[0].rows[0][0]).toBe("The budget");
  });

  test("a colour that is more than a colour is dropped", async () => {
    const bytes = withPart(bytesOf("xlsxwriter"), "xl/styles.xml", (xml) =>
      xml.replace("FF376092", "url(a)"),
    );
    expect((await sheetsOf(bytes))[0].format.looks[0][0].fill).toBeUndefined();
  });

  test("a sheet shows its formats and drawings, keeps its frozen rows in view, and says what it leaves out", async () => {
    const project = await app.server.project({ "budget.xlsx": bytesOf("xlsxwriter") });
    const page = await app.open(urlOf(project, "budget.xlsx"));
    const cell = (name) => page.getByRole("gridcell", { name, exact: true });
    const paint = (td) => [td.colSpan, getComputedStyle(td).backgroundColor];
    expect(await cell("The budget").evaluate(paint)).toEqual([2, "rgb(55, 96, 146)"]);
    await see(page, "Not shown: colours from conditional formats");

    const shareOf = (canvas, color) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return new Uint32Array(data.buffer).filter((pixel) => pixel === color).length / (data.length / 4);
    };
    const drawing = (name) => page.getByRole("img", { name }).locator("canvas");
    expect(await drawing("Picture").evaluate(shareOf, 0xff00c800)).toBeGreaterThan(0.95);
    expect(await drawing("Chart: Sums").evaluate(shareOf, 0xff0000c8)).toBeGreaterThan(0.05);
    await expectAccessible(page);

    await cell("Line 5").click();
    await page.keyboard.press("ArrowDown");
    expect(await page.locator("output").innerText()).toBe("Line 7");
    expect(await cell("Line 6").count()).toBe(0);
    await press(page, "Show hidden: 1 row");
    await cell("Line 6").click();

    const header = await cell("Item").boundingBox();
    await page.keyboard.press("End");
    await eventually(() => cell("Line 3").count()).toBe(0);
    expect(await cell("Item").boundingBox()).toEqual(header);
    const [last, sheet] = [await cell("Line 100").boundingBox(), await page.locator(".sheet").boundingBox()];
    expect(last.y + last.height).toBeLessThanOrEqual(sheet.y + sheet.height + 1);

    await follow(page, "Workings (hidden)");
    await cell("460,600").waitFor();
  });
});
