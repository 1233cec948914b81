import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";
import { binary, contents, lines, ODD, save } from "./support.ts";

const server = sharedServer();

const run = "bad";
const ABCD = lines("a", "b", "c", "d");

describe("undoing a run", () => {
  const cases = {
    "keeps edits on adjacent lines, between and after its own": [
      { "f.md": ABCD },
      [run, { "f.md": lines("a", "B", "c", "d") }],
      [undefined, { "f.md": lines("A", "B", "C", "d") }],
      [run, { "f.md": lines("A", "BB", "C", "D") }],
      [undefined, { "f.md": lines("A", "BB", "new", "C", "D") }],
      { "f.md": lines("A", "b", "new", "C", "d") },
    ],
    "keeps others' lines in a log or table that it began": [
      { x: "x" },
      [run, { "l.log": { append: "r1\n" }, "t.csv": { append: "k,v\nr,1\n" }, own: "own" }],
      [undefined, { "l.log": { append: "o1\n" }, "t.csv": { append: "o,2\n" } }],
      [run, { "l.log": { append: "r2\n" } }],
      { x: "x", "l.log": "o1\n", "t.csv": "k,v\no,2\n" },
    ],
    "keeps others' keys in JSON": [
      { "c.json": '{"a": 1, "b": 1}' },
      [run, { "c.json": '{"a": 2, "b": 1}' }],
      [undefined, { "c.json": '{"a": 2, "b": 3}' }],
      { "c.json": '{"a": 1, "b": 3}' },
    ],
    "passes over a file of its own that someone has deleted": [
      { x: "x" },
      [run, { scratch: "scratch\n", own: "own\n" }],
      [undefined, { scratch: null, report: "report\n" }],
      { x: "x", report: "report\n" },
    ],
    "follows later renames": [
      { "f.md": ABCD },
      [run, { "f.md": lines("a", "B", "c", "d"), added: "added\n" }],
      [undefined, { "g.md": { from: "f.md" }, moved: { from: "added" } }],
      [undefined, { "g.md": null, [ODD]: lines("a", "B", "C", "d") }],
      [undefined, { "f.md": "another\n" }],
      { [ODD]: lines("a", "b", "C", "d"), "f.md": "another\n" },
    ],
    "takes others' edits back to the old name": [
      { "f.md": ABCD },
      [run, { "f.md": lines("A", "b", "c", "d") }],
      [run, { "d/g.md": { from: "f.md" } }],
      [undefined, { "d/g.md": lines("A", "B", "c", "d") }],
      { "f.md": lines("a", "B", "c", "d") },
    ],
    "tells apart files that had one name": [
      { x: "x\n", y: "y\n" },
      [run, { x: "x2\n" }],
      [run, { x: null }],
      [run, { x: { from: "y" } }],
      [run, { "y/z": "z\n" }],
      { x: "x\n", y: "y\n" },
    ],
  };

  test.each(Object.entries(cases))("%s", async (_name, [start, ...steps]) => {
    const project = await server.project(start);
    for (const [run, files] of steps.slice(0, -1)) await save(project, files, { run });
    const rehearsal = await project.undo({ run, dryRun: true });
    expect((await project.state()).seq).toBe(steps.length);
    expect(await project.undo({ run })).toMatchObject({ seq: steps.length + 1, paths: rehearsal.paths });
    expect(await contents(project)).toEqual(steps.at(-1));
    expect((await project.diff()).patch).toBe(rehearsal.diff.patch);
  });

  test.each([
    ["a title", "Report\n\nk,v\n", "r,1\n", "o,2\n"],
    ["a spreadsheet's title", "\ufeffReport;\r\n;\r\nk;v\r\n", "r;1\r\n", "o;2\r\n"],
    ["CR endings", "k,v\r", "r,1\r", "o,2\r"],
    ["a header cell of two lines", 'k,"v\nin EUR"\n', "r,1\n", "o,2\n"],
    ["an unnamed first column", ",v\n", "r,1\n", "o,2\n"],
    ["one column", "k\n", "r\n", "o\n"],
    ["an unfinished header", "k,v", "", "\no,2\n"],
  ])("keeps the header of a table that it began, with %s", async (_name, header, own, others) => {
    const project = await server.project();
    await save(project, { "t.csv": header + own }, { run });
    await save(project, { "t.csv": header + own + others });
    await project.undo({ run });
    expect(await textOf(project, "t.csv")).toBe(header + others);
  });

  test("gives what the others alone would have made", async () => {
    const step = fc.record({
      mine: fc.boolean(),
      kind: fc.constantFrom("row", "append", "same", "rename"),
      row: fc.nat(2),
    });
    const check = async (steps) => {
      let [rows, expected, name] = [[..."012345"], [..."012345"], "f.md"];
      const padding = lines(..."stuvwxyz");
      const project = await server.project({ [name]: padding + lines(...rows) });
      await save(project, { marker: "m" }, { run });
      for (const [n, { mine, kind, row }] of steps.entries()) {
        const oldName = name;
        for (const list of mine ? [rows] : [rows, expected]) {
          if (kind === "row") list[2 * row + Number(mine)] = `row ${n}`;
          else if (kind !== "rename") list.push(kind === "same" ? `done by ${mine}` : `line ${n}`);
        }
        if (kind === "rename" && !mine) name = `f${n}.md`;
        await save(
          project,
          { [oldName]: null, [name]: padding + lines(...rows) },
          { run: mine ? run : undefined },
        );
      }
      await project.undo({ run });
      expect(await contents(project)).toEqual({ [name]: padding + lines(...expected) });
    };
    await fc.assert(fc.asyncProperty(fc.array(step, { maxLength: 14, size: "max" }), check), {
      seed: 7,
      numRuns: 20,
    });
  });
});

