import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { lacks } from "../support/needs.ts";
import { writeFiles } from "../support/sandbox.ts";
import { textOf } from "../support/server.ts";
import { eventually, follow, pathsOf, press, see, urlOf } from "./files-support.ts";
import { button, expectPresentable, useWebApp } from "./support.ts";

const confirm = (page, name) => page.getByRole("dialog").getByRole("button", { name, exact: true }).click();

async function drop(page, files) {
  const chromium = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await chromium.send("Input.dispatchDragEvent", { type, x: 900, y: 500, data });
}

async function download(page, name) {
  const [file] = await Promise.all([page.waitForEvent("download"), follow(page, name)]);
  return [file.suggestedFilename(), readFileSync(await file.path())];
}

describe.skipIf(lacks("chromium"))("changing files", () => {
  const app = useWebApp();

  test("a dropped folder arrives without litter or secrets, and replaces nothing unasked", async () => {
    const project = await app.server.project({ "deal/old.md": "there" });
    const [dir, large] = [app.server.sandbox.folder(), randomBytes(200_000)];
    const many = Array.from({ length: 110 }, (_, index) => [`deal/many/${index}.txt`, "x"]);
    const litter = { "deal/.env": "KEY=1", "deal/.DS_Store": "x", "deal/node_modules/a.js": "x" };
    writeFiles(dir, { "deal/old.md": "new", "deal/é #1.bin": large, ...litter, ...Object.fromEntries(many) });
    const page = await app.open(urlOf(project, ""));
    await page.getByRole("button", { name: "New file" }).waitFor();
    await drop(page, [join(dir, "deal")]);
    await see(page, "Already in the project: deal/old.md");
    await expectPresentable(page);
    await confirm(page, "Keep what is there");
    await see(page, "Left out: 4");
    expect((await pathsOf(project)).filter((path) => !path.includes("many"))).toEqual([
      "deal/old.md",
      "deal/é #1.bin",
    ]);
    expect(await pathsOf(project)).toHaveLength(112);
    expect(await textOf(project, "deal/old.md")).toBe("there");
    await confirm(page, "Done");

    await follow(page, "deal");
    await page.getByRole("heading", { name: "deal" }).waitFor();
    await page.locator("input[type=file]").setInputFiles(join(dir, "deal/old.md"));
    await confirm(page, "Replace");
    await eventually(() => textOf(project, "deal/old.md")).toBe("new");
    const [zipName, zip] = await download(page, "Download as a zip");
    expect([zipName, Object.keys(unzipSync(zip)).length]).toEqual(["deal.zip", 112]);
    await page.goto(urlOf(project, "deal/é #1.bin"));
    const [name, bytes] = await download(page, "Download");
    expect([name, large.equals(bytes)]).toEqual(["é #1.bin", true]);
  });

  test("a folder moves, never onto another, and comes back after it is deleted", async () => {
    const project = await app.server.project({ "a/1.md": "1", "a/b/2.md": "2", "taken/1.md": "kept" });
    const page = await app.open(urlOf(project, "a"));
    await press(page, "Rename or move");
    await page.getByLabel("Name", { exact: true }).fill("taken");
    await confirm(page, "Save");
    await see(page, "taken is there already");
    await expectPresentable(page);
    await page.getByLabel("Folder", { exact: true }).fill("new/");
    await confirm(page, "Save");
    await page.waitForURL("**/new/taken");
    const moved = ["new/taken/1.md", "new/taken/b/2.md", "taken/1.md"];
    expect(await pathsOf(project)).toEqual(moved);

    await press(page, "Delete");
    await see(page, "This folder holds 2 files");
    await confirm(page, "Delete");
    await page.locator(".toasts").getByRole("link").click();
    await see(page, "This was deleted");
    expect(await pathsOf(project)).toEqual(["taken/1.md"]);
    await press(page, "Restore");
    await confirm(page, "Restore");
    await eventually(() => pathsOf(project)).toEqual(moved);
  });

  test("deleting spares a file that someone has just edited", async () => {
    const project = await app.server.project({ "n.md": "seen" });
    const page = await app.open(urlOf(project, "n.md"));
    await press(page, "Delete");
    await project.update("n.md", () => "unseen");
    await confirm(page, "Delete");
    await see(page, "nothing was deleted");
    expect(await textOf(project, "n.md")).toBe("unseen");
  });

  test("history shows who wrote what, opens the past and restores it", async () => {
    const project = await app.server.project({ "n.txt": "one\ntwo\n" });
    const agent = (await app.server.agent(project, "analyst")).sdk.project(project.name);
    await agent.update("n.txt", () => "one\nsecond\n", { message: "Reword it" });
    const page = await app.open(urlOf(project, "n.txt", "?view=authors"));
    await page.locator(".stretch", { hasText: "analyst" }).getByText("second").waitFor();
    await expectPresentable(page);
    await follow(page, "History");
    await page.getByRole("button", { name: /Reword it/ }).click();
    await page.locator("ins", { hasText: "second" }).waitFor();
    await expectPresentable(page);
    await follow(page, "Open");
    await see(page, /^two$/);
    expect(await page.getByRole("link", { name: "Edit", exact: true }).count()).toBe(0);
    await press(page, "Restore this version");
    await confirm(page, "Restore");
    await eventually(() => textOf(project, "n.txt")).toBe("one\ntwo\n");
  });

  test("an old version of a renamed file is restored to that file, not to whatever has its old name", async () => {
    const project = await app.server.project({ "draft.txt": "one\ntwo\n" });
    await project.commit({ message: "Rename", files: [{ path: "final.txt", from: "draft.txt" }] });
    await project.update("final.txt", () => "one\nsecond\n");
    await project.write("draft.txt", "another file\n");
    const page = await app.open(urlOf(project, "final.txt", "?view=history"));
    await button(page.locator(".version", { hasText: "Start" }), "Restore").click();
    await see(page, "It was called draft.txt then");
    await confirm(page, "Restore");
    await page.waitForURL(urlOf(project, "final.txt"));
    expect([await textOf(project, "final.txt"), await textOf(project, "draft.txt")]).toEqual([
      "one\ntwo\n",
      "another file\n",
    ]);
  });

  test("a reader on a phone sees no control that writes, and nothing overflows", async () => {
    const path = `${"long-name-".repeat(9)}/n.md`;
    const project = await app.server.project({ [path]: "old" });
    await project.update(path, () => "new");
    const user = app.server.user((await project.addMember("rita", "read")).token);
    const page = await app.open(urlOf(project, ""), { user, viewport: { width: 375, height: 700 } });
    for (const url of [
      urlOf(project, ""),
      ...["?view=edit", "?view=history", "?at=1"].map((query) => urlOf(project, path, query)),
    ]) {
      await page.goto(url);
      await page.locator(".folder a, .markdown, .version").first().waitFor();
      const controls = await page.locator(".pane").ariaSnapshot();
      expect(controls).toContain("Download");
      expect(controls).not.toMatch(/"(Edit|Delete|Rename|Restore|Upload|New file)\b/);
      expect(await page.$eval("main", (main) => main.scrollWidth - main.clientWidth)).toBe(0);
    }
  });

  test("older versions stay listed when a new one lands", async () => {
    const project = await app.server.project({ "log.md": "0\n" });
    const append = () => project.commit({ message: "Log", files: [{ path: "log.md", append: "1\n" }] });
    await Promise.all(Array.from({ length: 54 }, append));
    const page = await app.open(urlOf(project, "log.md", "?view=history"));
    const versions = () => page.locator(".version").count();
    await eventually(versions).toBe(50);
    await press(page, "Show older");
    await eventually(versions).toBe(55);
    await append();
    await eventually(versions).toBe(56);
    expect(await button(page, "Show older").count()).toBe(0);
  });

  test("a folder lists its deleted files, and neither moved nor restored ones, and brings one back", async () => {
    const names = ["a/gone.md", "a/deep/gone.md", "a/moved.md", "a/back.md", "a/stays.md", "b/gone.md"];
    const project = await app.server.project(
      Object.fromEntries(names.map((path) => [path, `Text of ${path}`])),
    );
    const remove = (...paths) =>
      project.commit({
        message: "Tidy",
        files: paths.map((path) => ({ path, delete: true, overwrite: true })),
      });
    await remove("a/deep/gone.md", "a/back.md", "b/gone.md");
    await project.commit({ message: "Move", files: [{ path: "moved.md", from: "a/moved.md" }] });
    await project.restore({ paths: ["a/back.md"], at: 1 });
    await remove("a/gone.md");
    const first = await project.deleted({ limit: 1 });
    const rest = await project.deleted({ before: first.next });
    expect([...first.changes, ...rest.changes].map(({ seq, paths }) => [seq, ...paths])).toEqual([
      [5, "a/gone.md"],
      [2, "a/deep/gone.md", "b/gone.md"],
    ]);
    expect(rest.next).toBeUndefined();

    const page = await app.open(urlOf(project, "a"));
    await follow(page, "Deleted files");
    await eventually(() => page.locator(".deletion bdi").allTextContents()).toEqual([
      "a/gone.md",
      "a/deep/gone.md",
    ]);
    await expectPresentable(page);
    await page.getByRole("button", { name: "Restore" }).last().click();
    await confirm(page, "Restore");
    await see(page, "Restored a/deep/gone.md");
    expect(await textOf(project, "a/deep/gone.md")).toBe("Text of a/deep/gone.md");
  });
});
