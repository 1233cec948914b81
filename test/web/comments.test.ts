import { describe, expect, test } from "vitest";
import { makePdf } from "../support/documents.ts";
import { lacks } from "../support/needs.ts";
import { makeDeck, makeWord, makeWorkbook } from "../support/office.ts";
import { eventually, press, see, selectWords, urlOf } from "./files-support.ts";
import { button, expectPresentable, useWebApp } from "./support.ts";

const marked = (page) =>
  page.evaluate(() => [...(CSS.highlights.get("comment") ?? [])].map((range) => `${range}`));

describe.skipIf(lacks("chromium"))("comments", () => {
  const app = useWebApp();

  /** Writes a comment on whatever is picked, and gives it as the server has it. */
  async function comment(page, project, text = "Check this") {
    await button(page, "Comment").click();
    await page.getByLabel("Your comment").fill(text);
    await press(page, "Add comment");
    await page.getByLabel("Your comment").waitFor({ state: "detached" });
    return (await project.comments.list()).comments.at(-1);
  }

  test("a thread keeps to its words through edits and a rename, stays text, and says when they are gone", async () => {
    const note = "---\ntitle: Rent\n---\nIt was 900 euros.\nIt is now 900 euros, as **agreed** in May.\n";
    const project = await app.server.project({ "rent.md": note });
    const page = await app.open(urlOf(project, "rent.md"));
    await selectWords(page.locator(".markdown"), "900 euros", 1);
    const markup = "<img src=x id=injected> **no**";
    const { id, line, quote } = await comment(page, project, markup);
    expect([line, quote]).toEqual([5, "900 euros"]);
    await see(page, markup);
    expect(await page.locator("#injected").count()).toBe(0);
    const following = () =>
      page.evaluate(() =>
        [...(CSS.highlights.get("comment") ?? [])].map((at) => at.endContainer.data.slice(at.endOffset)),
      );
    await eventually(following).toEqual([", as "]);

    await project.update("rent.md", (text) => text.replace("It was", "A new start.\n\nIt was"));
    await see(page, "Line 7");
    await project.commit({ message: "Rename", files: [{ path: "lease.md", from: "rent.md" }] });
    await page.goto(urlOf(project, "rent.md", `?comment=${id}`));
    await page.waitForURL(/lease\.md/);
    await eventually(following).toEqual([", as "]);
    await project.update("lease.md", () => "Nothing of the kind.\n");
    await see(page, "Its place is gone");
    expect(await marked(page)).toEqual([]);
    await expectPresentable(page);
  });

  test("a reader on a phone comments by keyboard, and a reply outlives someone else's resolving", async () => {
    const project = await app.server.project({ "plan.txt": "one\ntwo three\n" });
    const user = app.server.user((await project.addMember("rita", "read")).token);
    const page = await app.open(urlOf(project, "plan.txt"), { user, viewport: { width: 375, height: 700 } });
    await page.getByText("two three").waitFor();
    await button(page, "Comment").press("Enter");
    await page.keyboard.type("Why?");
    await page.keyboard.press("Shift+Tab");
    await page.keyboard.type("three");
    await page.getByLabel("Your comment").press("Control+Enter");
    expect(await page.locator(".commented").innerText()).toBe("three");
    await expectPresentable(page);

    const [{ id }] = (await project.comments.list()).comments;
    await page.getByLabel("Reply").fill("And another thing");
    await project.comments.resolve(id, {});
    await see(page, /Resolved by/);
    await press(page, "Send reply");
    await press(page, "Resolve");
    await button(page, "Reopen").waitFor();
    expect(await project.comments.get(id)).toMatchObject({
      replies: [{ text: "And another thing" }],
      resolved: { by: { name: "rita" } },
    });
  });

  test("a comment goes on code, a cell, a page, a slide or a document's words", async () => {
    const project = await app.server.project({
      "sum.py": "a = 1\ntotal = total + a\n",
      "sums.csv": "Title\n\nName,Sum\nAnn,12\n",
      "model.xlsx": makeWorkbook({
        Notes: [["x"]],
        "Q3 plan": [
          ["Item", "Sum"],
          ["Revenue", 42],
        ],
      }),
      "lease.pdf": makePdf(["Lisbon office", "The lease ends in March 2031."]),
      "memo.docx": makeWord(["Fees were flat.", "Fees rose."]),
      "pitch.pptx": makeDeck(["Welcome", "Growth"]),
    });
    const page = await app.open(urlOf(project, "sum.py"));
    await selectWords(page.locator(".cm-content"), "total", 1);
    expect(await comment(page, project)).toMatchObject({ line: 2, quote: "total" });

    await page.goto(urlOf(project, "sums.csv"));
    await page.getByRole("gridcell", { name: "12" }).click();
    expect(await comment(page, project)).toMatchObject({ cell: "B4", quote: "12" });
    await page.goto(urlOf(project, "model.xlsx", "?page=2"));
    for (const key of ["ArrowDown", "ArrowRight"]) await page.getByRole("grid").press(key);
    const onCell = await comment(page, project);
    expect(onCell).toMatchObject({ cell: "'Q3 plan'!B2", quote: "42" });
    await page.goto(urlOf(project, "model.xlsx", `?comment=${onCell.id}`));
    expect(await page.locator("td.commented[aria-selected=true]").innerText()).toBe("42");
    await expectPresentable(page);

    await page.goto(urlOf(project, "lease.pdf", "?page=2"));
    await selectWords(page.locator(".paper"), "March 2031");
    expect(await comment(page, project)).toMatchObject({ page: 2, quote: "March 2031" });
    await eventually(() => marked(page)).toEqual(["March 2031"]);

    await page.goto(urlOf(project, "memo.docx", "?page=2"));
    await selectWords(page.locator(".paper"), "Fees");
    const onWords = await comment(page, project);
    expect(onWords).toMatchObject({ quote: "Fees" });
    await page.goto(urlOf(project, "memo.docx", `?comment=${onWords.id}`));
    await page.locator(".paper", { hasText: "rose" }).waitFor();
    await eventually(() => marked(page)).toEqual(["Fees"]);

    await page.goto(urlOf(project, "pitch.pptx", "?page=2"));
    await page.locator(".paper", { hasText: "Growth" }).waitFor();
    expect(await comment(page, project)).toMatchObject({ page: 2 });
    await see(page, "Slide 2");

    await page.goto(urlOf(project, ""));
    await page.getByRole("link", { name: "Comments (6)" }).click();
    await page.getByRole("link", { name: /lease\.pdf · Page 2/ }).click();
    await page.locator(".paper", { hasText: "March" }).waitFor();
  });
});
