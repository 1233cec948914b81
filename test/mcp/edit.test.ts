import { expect, test } from "vitest";
import { commit, seqOf } from "../server/support.ts";
import { textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";
import { overHttp } from "./support.ts";

const server = sharedServer();

/** A file that was read at change 1, and that another has changed since. */
async function stale(path, base, theirs) {
  const project = await server.project({ [path]: base });
  await commit(project, [{ path, text: theirs, base: 1 }]);
  return { project, ...(await overHttp(server.admin, { project: project.name })) };
}

test.each([
  ["a.md", "Ana calls the bank on Monday.\n", "Bo calls the bank on Monday.\n", "Monday", "Friday"],
  ["a.md", "Call the bank\n", "Call the bank today\n", "Call the bank", "Ring the bank"],
  ["a.md", "- Owner: Ana, status: open\n- Other\n", "- Owner: Bo, status: open\n- Other\n", "open", "done"],
  [
    "a.md",
    "The lease that Ana signed\nruns until May.\n",
    "The lease that Bo signed\nruns until May.\n",
    "May",
    "June",
  ],
  ["a.md", "田中さんは月曜日に来ます。\n", "鈴木さんは月曜日に来ます。\n", "月曜", "金曜"],
  ["a.txt", "alpha beta gamma\r\nend\r\n", "ALPHA beta gamma\r\nend\r\n", "gamma", "GAMMA"],
  [
    "a.py",
    "def f():\n    go(tries=3, wait=10)\n",
    "def f():\n    go(tries=5, wait=10)\n",
    "wait=10",
    "wait=20",
  ],
  ["a.json", '{"note": "Ana pays in May"}\n', '{"note": "Bo pays in May"}\n', "May", "June"],
  ["a.csv", "id,note\n1,Ana pays in May\n2,x\n", "id,note\n2,x\n1,Bo pays in May\n", "May", "June"],
])("an edit applies after another change to its line: %s %j", async (path, base, theirs, old, fresh) => {
  const { project, ok } = await stale(path, base, theirs);
  const result = await ok("edit", { path, old, new: fresh, base: 1 });
  expect(await textOf(project, path)).toBe(theirs.replace(old, fresh));
  expect(result.mergedWith).toMatchObject([{ path }]);
  expect(result).not.toHaveProperty("base");
});

test.each([
  ["both count", "a.txt", "count: 5\n", "count: 6\n", "count: 5", "count: 6"],
  ["the number grew", "a.txt", "count: 5\n", "count: 50\n", "count: 5", "count: 6"],
  ["the number got a fraction", "a.md", "We have 5.\n", "We have 5.5.\n", "have 5", "have 6"],
  ["the number got a sign", "a.md", "It is 5 degrees.\n", "It is -5 degrees.\n", "5", "6"],
  ["both add the same", "a.md", "Invite Ana today.\n", "Invite Ana and Bo today.\n", "Ana", "Ana and Bo"],
  ["both add one key", "a.json", '{"a": 1}\n', '{"a": 1, "b": 2}\n', '"a": 1', '"a": 1, "b": 3'],
  ["rows trade values", "a.csv", "id,state\n1,open\n2,done\n", "id,state\n1,done\n2,open\n", "open", "late"],
  [
    "records trade values",
    "a.yaml",
    "- id: a\n  state: open\n- id: b\n  state: done\n",
    "- id: a\n  state: done\n- id: b\n  state: open\n",
    "state: open",
    "state: late",
  ],
  [
    "lines trade values",
    "a.dat",
    "job a is open\njob b is done\n",
    "job a is done\njob b is open\n",
    "open",
    "late",
  ],
  [
    "one sentence's parts trade values",
    "a.md",
    "Ana is in and Bo is out.\n",
    "Ana is out and Bo is in.\n",
    "is in",
    "is ill",
  ],
  [
    "another row took its place",
    "a.csv",
    "id,state\n1,open\n2,done\n",
    "id,state\n3,open\n2,done\n",
    "open",
    "late",
  ],
  [
    "another item took its place",
    "a.md",
    "- Task 1: open\n- Task 2: done\n",
    "- Task 3: open\n- Task 2: done\n",
    "open",
    "late",
  ],
  [
    "another block took its place",
    "a.ini",
    "[a]\nstate=open\n",
    "[b]\nstate=open ; new\n",
    "state=open",
    "state=late",
  ],
  ["it now occurs twice", "a.md", "Ana pays in May.\n", "Bo pays in May.\n\nMay is soon.\n", "May", "June"],
])("an edit is a conflict where %s", async (_, path, base, theirs, old, fresh) => {
  const { project, refused } = await stale(path, base, theirs);
  const { conflicts } = await refused("edit", { path, old, new: fresh, base: 1 });
  expect(conflicts).toMatchObject([{ path, clashes: [{ where: expect.any(String) }] }]);
  expect(await seqOf(project)).toBe(2);
});

test("such an edit follows a file that was moved", async () => {
  const { project, ok } = await stale(
    "a.md",
    "# Rent\n\nPaid yearly.\n\nAna pays in May.\n",
    "# Rent\n\nPaid yearly.\n\nBo pays in May.\n",
  );
  await commit(project, [{ path: "b.md", from: "a.md" }]);
  expect((await ok("edit", { path: "a.md", old: "May", new: "June", base: 1 })).paths).toEqual(["b.md"]);
  expect(await textOf(project, "b.md")).toContain("Bo pays in June.");
});

test("a repeat of such an edit applies once, though its old text is still there", async () => {
  const { project, ok } = await stale("a.md", "Ana pays in May.\n", "Bo pays in May.\n");
  const edit = { path: "a.md", old: "May", new: "early May", base: 1, key: "k" };
  const first = await ok("edit", edit);
  await commit(project, [{ path: "a.md", text: "Cy pays in May.\n", base: 3 }]);
  expect(await ok("edit", edit)).toEqual(first);
  expect(await seqOf(project)).toBe(4);
});

test("of agents that race on one line, all land with their own word, and one with the same", async () => {
  const words = ["one", "two", "three", "four"];
  const project = await server.project({ "a.md": `Say ${words.join(" ")} now.\n`, "n.txt": "count: 5\n" });
  const { ok, client } = await overHttp(server.admin, { project: project.name });
  await Promise.all(words.map((old) => ok("edit", { path: "a.md", old, new: old.toUpperCase(), base: 1 })));
  expect(await textOf(project, "a.md")).toBe("Say ONE TWO THREE FOUR now.\n");
  const count = () =>
    client.callTool({ name: "edit", arguments: { path: "n.txt", old: "5", new: "6", base: 1 } });
  expect((await Promise.all(words.map(count))).filter(({ isError }) => !isError)).toHaveLength(1);
});

test("many long clashes fit a result, and show where they differ", async () => {
  const table = (word) =>
    `id,note\n${Array.from({ length: 40 }, (_, id) => `${id},${"same ".repeat(150)}${word}\n`).join("")}`;
  const { refused } = await stale("a.csv", table("base"), table("theirs"));
  const [{ clashes, moreClashes }] = (await refused("write", { path: "a.csv", text: table("mine"), base: 1 }))
    .conflicts;
  expect(clashes.length + moreClashes).toBe(40);
  for (const side of ["base", "theirs", "mine"])
    expect(clashes[0][side]).toMatch(new RegExp(`^….* ${side}$`));
});
