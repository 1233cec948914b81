import { describe, expect, test } from "vitest";
import { overHttp } from "../mcp/support.ts";
import { sharedServer } from "../support/shared-server.ts";
import { binary, contents, lines, save, seqsOf } from "./support.ts";

const server = sharedServer();

const run = "nightly";
const asAgent = async (project, name) => (await server.agent(project, name)).sdk.project(project.name);
const state = (value, rest = "x") => ({ "s.yaml": `state: ${value}\nrest: ${rest}\n` });
const note = (...items) => ({ "n.md": lines("# Notes", "", ...items.map((item) => `- ${item}`)) });

describe("undoing a run takes back what is left", () => {
  /** A number undoes that change. */
  const cases = {
    "after its last change was undone": [state("a"), [run, state("b")], [run, state("c")], 3, state("a")],
    "after its first change was undone": [
      state("a"),
      [run, state("b")],
      [run, state("b", "y")],
      2,
      state("a"),
    ],
    "after one of its equal lines was undone": [
      note("start"),
      [run, note("start", "done")],
      [run, note("start", "done", "done")],
      2,
      note("start"),
    ],
    "after one of its equal lines was undone, and another wrote the same": [
      note("start"),
      [run, note("start", "done")],
      [run, note("start", "done", "done")],
      2,
      [undefined, note("start", "done", "done")],
      note("start", "done"),
    ],
    "after a change was undone and brought back around the next": [
      note("start"),
      [run, note("start", "a")],
      2,
      [run, note("start", "b")],
      3,
      note("start"),
    ],
    "after its deletion was undone and brought back": [
      state("a"),
      [run, { "s.yaml": null }],
      2,
      3,
      state("a"),
    ],
    "after an item was removed from before another's": [
      note("a"),
      [run, { ...note("a", "wrong"), own: "1" }],
      [undefined, note("a", "wrong", "theirs")],
      [undefined, note("first", "a", "theirs")],
      note("first", "a", "theirs"),
    ],
    "after its rename was undone": [
      note("a"),
      [run, note("a", "b")],
      [run, { "m.md": { from: "n.md" } }],
      [run, { "m.md": { append: "- c\n" } }],
      3,
      note("a"),
    ],
    "after one of two edits was mended": [
      state("a"),
      [run, state("b", "y")],
      [undefined, state("a", "y")],
      state("a"),
    ],
    "after a value was put back to the start": [
      state("a"),
      [run, state("b")],
      [run, state("c", "y")],
      [undefined, state("a", "y")],
      state("a"),
    ],
    "after a value was put back halfway": [
      state("a"),
      [run, state("b")],
      [run, state("c")],
      [undefined, state("b", "theirs")],
      state("a", "theirs"),
    ],
    "after an item that it added and reworded was removed": [
      note("a"),
      [run, note("a", "call the bank")],
      [run, note("a", "call the bank today", "c")],
      [undefined, note("a", "c", "theirs")],
      note("a", "theirs"),
    ],
    "after a file that it added and edited was deleted": [
      state("a"),
      [run, { "t.py": "1\n", ...state("b") }],
      [run, { "t.py": "2\n" }],
      [undefined, { "t.py": null }],
      state("a"),
    ],
    "after a file that it deleted was brought back and edited": [
      state("a"),
      [run, state("b")],
      [run, { "s.yaml": null }],
      [undefined, state("b")],
      [undefined, state("b", "theirs")],
      state("a", "theirs"),
    ],
    "after a binary was put back": [
      { "b.bin": binary(1) },
      [run, { "b.bin": binary(2), own: "1" }],
      [run, { "b.bin": binary(3) }],
      [undefined, { "b.bin": binary(1) }],
      { "b.bin": binary(1).toString() },
    ],
    "but not another's edit that it once made and took back itself": [
      state("idle"),
      [run, state("busy")],
      [run, state("idle", "y")],
      [undefined, state("busy", "y")],
      state("busy"),
    ],
    "but not another's file that it once made and deleted itself": [
      state("a"),
      [run, { claim: "taken\n" }],
      [run, { claim: null, ...state("b") }],
      [undefined, { claim: "taken\n" }],
      { ...state("a"), claim: "taken\n" },
    ],
  };

  test.each(Object.entries(cases))("%s", async (_name, [start, ...steps]) => {
    const project = await server.project(start);
    for (const step of steps.slice(0, -1))
      await (typeof step === "number"
        ? project.undo({ seq: step })
        : save(project, step[1], { run: step[0] }));
    const { seq } = await project.undo({ run });
    expect(await contents(project)).toEqual(steps.at(-1));
    expect(await project.undo({ run })).toMatchObject({ seq, paths: [], undoneBy: seq });
  });

  test("when it goes on after an undo, and when it holds an agent's own undos", async () => {
    const project = await server.project(note("start"));
    const agent = await asAgent(project, "ann");
    await save(project, { kept: "1" });
    await save(agent, note("start", "a"));
    const [{ run }] = (await project.log()).changes;
    await agent.undo({ run });
    await save(agent, note("start", "b"));
    await agent.undo({ seq: 2 });
    await project.undo({ run });
    expect(await contents(project)).toEqual({ ...note("start"), kept: "1" });
    expect((await project.log()).changes[0].undoes).toEqual([6, 5]);
    expect((await agent.undo({ run })).paths).toEqual([]);
  });
});

