import { describe, expect, test } from "vitest";
import { lacks } from "../support/needs.ts";
import { textOf } from "../support/server.ts";
import { eventually, pathsOf, press, see, urlOf } from "./files-support.ts";
import { expectPresentable, useWebApp } from "./support.ts";

/** Pastes `{ type: text }`, or a picture's bytes. */
const paste = (page, content) =>
  page.getByLabel("Your text").evaluate((editor, content) => {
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
    await see(page, /pictures\//);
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

  test("a table is edited as a grid, and only that cell's bytes change", async () => {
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
    await press(page, "Done");
    await eventually(() => textOf(project, "sums.csv")).toBe(`${table('"a;""b"""')};3\r\n`);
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
