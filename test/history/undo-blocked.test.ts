import fc from "fast-check";
import { expect, test } from "vitest";
import { overHttp } from "../mcp/support.ts";
import { refusal } from "../support/refusal.ts";
import { textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";
import { binary, lines, save, seqsOf } from "./support.ts";

const server = sharedServer();

const run = "bad";
const json = (a, b = 0, c = 0) => ({ "c.json": `${JSON.stringify({ a, b, c }, null, 2)}\n` });
const table = (...rows) => ({ "t.csv": lines("name,status,owner", ...rows) });
const code = (...body) => ({
  "m.py": lines("def f():", ...body.map((line) => `    ${line}`), "    return a"),
});
const blockersOf = ({ conflicts }) => seqsOf({ changes: conflicts[0].blockedBy });
const placesOf = ({ conflicts }) => conflicts[0].clashes.map(({ where }) => where);

/** The first is change 1. A number undoes that change, and a list is a change of the run. */
async function history(start, ...steps) {
  const project = await server.project(start);
  for (const step of steps) {
    if (typeof step === "number") await project.undo({ seq: step });
    else await (Array.isArray(step) ? save(project, step[0], { run }) : save(project, step));
  }
  return project;
}

test.each([
  ["other keys", [json(0), [json(1)], json(1, 1), json(2, 1), json(2, 1, 1)], [4], ['key "a"']],
  ["a chain of edits", [json(0), [json(1)], json(2), json(2, 1), json(3, 1)], [5, 3], ['key "a"']],
  ["an edit that was undone", [json(0), [json(1)], json(2), json(3), 4], [3], ['key "a"']],
  ["an edit that was put back", [json(0), [json(1)], json(2), json(1), json(2)], [5], ['key "a"']],
  [
    "a place that has been cleared",
    [json(0), [json(1, 1)], json(2, 1), json(1, 1), json(1, 2)],
    [5],
    ['key "b"'],
  ],
  [
    "edits between the run's changes",
    [json(0), [json(1)], json(2), [json(2, 1)], json(2, 1, 1), json(2, 2, 1)],
    [6, 3],
    ['key "a"', 'key "b"'],
  ],
  [
    "a change of the run that was undone",
    [json(0), [json(1)], [json(2)], [json(2, 1)], 3, json(1, 2)],
    [6],
    ['key "b"'],
  ],
  ["a mend by hand", [json(0), [json(1)], [json(2)], [json(2, 1)], json(1, 1), json(1, 2)], [6], ['key "b"']],
  [
    "a sort and other cells",
    [
      table("Tax,open,al", "Leases,open,bo"),
      [table("Tax,open,al", "Leases,done,bo")],
      table("Leases,done,bo", "Tax,open,al"),
      table("Leases,late,bo", "Tax,open,al"),
      table("Leases,late,cy", "Tax,done,al"),
    ],
    [4],
    ['row "Leases", column status'],
  ],
  [
    "the next line of code",
    [code("a = 1", "b = 1"), [code("a = 2", "b = 1")], code("a = 3", "b = 1"), code("a = 3", "b = 2")],
    [3],
    [expect.stringContaining("line 2")],
  ],
  ["a rename", [json(0), [json(1)], json(2), { "d.json": { from: "c.json" } }], [3], ['key "a"']],
  ["edits before a deletion", [json(0), [json(1)], json(1, 1), { "c.json": null }], [4], ["the whole file"]],
  [
    "edits of the file that took its name",
    [json(0), [{ "c.json": null }], json(5), json(6)],
    [3],
    ["the whole file"],
  ],
  [
    "edits in the folder that took its name",
    [{ d: "1" }, [{ d: null }], { "d/e": "2" }, { "d/e": "3" }],
    [3],
    ['the name "d"'],
  ],
  [
    "a binary's new name",
    [
      { "b.bin": binary(1) },
      [{ "b.bin": binary(2) }],
      { "c.bin": { from: "b.bin" } },
      { "c.bin": binary(3) },
    ],
    [4],
    ["the whole file"],
  ],
])("only what is in the way is named, despite %s", async (_name, steps, blockers, places) => {
  const project = await history(...steps);
  const error = await refusal(project.undo({ run }));
  expect([error.conflicts.length, blockersOf(error), placesOf(error)]).toEqual([1, blockers, places]);
});

test("one edit in the way is found among many, every door names it, and undoing it clears the way", async () => {
  const others = Array.from({ length: 60 }, (_, n) => json(n < 40 ? 1 : 2, n + 1));
  const project = await history(json(0), json(1), ...others);
  await save(project, json(2, 41));
  const { name } = (await server.admin.sdk.me()).actor;
  const conflicts = [
    {
      path: "c.json",
      reason: `Change 43 (${name}) has since changed key "a".`,
      clashes: [{ where: 'key "a"', base: "1", theirs: "2", mine: "0" }],
      blockedBy: [{ seq: 43, actor: name, message: "Edit" }],
    },
  ];
  const args = ["undo", "2", "--project", project.name];
  expect(await server.admin.json(args)).toMatchObject({ exit: 3, conflicts });
  expect((await server.admin.run(args)).stderr).toMatch(/Change 43 .*key "a".*First undo change 43,/s);
  const { refused } = await overHttp(server.admin, { project: project.name });
  expect(await refused("undo", { seq: 2 })).toMatchObject({ conflicts, hint: expect.stringContaining("43") });
  await project.undo({ seq: 43 });
  await project.undo({ seq: 2 });
  expect(await textOf(project, "c.json")).toBe(json(0, 40)["c.json"]);
});

test("an undo follows its record when others have been put in another order", async () => {
  const staff = (...people) => ({
    "staff.yaml": people.map(([name, role]) => `- name: ${name}\n  team: ops\n  role: ${role}\n`).join(""),
  });
  const project = await history(
    staff(["ann", "viewer"], ["bob", "admin"]),
    staff(["ann", "admin"], ["bob", "admin"]),
    staff(["bob", "admin"], ["ann", "admin"]),
  );
  await server.admin.ok(["undo", "2", "--project", project.name]);
  expect(await textOf(project, "staff.yaml")).toBe(staff(["bob", "admin"], ["ann", "viewer"])["staff.yaml"]);
});

const KEYS = ["alpha", "beta", "gamma"];
const PRINTERS = {
  json: (cells) => `${JSON.stringify(Object.fromEntries(cells), null, 2)}\n`,
  yaml: (cells) => lines(...cells.map(([key, value]) => `${key}: ${value}`)),
  csv: (cells) => lines("name,value", ...cells.map((cell) => cell.join())),
};

test("in any history, an undo is blocked by just the later writes to its keys that still stand", async () => {
  const write = fc.record({
    keys: fc.subarray(KEYS, { minLength: 1, maxLength: 2 }),
    run: fc.constantFrom("a", "b"),
  });
  const action = fc.oneof(
    { arbitrary: write, weight: 4 },
    { arbitrary: fc.record({ pick: fc.nat(20), isRun: fc.boolean() }), weight: 4 },
    fc.constant({ isRename: true }),
    fc.constant({ isRedo: true }),
  );
  const check = async (format, actions) => {
    let [path, standing, lastUndo] = [`f.${format}`, [], undefined];
    const text = () =>
      PRINTERS[format](
        KEYS.map((key) => [key, `v${standing.findLast(({ keys }) => keys.includes(key))?.seq ?? 0}`]),
      );
    const project = await server.project({ [path]: text() });
    for (const { keys, run, pick, isRun, isRename, isRedo } of actions) {
      const seq = (await project.state()).seq + 1;
      const chosen = standing[pick % standing.length];
      if (keys) {
        [standing, lastUndo] = [[...standing, { seq, keys, run }], undefined];
        await save(project, { [path]: text() }, { run });
      } else if (isRename) {
        await save(project, { [`f${seq}.${format}`]: { from: path } });
        path = `f${seq}.${format}`;
      } else if (isRedo && lastUndo) {
        await project.undo({ seq: lastUndo.seq });
        [standing, lastUndo] = [lastUndo.standing, undefined];
      } else if (chosen) {
        const own = standing.filter((each) => (isRun ? each.run === chosen.run : each === chosen));
        const others = standing.filter((each) => !own.includes(each));
        const covers = (later, each) =>
          each.seq < later.seq && each.keys.some((key) => later.keys.includes(key));
        const blockers = others.filter((later) => own.some((each) => covers(later, each)));
        const undone = project.undo(isRun ? { run: chosen.run } : { seq: chosen.seq });
        if (blockers.length > 0)
          expect(blockersOf(await refusal(undone))).toEqual(seqsOf({ changes: blockers }).reverse());
        else [lastUndo, standing] = [{ seq: (await undone).seq, standing }, others];
      }
      expect(await textOf(project, path)).toBe(text());
    }
  };
  const histories = fc.array(action, { minLength: 8, maxLength: 14 });
  await fc.assert(fc.asyncProperty(fc.constantFrom(...Object.keys(PRINTERS)), histories, check), {
    seed: 5,
    numRuns: 30,
  });
});
