import utif from "utif2";
import { describe, expect, test } from "vitest";
import { lacks } from "../support/needs.ts";
import { makeDeck, makeWorkbook } from "../support/office.ts";
import { eventually, follow, see, urlOf } from "./files-support.ts";
import { expectPresentable, useWebApp } from "./support.ts";

describe.skipIf(lacks("chromium"))("viewers", () => {
  const app = useWebApp();

  test("Markdown shows footnotes, callouts, maths and diagrams, and none of them loads or links anything", async () => {
    const note = [
      "It costs $5 to $6, or $x^2$.[^a]",
      "> [!warning]- Mind *this*\n> Folded words",
      String.raw`$$\href{https://example.com}{y}$$`,
      "```mermaid\ngraph LR\n  A[Start] --> B[End]\n```",
      "```mermaid\nno diagram\n```",
      "[^a]: The source.",
    ];
    const project = await app.server.project({ "n.md": note.join("\n\n") });
    const page = await app.open(urlOf(project, "n.md"));
    await page.locator("math msup").waitFor();
    await see(page, "It costs $5 to $6");
    expect(await page.locator(".footnotes li").innerText()).toBe("The source.");
    await page.locator("summary", { hasText: "Mind this" }).click();
    await see(page, "Folded words");
    expect(await page.locator(".markdown [href*=example]").count()).toBe(0);
    await eventually(() => page.locator(".diagram").evaluate((image) => image.naturalWidth)).toBeGreaterThan(
      100,
    );
    await see(page, "no diagram");
  });

  test("a workbook shows formats and formulas, a TIFF its pages, and what is damaged says so", async () => {
    const sum = { t: "n", f: "A1*2", v: 0.25, z: "0.0%" };
    const red = Uint8Array.from({ length: 4 * 6 }, (_, index) => [255, 0, 0, 255][index % 4]);
    const project = await app.server.project({
      "model.xlsx": makeWorkbook({ Model: [[0.125, sum]], Notes: [["<b>plain</b>"]] }),
      "scan.tiff": Buffer.from(utif.encodeImage(red, 3, 2)),
      "bad.xlsx": Buffer.from("PK\x03\x04\0 no"),
      "bad.docx": Buffer.from("PK\x03\x04\0 no"),
    });
    const page = await app.open(urlOf(project, "model.xlsx"));
    await page.getByRole("gridcell", { name: "25.0%" }).click();
    expect(await page.locator("output").innerText()).toBe("=A1*2");
    await follow(page, "Notes");
    await page.getByRole("gridcell", { name: "<b>plain</b>" }).waitFor();
    await page.goto(urlOf(project, "scan.tiff"));
    const pixel = (canvas) => [...canvas.getContext("2d").getImageData(2, 1, 1, 1).data];
    expect(await page.locator(".paper canvas").evaluate(pixel)).toEqual([255, 0, 0, 255]);
    await page.goto(urlOf(project, "bad.xlsx"));
    await see(page, "This workbook is damaged");
    await page.goto(urlOf(project, "bad.docx"));
    await see(page, "This document cannot be shown here");
  });

  test("a change shows a table's cells in a grid, and slides side by side", async () => {
    const table = (status) => `Area,Owner,Status\nLeases,Ana,${status}\nTax,Bo,Open\n`;
    const project = await app.server.project({
      "status.csv": table("Open"),
      "pitch.pptx": makeDeck(["Welcome", "Sales grew by 4 per cent in the year"]),
    });
    const deck = makeDeck(["Welcome", "Sales grew by 7 per cent in the year"]);
    const files = [{ path: "status.csv", text: table("Done") }, await project.upload("pitch.pptx", deck)];
    await project.commit({ message: "Update", base: 1, files });
    const page = await app.open(`/p/${project.name}/changes/2`);
    expect(await page.locator(".diff-grid").innerText()).toMatch(/Status\s+Leases\s+Open Done/);
    await eventually(() => page.locator(".diff-slides .paper").allTextContents()).toEqual([
      expect.stringContaining("4"),
      expect.stringContaining("7"),
    ]);
    await expectPresentable(page);
  });
});
