import { describe, expect, test } from "vitest";
import { makePdf } from "../support/documents.ts";
import { lacks } from "../support/needs.ts";
import { eventually, follow, press, see, urlOf } from "./files-support.ts";
import { expectPresentable, useWebApp } from "./support.ts";

const SVG =
  '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="top.ran=1"><script>top.ran=1</script></svg>';

describe.skipIf(lacks("chromium"))("looking at files", () => {
  const app = useWebApp();

  test("the tree pages through a wide folder, draws little of it, takes keys and stays current", async () => {
    const name = (index) => `wide/${String(index).padStart(4, "0")}.txt`;
    const project = await app.server.project(
      Object.fromEntries(Array.from({ length: 2500 }, (_, i) => [name(i), "x"])),
    );
    const page = await app.open(urlOf(project, name(2400)));
    const item = (name) => page.getByRole("treeitem", { name, exact: true });
    await item("2400.txt").waitFor();
    await eventually(async () => {
      await page.getByRole("tree").press("End");
      return item("2499.txt").count();
    }).toBe(1);
    expect(await page.getByRole("treeitem").count()).toBeLessThan(60);
    await project.commit({ message: "Swap", files: [{ path: "wide/2499b.txt", from: name(2499) }] });
    await item("2499b.txt").waitFor();
    expect(await item("2499.txt").count()).toBe(0);
    for (const key of ["End", "ArrowUp", "Enter"]) await page.keyboard.press(key);
    await page.getByRole("heading", { name: "2498.txt" }).waitFor();
    await expectPresentable(page);
  });

  test("odd names open, and stay text", async () => {
    const names = [
      '<img src=x onerror="ran=1">.txt',
      "100%25 #1?.txt",
      "-a [b], 日本語 🙂.txt",
      "e\u0301\\x.txt",
      "constructor",
    ];
    const project = await app.server.project(
      Object.fromEntries(names.map((name, i) => [`a&b/${name}`, `text ${i}`])),
    );
    const page = await app.open(urlOf(project, "a&b"));
    for (const [index, name] of names.entries()) {
      await page.getByRole("treeitem", { name, exact: true }).click();
      await see(page, `text ${index}`);
      expect(page.url()).toBe(app.server.url + urlOf(project, `a&b/${name}`));
    }
    expect(await page.evaluate("window.ran")).toBeUndefined();
  });

  test("Markdown runs nothing and fetches nothing from elsewhere, nor does an SVG", async () => {
    const hostile = [
      "---\ntitle: <b>Bold</b>\ntags: [a, b]\n---",
      "<script>ran=1</script><img src=x onerror=ran=1>",
      "[a](javascript:ran=1) [b](data:text/html,x) [c](JaVa&#83;cript:ran=1) [d](https://example.invalid/)",
      "![far](https://example.invalid/x.png) ![also](//example.invalid/x.png) ![near](../i.svg) ![[i.svg]]",
      `${">".repeat(5000)} deep ${"*a ".repeat(5000)}${"b* ".repeat(5000)}`,
      `${"*a ".repeat(5000)}${"b* ".repeat(5000)}${"[[".repeat(5000)}`,
      "- [x] done\n\n| a |\n|--:|\n| 1 |",
    ];
    const project = await app.server.project({ "d/n.md": hostile.join("\n\n"), "i.svg": SVG });
    const page = await app.open(urlOf(project, "d/n.md"));
    await page.getByRole("heading", { name: "<b>Bold</b>" }).waitFor();
    await see(page, "<script>ran=1</script>");
    await eventually(() => page.$$eval(".markdown img", (all) => all.map((one) => one.naturalWidth))).toEqual(
      [9, 9],
    );
    const addresses = await page.$$eval(".markdown a", (all) => all.map((link) => link.protocol));
    expect(addresses).toEqual(["https:", "https:", "https:"]);
    const other = await page.context().newPage();
    await expect(other.goto(await page.getByAltText("near").getAttribute("src"))).rejects.toThrow();
    expect(await page.evaluate("window.ran")).toBeUndefined();
  });

  test.each(["files", "knowledge"])(
    "links, backlinks and citations lead on in a %s project",
    async (kind) => {
      const source = await app.server.project({ "facts [1].txt": "as it was" });
      await source.update("facts [1].txt", () => "as it is");
      const project = await app.server.admin.sdk.createProject(`wiki-${kind}`, { kind });
      const front = (title) => `---\ntitle: ${title}\ndescription: About it\n---\n`;
      const files = [
        {
          path: "home.md",
          text: `${front("home.md")}[[My_big_Deal#Late terms|the deal]] \`[[code]]\` [[Unwritten]]`,
        },
        {
          path: "deep/er/my_big_deal.md",
          text: `${front("Deal")}${"Text.\n\n".repeat(300)}## Late terms\n[cite: ${source.name}@1:facts [1].txt]`,
        },
      ];
      await project.commit({ message: "Write", files });
      const page = await app.open(urlOf(project, "home.md"));
      await page.locator("a.unwritten", { hasText: "Unwritten" }).waitFor();
      await see(page, "[[code]]");
      await expectPresentable(page);
      await follow(page, "the deal");
      await eventually(
        async () => (await page.getByRole("heading", { name: "Late terms" }).boundingBox()).y,
      ).toBeLessThan(720);
      await page.getByRole("navigation", { name: "Linked from" }).getByText("home.md").waitFor();
      await page.locator(".citation").click();
      await see(page, /^as it was$/);
    },
  );

  test("a table shows in any encoding, and long files are drawn only where one looks", async () => {
    const table = "Umsätze\r\n\r\nStadt;Größe\r\nKöln;1,5\r\nMünchen und die schöne Gegend drumherum;2\r\n";
    const project = await app.server.project({
      "latin.CSV": Buffer.from(table, "latin1"),
      "wide.csv": Buffer.from(`\ufeff${table}`, "utf16le"),
      "stray.csv": Buffer.concat([Buffer.from("Stadt;Größe\nA;"), Buffer.from([0x92])]),
      "long.csv": Array.from({ length: 50_000 }, (_, index) => `row ${index + 1},x`).join("\n"),
    });
    const page = await app.open(urlOf(project, "latin.CSV"));
    for (const name of ["latin.CSV", "wide.csv", "stray.csv"]) {
      await page.goto(urlOf(project, name));
      await eventually(() => page.locator("tr.header td").allTextContents()).toEqual(["Stadt", "Größe"]);
    }
    await expectPresentable(page);
    await page.goto(urlOf(project, "long.csv"));
    await see(page, "50,000 rows");
    expect(await page.getByRole("row").count()).toBeLessThan(60);
    await page.goto(urlOf(project, "long.csv", "?line=40000"));
    await eventually(() => page.locator(".cm-marked").textContent()).toBe("row 40000,x");
    await page.keyboard.press("Control+f");
    await page.keyboard.type("row 12345,");
    await page.keyboard.press("Enter");
    await page.locator(".cm-searchMatch", { hasText: "row 12345," }).waitFor();
  });

  test("a PDF opens at its page beside its text, and a damaged one says so", async () => {
    const project = await app.server.project({
      "r.pdf": makePdf(["Alpha", "Beta", "Gamma"]),
      "bad.pdf": "%PDF-1.4 no",
    });
    const page = await app.open(urlOf(project, "r.pdf", "?page=2"), {
      viewport: { width: 1440, height: 800 },
    });
    await page.locator(".pdf-text").getByText("Beta").waitFor();
    await see(page, "Read in full");
    await eventually(() => page.locator(".cm-marked").textContent()).toBe("[page 2]");
    await press(page, "Next page");
    await page.locator(".pdf-text").getByText("Gamma").waitFor();
    expect(page.url()).toMatch(/\?page=3$/);
    await expectPresentable(page);
    await page.setViewportSize({ width: 1100, height: 800 });
    await eventually(() => page.$eval(".pages", (sheet) => sheet.offsetWidth)).toBeGreaterThan(600);
    await follow(page, "Text for agents");
    await eventually(() => page.locator(".cm-marked:visible").textContent()).toBe("[page 3]");
    await page.setViewportSize({ width: 1440, height: 800 });
    await page.getByRole("treeitem", { name: "bad.pdf" }).click();
    await see(page, "cannot be shown here");
    await see(page, "Could not be read");
  });

  test("folders come first, and names that start with a dot last", async () => {
    const project = await app.server.project({
      ".obsidian/app.json": "{}",
      ".keep": "",
      "a.md": "",
      "z/b.md": "",
    });
    const page = await app.open(urlOf(project, ""));
    await eventually(() => page.getByRole("treeitem").allTextContents()).toEqual([
      "z",
      "a.md",
      ".obsidian",
      ".keep",
    ]);
  });

  test.each(["files", "knowledge"])(
    "Markdown links that Obsidian shortened open in a %s project",
    async (kind) => {
      const project = await app.server.admin.sdk.createProject(`vault-${kind}`, { kind });
      const note = (path, body) => ({
        path,
        text: `---\ntitle: ${path}\ndescription: About it\n---\n${body}`,
      });
      const files = [
        note(
          "daily/today.md",
          "[far](Q3,%20plan.md#Late%20terms) [near](twin.md) [up](../twin.md) ![pic](i.svg)",
        ),
        note("deals/Q3, plan.md", `${"Text.\n\n".repeat(100)}## Late terms`),
        note("daily/twin.md", ""),
        note("twin.md", ""),
        { path: "assets/i.svg", text: SVG },
      ];
      await project.commit({ message: "Write", files });
      const page = await app.open(urlOf(project, "daily/today.md"));
      await eventually(() => page.getByAltText("pic").evaluate((image) => image.naturalWidth)).toBe(9);
      expect(await page.$$eval(".markdown a", (all) => all.map((link) => link.pathname))).toEqual(
        ["deals/Q3, plan.md", "daily/twin.md", "twin.md"].map((path) => urlOf(project, path)),
      );
      await follow(page, "far");
      await eventually(
        async () => (await page.getByRole("heading", { name: "Late terms" }).boundingBox()).y,
      ).toBeLessThan(720);
      await page.getByRole("navigation", { name: "Linked from" }).getByText("daily/today.md").waitFor();
    },
  );

  test("a change that has not happened is not taken for a deletion", async () => {
    const project = await app.server.project({ "a.md": "" });
    const page = await app.open(urlOf(project, "a.md", "?at=99"));
    expect(await page.getByRole("alert").innerText()).toContain("99");
    expect(await page.getByRole("button", { name: "Restore" }).count()).toBe(0);
  });
});