describe("a run belongs to its actor", () => {
  async function twoRuns() {
    const project = await server.project({ x: "x" });
    const [ann, bob] = [await server.agent(project, "Ann"), await server.agent(project, "bob")];
    await save(ann.sdk.project(project.name), { a: "a" }, { run });
    await save(bob.sdk.project(project.name), { b: "b" }, { run });
    const cli = (user, ...args) => user.json([...args, "--run", run, "--project", project.name]);
    return { project, ann, bob, cli };
  }

  test("an agent means its own, also when it asks twice", async () => {
    const { project, ann, bob, cli } = await twoRuns();
    expect(seqsOf(await cli(ann, "log"))).toEqual([2]);
    expect((await cli(ann, "undo")).paths).toEqual(["a"]);
    expect((await cli(ann, "undo")).paths).toEqual([]);
    expect(await contents(project)).toEqual({ x: "x", b: "b" });
    const { ok } = await overHttp(bob, { project: project.name });
    expect(seqsOf(await ok("changes", { run }))).toEqual([3]);
    expect(await ok("undo", { run, actor: "Ann" })).toMatchObject({ paths: [], undoneBy: 4 });
    expect((await ok("undo", { run })).paths).toEqual(["b"]);
  });

  test("anyone else is asked whose", async () => {
    const { project, cli } = await twoRuns();
    expect(await cli(server.admin, "undo")).toMatchObject({
      exit: 2,
      hint: expect.stringMatching(/Ann.*bob/),
    });
    const { refused } = await overHttp(server.admin, { project: project.name });
    expect((await refused("undo", { run })).hint).toMatch(/^Add `actor` .*Ann.*bob/);
    expect(seqsOf(await cli(server.admin, "log"))).toEqual([3, 2]);
    expect(await cli(server.admin, "undo", "--actor", "cy")).toMatchObject({ code: "not-found" });
    expect((await cli(server.admin, "undo", "--actor", "ann")).paths).toEqual(["a"]);
    expect((await project.summary({ since: 1 })).runs).toMatchObject([{ undone: 1 }, { undone: 0 }, {}]);
    await expect(project.undo({ seq: 3, actor: "bob" })).rejects.toMatchObject({ code: "invalid" });
  });

  test("two people's agents of one name are told apart", async () => {
    const { project, cli } = await twoRuns();
    const { token } = await server.admin.ok([
      "member",
      "add",
      "dana",
      "--role",
      "write",
      "--project",
      project.name,
    ]);
    const hers = await server.user(token).sdk.createToken({ name: "bob", projects: [project.name] });
    await save(server.user(hers.token).sdk.project(project.name), { d: "d" }, { run });
    expect(await cli(server.admin, "undo", "--actor", "bob")).toMatchObject({
      exit: 2,
      hint: expect.stringContaining("dana/bob"),
    });
    expect(seqsOf(await project.log({ actor: "dana/bob" }))).toEqual([4]);
    expect((await cli(server.admin, "undo", "--actor", "dana/bob")).paths).toEqual(["d"]);
  });
});