describe("undo", () => {
  test.each([
    ["the same line was edited", { f: "2\n" }, { f: "3\n" }],
    ["an edited file was deleted", { f: "2\n" }, { f: null }],
    ["an added file was edited", { "g.md": "1\n" }, { "g.md": "2\n" }],
    ["an added file was moved to one of two places", { g: "g\n" }, { g: null, h: "g\n", i: "g\n" }],
    ["an added file was moved and rewritten", { g: "g\n" }, { g: null, "d/g": "new\n" }],
    ["a deleted file's name was taken", { f: null }, { f: "new\n" }],
    ["a deleted file's name is a folder's", { f: null }, { "f/g": "new\n" }],
    ["a binary was replaced", { "b.bin": binary(2) }, { "b.bin": binary(3) }],
  ])("changes nothing when %s", async (_name, undone, later) => {
    const project = await server.project({ f: "1\n", "b.bin": binary(1) });
    await save(project, { ...undone, bystander: "x" });
    await save(project, later);
    for (const dryRun of [true, false]) {
      await expect(project.undo({ seq: 2, dryRun })).rejects.toMatchObject({
        code: "conflict",
        conflicts: [{ path: Object.keys(undone)[0] }],
      });
    }
    expect((await project.state()).seq).toBe(3);
  });

  test("applies once on a retry, and can itself be undone", async () => {
    const project = await server.project({ "l.log": "ok\n" });
    for (let n = 0; n < 3; n++) await save(project, { "l.log": { append: "ok\n" } });
    const send = () => project.undo({ seq: 2 }, { id: "once" });
    const receipts = [...(await Promise.all([send(), send()])), await send()];
    expect(receipts.map(({ seq }) => seq)).toEqual([5, 5, 5]);
    expect(await textOf(project, "l.log")).toBe("ok\n".repeat(3));
    await expect(project.undo({ seq: 3 }, { id: "once" })).rejects.toMatchObject({ code: "invalid" });
    await project.undo({ seq: 5 });
    expect(await textOf(project, "l.log")).toBe("ok\n".repeat(4));
  });

  test("keeps appends that race with it", async () => {
    const project = await server.project({ "l.log": "start\n" });
    await save(project, { "l.log": { append: "bad\n" } });
    const append = (n) => save(project, { "l.log": { append: `${n}\n` } });
    await Promise.all([append(1), project.undo({ seq: 2 }), append(2), append(3)]);
    expect((await textOf(project, "l.log")).split("\n").sort()).toEqual(["", "1", "2", "3", "start"]);
  });

  test("has only the caller's rights, in a dry run too", async () => {
    const project = await server.project({ "theirs/a": "a" });
    const limited = (await server.agent(project, "ann", { paths: ["mine/**"] })).sdk.project(project.name);
    const reader = (await server.agent(project, "bob", { role: "read" })).sdk.project(project.name);
    for (const dryRun of [true, false])
      await expect(limited.undo({ seq: 1, dryRun })).rejects.toMatchObject({ code: "forbidden" });
    await expect(reader.undo({ seq: 1 })).rejects.toMatchObject({ code: "forbidden" });
    await expect(project.undo({ seq: 2 })).rejects.toMatchObject({ code: "not-found" });
    await expect(project.undo({ run: "typo" })).rejects.toMatchObject({ code: "not-found" });
  });

  test("syncs a checkout, keeping its unsubmitted edits", async () => {
    const project = await server.project({ "f.md": ABCD, "g.md": "g\n" });
    const folder = await server.checkout(project, "ann");
    await folder.save({
      "f.md": lines("A", "b", "c", "d"),
      "g.md": "G\n",
      [ODD]: "new\n",
      "b.bin": binary(1),
    });
    folder.write({ "f.md": lines("A", "B", "c", "d"), "g.md": "mine\n" });
    const undone = await folder.ok("undo", "--run", (await folder.ok("status")).run);
    expect(undone).toMatchObject({ seq: 3, conflicts: [{ path: "g.md" }] });
    expect([folder.read("f.md"), folder.read("g.md")]).toEqual([lines("a", "B", "c", "d"), "mine\n"]);
    expect(await contents(project)).toEqual(await contents(project, 1));
    expect((await folder.json("undo", "2", "--run", "x")).exit).toBe(2);
  });
});

