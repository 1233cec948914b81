import { describe, expect, test } from "vitest";
import { lacks } from "../support/needs.ts";
import { textOf } from "../support/server.ts";
import { eventually, follow, press, see, urlOf } from "./files-support.ts";
import { button, expectPresentable, useWebApp } from "./support.ts";

const NOTE = "one\ntwo\nthree\nfour\n";

const shown = async (page, label = "Your text") =>
  (await page.getByLabel(label).locator(".cm-line").allTextContents()).join("\n");

async function typeAfter(page, line, text) {
  await page.getByLabel("Your text").locator(".cm-line", { hasText: line }).click();
  await page.keyboard.press("End");
  await page.keyboard.type(text);
}

/** Waits for the browser's store, which a closing tab would ask the person to wait for. */
const draftKept = (page) =>
  eventually(() => page.evaluate(() => dispatchEvent(new Event("beforeunload", { cancelable: true })))).toBe(
    true,
  );

describe.skipIf(lacks("chromium"))("the editor", () => {
  const app = useWebApp();

  async function editing(content = NOTE) {
    const project = await app.server.project({ "n.md": content });
    const agent = (await app.server.agent(project, "analyst")).sdk.project(project.name);
    const page = await app.open(urlOf(project, "n.md", "?view=edit"));
    await page.getByLabel("Your text").waitFor();
    return { project, agent, page };
  }

  test("keeps a file's line endings and byte order mark", async () => {
    const { project, page } = await editing("\ufeffone\r\ntwo\r\n");
    await typeAfter(page, "one", "!\nnew");
    await expectPresentable(page);
    await press(page, "Done");
    await page.locator(".markdown").waitFor();
    expect(await textOf(project, "n.md")).toBe("\ufeffone!\r\nnew\r\ntwo\r\n");
  });

  test("follows an agent while clean, then merges, says with whom, and keeps typing done during the save", async () => {
    const { project, agent, page } = await editing();
    await agent.update("n.md", (text) => text.replace("two", "2"));
    await see(page, "Updated with edits by analyst");
    await typeAfter(page, "one", " mine");
    await agent.update("n.md", (text) => text.replace("four", "4"));
    await see(page, "analyst changed this file too");
    const held = new Promise((resolve) => page.route("**/changes", resolve, { times: 1 }));
    await page.keyboard.press("Control+s");
    const route = await held;
    await page.keyboard.type(" later");
    await route.continue();
    await see(page, "Saved, and combined with edits by analyst");
    expect(await textOf(project, "n.md")).toBe("one mine\n2\nthree\n4\n");
    expect(await shown(page)).toBe("one mine later\n2\nthree\n4\n");
    await press(page, "Save");
    await eventually(() => textOf(project, "n.md")).toBe("one mine later\n2\nthree\n4\n");
  });

  test("settles a conflict one place at a time by keyboard, also after a reload, and keeps the edits that do not clash", async () => {
    const { project, agent, page } = await editing();
    await typeAfter(page, "one", " mine");
    await typeAfter(page, "three", " mine");
    await agent.update("n.md", () => "one theirs\ntwo\nthree theirs\nfour too\n");
    await press(page, "Done");
    await see(page, "analyst changed this file while you were editing");
    await draftKept(page);
    await page.reload();
    await eventually(() => shown(page, "Their text")).toBe("one theirs\ntwo\nthree theirs\nfour too\n");
    await button(page, "Keep both").press("Enter");
    await see(page, "Place 2 of 2");
    expect(await shown(page)).toBe("one theirs\none mine\ntwo\nthree mine\nfour too\n");
    await button(page, "Undo the last choice").press("Enter");
    await button(page, "Use theirs").dblclick();
    expect(await page.locator(".cm-current-clash").allTextContents()).toEqual(["three theirs", "three mine"]);
    await button(page, "Keep mine").press("Enter");
    await see(page, "All settled");
    await expectPresentable(page);
    await press(page, "Save your side");
    await eventually(() => textOf(project, "n.md")).toBe("one theirs\ntwo\nthree mine\nfour too\n");
  });

  test("no slip loses words in a clash", async () => {
    const { project, agent, page } = await editing();
    await typeAfter(page, "one", " mine");
    await agent.update("n.md", (text) => text.replace("one", "one theirs"));
    await see(page, "analyst changed this file too");
    const { x, y } = await button(page, "Done").boundingBox();
    await page.mouse.click(x + 20, y + 10);
    await button(page, "Save your side").waitFor();
    await page.mouse.click(x + 20, y + 10);
    await press(page, "Use theirs everywhere");
    expect(await shown(page)).toContain("one theirs");
    await page.getByLabel("Your text").press("Control+z");
    expect(await shown(page)).toContain("one mine");
    await page.getByLabel("Your text").press("Control+y");
    await draftKept(page);
    await page.reload();
    await press(page, "Bring mine back");
    expect(await shown(page)).toContain("one mine");
    expect(await textOf(project, "n.md")).toContain("one theirs");
  });

  test("a draft that a second tab opens is saved once", async () => {
    const { project, page } = await editing();
    await typeAfter(page, "four", "\nfive");
    await draftKept(page);
    const other = await page.context().newPage();
    await other.goto(page.url());
    await typeAfter(other, "five", " six");
    await see(page, "Your draft has moved to another tab");
    await press(other, "Done");
    await other.locator(".markdown").waitFor();
    await typeAfter(page, "one", "!");
    await press(page, "Done");
    await eventually(() => textOf(project, "n.md")).toBe("one!\ntwo\nthree\nfour\nfive six\n");
  });

  test("keeps a draft when its tab closes, until it is discarded", async () => {
    const { project, page } = await editing();
    await typeAfter(page, "two", " draft");
    await draftKept(page);
    const next = await page.context().newPage();
    await page.close();
    await next.goto(urlOf(project, ""));
    await follow(next, "Continue editing");
    await eventually(() => shown(next)).toContain("two draft");
    await press(next, "Discard");
    await press(next, "Discard draft");
    await follow(next, "Edit");
    await eventually(() => shown(next)).toBe(NOTE);
  });

  test("keeps both drafts of two tabs", async () => {
    const { project, page } = await editing();
    const other = await page.context().newPage();
    await other.goto(page.url());
    await typeAfter(other, "four", " second");
    await typeAfter(page, "one", " first");
    await draftKept(other);
    await other.close();
    await press(page, "Done");
    await follow(page, "Continue editing");
    await press(page, "Done");
    await eventually(() => textOf(project, "n.md")).toBe("one first\ntwo\nthree\nfour second\n");
  });

  test("does not save a draft over a project that was made anew under the same name", async () => {
    const { project, page } = await editing();
    await typeAfter(page, "one", " draft");
    await draftKept(page);
    const next = await page.context().newPage();
    await page.close();
    await project.delete();
    await (await app.server.admin.sdk.createProject(project.name)).write("n.md", "another text\n");
    await next.goto(urlOf(project, "n.md", "?view=edit"));
    await eventually(() => shown(next, "Their text")).toBe("another text\n");
    expect(await shown(next)).toContain("one draft");
  });

  test("applies a save once when its answer was lost, across a reload", async () => {
    const { project, page } = await editing();
    await typeAfter(page, "four", "\nfive");
    await page.route("**/changes", (route) =>
      route.fetch().then(() => route.fulfill({ status: 503, headers: { "retry-after": "60" } })),
    );
    await press(page, "Save");
    await see(page, "Your draft is safe");
    await typeAfter(page, "five", " six");
    await draftKept(page);
    await page.unroute("**/changes");
    await page.reload();
    await press(page, "Done");
    await page.locator(".markdown").waitFor();
    expect(await textOf(project, "n.md")).toBe(`${NOTE}five six\n`);
    expect((await project.state()).seq).toBe(3);
  });

  test("follows a file that was moved meanwhile, and can bring back one that was deleted", async () => {
    const { project, agent, page } = await editing();
    await typeAfter(page, "one", " mine");
    await agent.commit({ message: "Move", files: [{ path: "m.md", from: "n.md" }] });
    await press(page, "Save");
    await eventually(() => textOf(project, "m.md")).toContain("one mine");
    await page.waitForURL(/m\.md\?view=edit/);
    await page.reload();
    await page.getByRole("heading", { name: "m.md" }).waitFor();
    await typeAfter(page, "two", " again");
    await agent.commit({ message: "Delete", files: [{ path: "m.md", delete: true, overwrite: true }] });
    await press(page, "Save");
    await see(page, "It was deleted");
    await press(page, "Save your side");
    await eventually(() => textOf(project, "m.md").catch(String)).toBe("one mine\ntwo again\nthree\nfour\n");
  });

  test("shows a clash in the file under its new name, when it was moved and the same line changed", async () => {
    const { project, agent, page } = await editing();
    await typeAfter(page, "one", " mine");
    await agent.commit({ message: "Move", files: [{ path: "done/m.md", from: "n.md" }] });
    await agent.update("done/m.md", (text) => text.replace("one", "one theirs"));
    await press(page, "Save");
    await see(page, "analyst changed this file while you were editing. They moved it to done/m.md.");
    await draftKept(page);
    await page.reload();
    await page.getByRole("heading", { name: "m.md" }).waitFor();
    await eventually(() => shown(page, "Their text")).toBe(NOTE.replace("one", "one theirs"));
    await expectPresentable(page);
    await press(page, "Save your side");
    await eventually(() => textOf(project, "done/m.md")).toBe(NOTE.replace("one", "one mine"));
    await page.waitForURL(/done\/m\.md\?view=edit/);
    await typeAfter(page, "two", " more");
    await agent.commit({ message: "Move", files: [{ path: "last.md", from: "done/m.md" }] });
    await press(page, "Done");
    await page.locator(".markdown", { hasText: "two more" }).waitFor();
    await expect(project.read("n.md")).rejects.toMatchObject({ code: "not-found" });
  });

  test("leaves a choice only in the sentence that both changed, and loads the merge only then", async () => {
    const { project, agent, page } = await editing(
      "Rent is due in May. Ana signs the lease. We meet on Monday.\n",
    );
    const scripts = [];
    page.on("request", (request) => scripts.push(request.url()));
    await page.getByLabel("Your text").fill("Rent is due in June. Bo signs the lease. We meet on Monday.\n");
    await agent.update("n.md", (text) => text.replace("Ana", "Cy").replace("Monday", "Friday"));
    await press(page, "Save");
    await eventually(() => shown(page, "Their text")).toBe(
      "Rent is due in June. Cy signs the lease. We meet on Friday.\n",
    );
    expect(scripts).toContainEqual(expect.stringContaining("/assets/merge-text-"));
    await press(page, "Save your side");
    await eventually(() => textOf(project, "n.md")).toBe(
      "Rent is due in June. Bo signs the lease. We meet on Friday.\n",
    );
  });

  test("makes a new file, and will not open text that it could damage", async () => {
    const project = await app.server.project({
      "old.txt": Buffer.concat([Buffer.from("café crème"), Buffer.of(0xff)]),
    });
    const page = await app.open(urlOf(project, "old.txt", "?view=edit"));
    await see(page, "could damage it");
    await follow(page, "Files");
    await press(page, "New file");
    for (const [name, refusal] of [
      ["OLD.txt", "old.txt is there already"],
      ["_parsed/plan", "kept for Cairn's own use"],
      ["old.txt/plan", "old.txt is there already"],
    ]) {
      await page.getByLabel("Name").fill(name);
      await page.keyboard.press("Enter");
      await see(page, refusal);
    }
    await page.getByLabel("Name").fill("plans/v1.2 50% #1?");
    await page.keyboard.press("Enter");
    await page.getByLabel("Your text").fill("# Plan");
    await press(page, "Done");
    await page.getByRole("heading", { name: "Plan", exact: true }).waitFor();
    expect(await textOf(project, "plans/v1.2 50% #1?.md")).toBe("# Plan");
  });

  test("goes to the line that a wiki refuses, and marks it until the page is saved", async () => {
    const project = await app.server.admin.sdk.createProject("refusing", { kind: "knowledge" });
    const page = await app.open(urlOf(project, "n.md", "?view=edit"));
    const filler = "Text.\n".repeat(100);
    await page
      .getByLabel("Your text")
      .fill(`---\ntitle: N\ndescription: D\n---\n${filler}See [[open\n${filler}`);
    await press(page, "Save");
    await eventually(() => page.locator(".cm-refused").allTextContents()).toEqual(["See [[open"]);
    await expectPresentable(page);
    await typeAfter(page, "[[open", "]]");
    // As with Caps Lock on.
    await page.keyboard.press("Control+S");
    await see(page, /^Saved$/);
    expect(await page.locator(".cm-refused").count()).toBe(0);
  });
});
