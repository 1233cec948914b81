import utif from "utif2";
import { describe, expect, test } from "vitest";
import { lacks } from "../support/needs.ts";
import { makeDeck, makeWord, makeWorkbook } from "../support/office.ts";
import { eventually, follow, press, see, urlOf } from "./files-support.ts";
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

  test("a change shows a note as a page, cells in a grid, and words marked on slides and pages", async () => {
    const versionOf = (rate, status, day) => ({
      "status.csv": `Area,Owner,Status\nLeases,Ana,${status}\nTax,Bo,Open\n`,
      "note.md": `# Plan\n\nIt stays.\n\n- Grow by **${rate}** per cent ![](https://example.com/${rate}.png)\n`,
      "dates.xlsx": makeWorkbook({
        Due: [
          ["Task", "Day"],
          ["Sign", { t: "n", v: day, z: "yyyy-mm-dd" }],
        ],
      }),
      "memo.docx": makeWord(["Welcome", `Costs fell by ${rate} per cent in the year`]),
      "pitch.pptx": makeDeck(["Welcome", `Sales grew by ${rate} per cent in the year`]),
    });
    const project = await app.server.project(versionOf(4, "Open", 46388));
    const files = Object.entries(versionOf(7, "Done", 46389)).map(([path, text]) =>
      typeof text === "string" ? { path, text } : project.upload(path, text),
    );
    await project.commit({ message: "Update", base: 1, files: await Promise.all(files) });
    const page = await app.open(`/p/${project.name}/compare?from=1`);
    const diffOf = (path) => page.locator(".diff", { hasText: path });
    const gridOf = (path) => diffOf(path).locator("table").innerText();
    expect(await gridOf("status.csv")).toMatch(/Status\s+2\s+Leases\s+Ana\s+Open Done$/);
    expect(await gridOf("dates.xlsx")).toMatch(/Sign\s+2027-01-01 2027-01-02$/);

    const note = diffOf("note.md");
    await eventually(() => note.locator("li :is(del, ins) strong").allInnerTexts()).toEqual(["4", "7"]);
    expect(await note.innerText()).not.toContain("It stays.");
    await press(note, "Show the whole page");
    await note.getByText("It stays.").waitFor();
    await press(note, "Show the source");
    await note.getByText("- Grow by **").waitFor();

    const underMarks = (marks) =>
      marks.map((mark) => {
        mark.scrollIntoView({ block: "center" });
        const { x, y, height } = mark.getBoundingClientRect();
        const { offsetNode, offset } = document.caretPositionFromPoint(x + 1, y + height / 2);
        return offsetNode.textContent[offset];
      });
    await press(page, "Show on the pages");
    for (const path of ["memo.docx", "pitch.pptx"])
      await eventually(() => diffOf(path).locator(".marks span").evaluateAll(underMarks)).toEqual(["4", "7"]);
    await diffOf("memo.docx").getByText("Page 2, after").waitFor();
    await expectPresentable(page);
  });
});