test("restore brings back files and folders as they were, and nothing else", async () => {
  const project = await server.project({ "d/big.bin": binary(1), "d/a": "a", [ODD]: "odd", other: "1" });
  await save(project, { "d/run": { text: "go", executable: true }, "d/link": { symlink: "a" } });
  const then = await project.list("d");
  await save(project, {
    "d/big.bin": null,
    "d/link": "plain",
    "d/run": { text: "go", executable: false, overwrite: true },
  });
  await save(project, { "d/a": null, "d/a/new": "n", [ODD]: null, other: "2" });
  const restore = (...flags) =>
    server.admin.ok(["restore", "--at", "2", "--project", project.name, ...flags, "--", "d", ODD]);
  const { diff } = await restore("--dry-run");
  expect(diff.files.map(({ status }) => status).join()).toBe("added,added,deleted,added,modified,modified");
  expect((await restore()).seq).toBe(5);
  expect((await project.list("d")).entries).toEqual(then.entries);
  expect(await contents(project)).toEqual({ ...(await contents(project, 2)), other: "2" });
  expect(await restore()).toMatchObject({ seq: 5, paths: [] });
  await expect(project.restore({ paths: ["d/run"], at: 1 })).rejects.toMatchObject({ code: "not-found" });
});

test("undoing a run brings back what its restore dropped", async () => {
  const project = await server.project({ "f.md": "old\n" });
  await save(project, { "f.md": "others' work\n" });
  const folder = await server.checkout(project, "ann");
  await folder.save({ own: "own\n" });
  await folder.ok("restore", "f.md", "--at", "1");
  await project.undo({ run: (await folder.ok("status")).run });
  expect(await contents(project)).toEqual({ "f.md": "others' work\n" });
});
