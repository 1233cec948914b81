import { describe, expect, test } from "vitest";
import { lacks } from "../support/needs.ts";
import { textOf } from "../support/server.ts";
import { eventually, pathsOf, press, see, urlOf } from "./files-support.ts";
import { button, expectPresentable, useWebApp } from "./support.ts";

/** Pastes `{ type: text }`, or a picture's bytes. */
const paste = (page, content) =>
  page.locator(":is(.cm-content, [role=grid]):focus").evaluate((editor, content) => {
    const clipboardData = new DataTransfer();
    if (Array.isArray(content))
      clipboardData.items.add(new File([Uint8Array.from(content)], "image.png", { type: "image/png" }));
    else for (const [type, text] of Object.entries(content)) clipboardData.setData(type, text);
    editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, content);

describe.skipIf(lacks("chromium"))("writing without knowing Markdown", () => {
  const app = useWebApp();

  test("what is typed, formatted and pasted is what the page shows", async () => {
    const project = await app.server.project({ "a (1)/other.md": "x\n" });
    const page = await app.open(urlOf(project, "a (1)/my note.md", "?view=edit"));
    await press(page, "Heading");
    await page.keyboard.type("Plan\nFirst line\nsecond");
    await page.keyboard.press("Shift+Home");
    await page.keyboard.press("Control+b");
    await page.keyboard.press("End");
    await page.keyboard.type("\n- one\n- two\nthree\n\nAfter");
    expect(await page.locator(".cm-line").first().innerText()).toBe("Plan");
    await paste(page, { "text/html": "<table><tr><td>A|B<td>C<tr><td>1<td>2</table>", "text/plain": "A" });
    await paste(page, [...(await page.screenshot({ clip: { x: 0, y: 0, width: 12, height: 10 } }))]);
    await eventually(() => page.locator(".cm-picture").evaluate((image) => image.naturalWidth)).toBe(12);
    await press(page, "Preview");
    const shown = page.locator(".markdown");
    expect(await shown.locator("h2 + p").innerText()).toBe("First line\nsecond");
    expect(await shown.locator("strong, li, ul + p, th").allInnerTexts()).toEqual(
      "second,one,two,three,After,A|B,C".split(","),
    );
    await eventually(() => shown.locator("img").evaluate((image) => image.naturalWidth)).toBe(12);
    await press(page, "Done");
    await eventually(() => textOf(project, "a (1)/my note.md").catch(String)).toContain(
      "## Plan\nFirst line\n**second**\n- one\n- two\n- three\n\nAfter\n",
    );
  });

  test("a note's lists and tables are edited as they look, and no other byte changes", async () => {
    const note = (tick, rest) =>
      `# Plan\r\n\r\n* [${tick}] Call\r\n\r\n> Soon\r\n\r\nWho|Sum\r\n:--|--:\r\n${rest}`;
    const project = await app.server.project({ "n.md": note(" ", "Bo |1\r\n") });
    const page = await app.open(urlOf(project, "n.md", "?view=edit"));
    await page.getByRole("checkbox").click();
    expect(await page.locator(".cm-line").allTextContents()).toEqual([
      "Plan",
      "",
      "Call",
      "",
      "Soon",
      "",
      "",
    ]);
    await page.keyboard.press("Control+End");
    for (const key of ["ArrowUp", "Tab", "End"]) await page.keyboard.press(key);
    await page.keyboard.type(" a|b\nCy");
    expect(await button(page, "Bold").isDisabled()).toBe(true);
    await expectPresentable(page);
    for (const key of ["Escape", "Backspace", "Escape"]) await page.keyboard.press(key);
    await page.keyboard.type("After\n\n- one\n");
    await page.keyboard.press("Tab");
    await page.keyboard.type("inner\n");
    await page.keyboard.press("Shift+Tab");
    for (const words of ["two ", "bold "]) {
      await page.keyboard.type(words);
      await page.keyboard.press("Control+b");
    }
    await page.keyboard.type("end");
    await press(page, "Done");
    await eventually(() => textOf(project, "n.md")).toBe(
      note("x", "Bo |1 a\\|b\r\n| Cy |  |\r\n\r\nAfter\r\n\r\n- one\r\n  - inner\r\n- two **bold** end"),
    );
  });

  test("what is pasted from a page, from Word or from Google Docs keeps its formatting", async () => {
    const project = await app.server.project({ "other.md": "x\n" });
    const page = await app.open(urlOf(project, "n.md", "?view=edit"));
    const copied = {
      '<h2>Terms</h2><p>See <a href="https://example.com/">this</a>, 2*3<img src="https://example.com/a.png"></p><ol><li>a<ul><li>b</ul></ol>':
        "## Terms\n\nSee [this](https://example.com/), 2\\*3\n\n1. a\n   - b\n\n",
      "<style>p{}</style><p style='mso-list:l0 level1'><span style='mso-list:Ignore'>·</span>Word</p><p>End":
        "- Word\n\nEnd\n\n",
      "<table><tr><td rowspan=2>A<td>B<br>b<tr><td>C</table>": "| A | B b |\n| --- | --- |\n|  | C |\n\n",
      '<b style="font-weight:normal"><span style="font-weight:700">Bold </span><span style="font-weight:400">Docs</span></b>':
        "**Bold** Docs",
      '<div style="white-space: pre;"><b>**as written**</b></div>': " **as written**",
    };
    for (const html of Object.keys(copied))
      await paste(page, { "text/html": html, "text/plain": " **as written**" });
    await press(page, "Done");
    await eventually(() => textOf(project, "n.md").catch(String)).toBe(Object.values(copied).join(""));
  });

  test("a table that Excel saved keeps its encoding, until a character needs Unicode", async () => {
    const latin = (name) => Buffer.from(`Name;Sum\r\n${name};1,5\r\nZoë;2\r\n`, "latin1");
    const wide = (name) => Buffer.from(`\ufeffName\tSum\r\n${name}\t1\r\n`, "utf16le");
    const project = await app.server.project({ "latin.csv": latin("René"), "wide.csv": wide("René") });
    const bytesOf = async (path) => Buffer.from((await project.read(path)).bytes);
    const page = await app.open(urlOf(project, "wide.csv"));
    async function replace(old, value) {
      await page.getByRole("link", { name: "Edit", exact: true }).click();
      await page.locator("[aria-readonly=false]").getByRole("gridcell", { name: old }).dblclick();
      await page.getByLabel("Cell A2").fill(value);
      await press(page, "Done");
    }
    await replace("René", "Łukasz");
    await eventually(() => bytesOf("wide.csv")).toEqual(wide("Łukasz"));
    await page.getByRole("treeitem", { name: "latin.csv" }).click();
    await replace("René", "Müller");
    await eventually(() => bytesOf("latin.csv")).toEqual(latin("Müller"));
    await replace("Müller", "東京");
    await press(page, "Save as Unicode");
    await eventually(() => textOf(project, "latin.csv")).toBe("\ufeffName;Sum\r\n東京;1,5\r\nZoë;2\r\n");
  });

  test("a new page of a wiki asks for its title and description", async () => {
    const project = await app.server.admin.sdk.createProject("asking", { kind: "knowledge" });
    const page = await app.open(urlOf(project, "Leases.md", "?view=edit"));
    await page.getByLabel("Description").fill("Who rents what: #1");
    await press(page, "Start the page");
    await page.keyboard.type("The text");
    await press(page, "Done");
    await page.locator(".front-matter", { hasText: "Who rents what: #1" }).waitFor();
    expect(await page.locator(".markdown > p").innerText()).toBe("The text");
  });

  test("a table is edited as a grid, and only the bytes of those cells change", async () => {
    const table = (sum) => `\ufeffTitle\r\n\r\n"Name";Sum\r\n"Lee; Ann";${sum}\r\nBo;"2"\r\n`;
    const project = await app.server.project({ "sums.csv": table("1") });
    const page = await app.open(urlOf(project, "sums.csv", "?view=edit"));
    await page.getByRole("gridcell", { name: "1", exact: true }).click();
    await page.keyboard.type('a;"b"\n');
    await page.keyboard.type("slip\n");
    await press(page, "Undo");
    await page.getByRole("grid").press("ArrowDown");
    await page.keyboard.type("3");
    await expectPresentable(page);
    await press(page, "Save");
    await eventually(() => textOf(project, "sums.csv")).toBe(`${table('"a;""b"""')};3\r\n`);

    await page.getByRole("gridcell", { name: "Lee; Ann" }).click();
    for (const tool of ["Delete row", "Insert row", "Delete column"]) await press(page, tool);
    await page.keyboard.press("Control+z");
    await paste(page, { "text/plain": "Cy\t1,5\r\n" });
    await page.keyboard.press("Control+z");
    await press(page, "Redo");
    await press(page, "Done");
    await eventually(() => textOf(project, "sums.csv")).toBe(
      '\ufeffTitle\r\n\r\n"Name";Sum\r\nCy;1,5\r\nBo;"2"\r\n;3\r\n',
    );
  });

  test("a file moves to a folder that is picked, and links to it are mended", async () => {
    const project = await app.server.project({
      "plan.md": "See [the index](index.md).\n",
      "index.md": "[[plan]] and [more](plan.md#costs)\n",
      "old/2024/x.md": "x\n",
    });
    const page = await app.open(urlOf(project, "plan.md"));
    await press(page, "Rename or move");
    await page.getByLabel("Name", { exact: true }).fill("first plan.md");
    await press(page, "old");
    await press(page, "2024");
    await press(page, "Save");
    await see(page, "Mended the links in 1 page");
    expect(await pathsOf(project)).toContain("old/2024/first plan.md");
    expect(await textOf(project, "index.md")).toBe(
      "[[old/2024/first plan]] and [more](old/2024/first%20plan.md#costs)\n",
    );
  });
});
