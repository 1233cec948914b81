import { describe, expect, onTestFinished, test } from "vitest";
import { BOOK, MEMO, PARAGRAPHS, ROWS, rowsWith, useOffice } from "./doors-support.ts";
import { lacksPythonWriters } from "./support/programs.ts";

const soon = (look) => expect.poll(look, { timeout: 30_000 });

describe.skipIf(lacksPythonWriters())("a file that Office has open", () => {
  const { team, atHead } = useOffice();

  test.for([
    [BOOK, "~$model.xlsx"],
    [BOOK, ".~lock.model.xlsx#"],
    [MEMO, "~$arterly memo.docx"],
  ])("stays as it is until it is closed: %s, %s", async ([path, lock]) => {
    const [, a, b] = await team();
    const before = a.bytes(path);
    a.write({ [lock]: "Ada" });
    await b.set({ B2: 110 });
    await b.edit("reword", MEMO, ["Monday", "Friday"]);
    await b.submit();
    const other = path === BOOK ? MEMO : BOOK;
    expect(await a.ok("sync")).toMatchObject({ behind: [path], incoming: [other] });
    expect((await a.user.run(["sync"], { cwd: a.dir })).stdout).toMatch(`Open in a program`);
    expect(a.bytes(path)).toEqual(before);
    a.write({ [lock]: null });
    expect(await a.sync()).toMatchObject({ behind: [], incoming: [path] });
    expect(a.bytes(path)).toEqual(b.bytes(path));
  });

  test("merges each save from the one before, on the server and here", async () => {
    const [project, a, b] = await team();
    a.write({ "~$model.xlsx": "Ada" });
    await b.set({ B2: 110 });
    await b.submit();
    for (const B3 of [210, 220]) {
      await a.set({ B3 });
      expect(await a.submit()).toMatchObject({ merged: [BOOK], behind: [BOOK], incoming: [] });
      expect(await a.edit("rows", BOOK)).toEqual(rowsWith({ B3 }));
      expect(await atHead("rows", project, BOOK)).toEqual(rowsWith({ B2: 110, B3 }));
    }
    await a.set({ B3: 230 });
    await expect(a.submit({ strict: true })).rejects.toMatchObject({ hint: "Close it, then submit again." });
    a.write({ "~$model.xlsx": null });
    expect(await a.sync()).toMatchObject({ merged: [BOOK], behind: [] });
    expect(await a.edit("rows", BOOK)).toEqual(rowsWith({ B2: 110, B3: 230 }));
  });

  test("shows a clash against its last save, and is resolved once it is closed", async () => {
    const [, a, b] = await team();
    a.write({ "~$model.xlsx": "Ada" });
    await b.set({ B2: 110, B4: 310 });
    await b.submit();
    await a.set({ B3: 210 });
    await a.submit();
    const saved = a.bytes(BOOK);
    await a.set({ B2: 120 });
    const { conflicts } = await a.json("submit", "-m", "Edit");
    expect(conflicts[0].clashes).toMatchObject([{ where: "Model!B2" }]);
    expect(a.bytes(conflicts[0].base)).toEqual(saved);
    for (const how of ["mine", "theirs"]) await expect(a.resolve(how, BOOK)).rejects.toThrow("in use");
    a.write({ "~$model.xlsx": null });
    await a.resolve("mine", BOOK);
    expect(await a.edit("rows", BOOK)).toEqual(rowsWith({ B2: 120, B3: 210, B4: 310 }));
  });

  test("is not told by a lock file that the project holds", async () => {
    const [project, a, b] = await team();
    await project.commit({ message: "Oops", files: [{ path: "~$arterly memo.docx", text: "Ada" }] });
    await a.sync();
    await b.edit("reword", MEMO, ["Monday", "Friday"]);
    await b.submit();
    await a.sync();
    expect(await a.edit("paragraphs", MEMO)).toEqual([PARAGRAPHS[0], "The board meets on Friday."]);
  });

  test("is submitted by a watch, which brings it up to date when it is closed", async () => {
    const [project, a, b] = await team();
    a.write({ ".~lock.model.xlsx#": "Ada" });
    const watch = a.user.run(["watch", "--json", "--sync", "--quiet-ms", "50"], { cwd: a.dir });
    onTestFinished(async () => void (await (watch.child.kill("SIGINT") && watch)));
    let events = "";
    watch.child.stdout.on("data", (chunk) => {
      events += chunk;
    });
    await b.set({ B2: 110 });
    await b.submit();
    await soon(() => events).toContain(JSON.stringify({ event: "behind", paths: [BOOK] }));
    expect(await a.edit("rows", BOOK)).toEqual(ROWS);
    await a.set({ B3: 210 });
    const both = rowsWith({ B2: 110, B3: 210 });
    await soon(() => atHead("rows", project, BOOK)).toEqual(both);
    a.write({ ".~lock.model.xlsx#": null });
    await soon(() => a.edit("rows", BOOK)).toEqual(both);
  });
});
