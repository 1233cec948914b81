import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { refusal } from "../support/refusal.ts";
import { binary, lines, paths, useServer } from "./support.ts";

const { team, head } = useServer();
const TEXT = lines("a");
const edited = (line, text = "changed") => TEXT.replace(`a line ${line}`, text);
const both = edited(1).replace("a line 8", "changed");
const similar = TEXT.replace("a line 5", "its own line");

/** The base, their change, mine, and the merged tree. */
const MERGES = {
  "different lines": [{ a: TEXT }, { a: edited(1) }, { a: edited(8) }, { a: both }],
  "adjacent lines": [{ a: "1\n2\n" }, { a: "x\n2\n" }, { a: "1\ny\n" }, { a: "x\ny\n" }],
  "another line ending": [{ a: "1\n2\n" }, { a: "1\r\n2\r\n" }, { a: "1\ny\n" }, { a: "1\r\ny\r\n" }],
  appends: [{ "a.log": "0\n" }, { "a.log": "0\n1\n" }, { "a.log": "0\n2\n" }, { "a.log": "0\n1\n2\n" }],
  "JSON keys": [
    { "a.json": '{"a": 0}' },
    { "a.json": '{"a": 1}' },
    { "a.json": '{"a": 0, "b": 2}' },
    { "a.json": '{"a": 1, "b": 2}' },
  ],
  "their rename": [{ a: TEXT }, { a: null, "d/b": edited(1) }, { a: edited(8) }, { "d/b": both }],
  "my rename": [{ a: TEXT }, { a: edited(1) }, { a: null, "d/b": edited(8) }, { "d/b": both }],
  "their rename into a folder of the same name": [
    { a: TEXT },
    { a: null, "a/b": TEXT },
    { a: edited(8) },
    { "a/b": edited(8) },
  ],
  "the same addition": [{}, { a: "1" }, { a: "1" }, { a: "1" }],
  "the same deletion": [{ a: "1" }, { a: null }, { a: null }, {}],
};

test.for(
  Object.keys(MERGES).flatMap((row) => [
    [row, "submit"],
    [row, "sync"],
  ]),
)("%s: merged by %s", async ([row, first]) => {
  const [base, theirs, mine, merged] = MERGES[row];
  const [project, a, b] = await team(base);
  await b.save(theirs);
  a.write(mine);
  await a[first]();
  await a.submit();
  expect([a.files(), await head(project), await a.changed()]).toEqual([merged, merged, []]);
});

/** The base, their change, mine, and the tree after `--mine`. */
const CONFLICTS = {
  "one line": [{ a: "5\n" }, { a: "6\n" }, { a: "7\n" }, { a: "7\n" }],
  "one line, identically": [{ a: "5\n" }, { a: "6\n" }, { a: "6\n" }, { a: "6\n" }],
  "one JSON key": [
    { "a.json": "{}" },
    { "a.json": '{"k":1}' },
    { "a.json": '{"k":2}' },
    { "a.json": '{"k":2}' },
  ],
  "a YAML key twice": [
    { "a.yml": "a: 1\nb: 2\n" },
    { "a.yml": "k: 1\na: 1\nb: 2\n" },
    { "a.yml": "a: 1\nb: 2\nk: 2\n" },
    { "a.yml": "k: 2\na: 1\nb: 2\n" },
  ],
  "a binary": [
    { "a.pdf": binary(0) },
    { "a.pdf": binary(1) },
    { "a.pdf": binary(2) },
    { "a.pdf": binary(2) },
  ],
  "a new file": [{}, { a: "1" }, { a: "2" }, { a: "2" }],
  "my edit, their deletion": [{ "d/a": "0" }, { d: null }, { "d/a": "2" }, { "d/a": "2" }],
  "my deletion, their edit": [{ a: "0" }, { a: "1" }, { a: null }, {}],
  "my folder, their file": [{}, { a: "1" }, { "a/x": "2" }, { "a/x": "2" }],
  "my file, their folder": [{}, { "a/x": "1", "a/y": "3" }, { a: "2" }, { a: "2" }],
  "my edit, their folder": [{ a: "0" }, { a: null, "a/x": "1" }, { a: "2" }, { a: "2" }],
  "my edit inside their file": [{ "a/x": "0" }, { a: null, "./a": "1" }, { "a/x": "2" }, { "a/x": "2" }],
  "my folder, their edit": [{ a: "0" }, { a: "1" }, { a: null, "a/x": "2" }, { "a/x": "2" }],
  "my file, their edit inside": [{ "a/x": "0" }, { "a/x": "1" }, { a: null, "./a": "2" }, { a: "2" }],
  "my rename of a line they changed": [
    { a: TEXT },
    { a: edited(1) },
    { a: null, b: edited(1, "x") },
    { b: edited(1, "x") },
  ],
  "their rename of a line I changed": [
    { a: TEXT },
    { a: null, b: edited(1) },
    { a: edited(1, "x") },
    { b: edited(1, "x") },
  ],
  "two renames": [{ a: TEXT }, { a: null, b: TEXT }, { a: null, c: TEXT }, { b: TEXT, c: TEXT }],
  "their deletion beside a rename": [
    { a: TEXT, b: similar },
    { a: null, b: null, c: TEXT },
    { b: `${similar}x\n` },
    { b: `${similar}x\n`, c: TEXT },
  ],
  "my deletion beside a rename": [
    { a: TEXT, b: similar },
    { b: `${similar}x\n` },
    { a: null, b: null, c: TEXT },
    { c: TEXT },
  ],
};

test.for(Object.keys(CONFLICTS).flatMap((row) => ["mine", "theirs", "both"].map((way) => [row, way])))(
  "%s: a conflict, settled by --%s",
  async ([row, way]) => {
    const [base, theirs, mine, afterMine] = CONFLICTS[row];
    const [project, a, b] = await team(base);
    await b.save(theirs);
    a.write(mine);
    const written = Object.values(mine).filter(Boolean);
    const { conflicts } = await refusal(way === "theirs" ? a.sync() : a.submit());
    expect(Object.values(a.files())).toEqual(expect.arrayContaining(written));
    expect((await refusal(a.submit())).conflicts).toEqual(conflicts);
    const { copies, discarded } = await a.resolve(way, ...paths(conflicts));
    for (const place of [...copies, ...discarded]) expect(existsSync(a.path(place))).toBe(true);
    await a.submit();
    const files = await head(project);
    // A rename of mine that was in no conflict still counts.
    const afterTheirs = row.startsWith("my deletion beside") ? { b: theirs.b, c: TEXT } : b.files();
    if (way === "both")
      expect([files, Object.values(files)]).toMatchObject([afterTheirs, expect.arrayContaining(written)]);
    else expect(files).toEqual(way === "mine" ? afterMine : afterTheirs);
    expect([a.files(), await a.changed(), existsSync(a.path("_conflicts"))]).toEqual([files, [], false]);
  },
);

test("the reply names the versions to read, and the working file keeps the writer's bytes", async () => {
  const [, a, b] = await team({ "n.md": "5\n", "a.pdf": binary(0), other: "0" });
  await b.save({ "n.md": "6\n", "a.pdf": binary(1), other: "1" });
  a.write({ "n.md": "7\n", "a.pdf": binary(2) });
  const reply = await a.json("submit", "-m", "Edit");
  expect(reply).toMatchObject({
    exit: 3,
    code: "conflict",
    incoming: ["other"],
    hint: expect.stringContaining("cairn resolve"),
  });
  const [pdf, note] = reply.conflicts;
  expect([note.base, note.theirs, note.path, pdf.theirs, pdf.path].map(a.read)).toEqual([
    "5\n",
    "6\n",
    "7\n",
    binary(1),
    binary(2),
  ]);
  expect(a.read(note.merged)).toMatch(/^<{7}.*^>{7}/ms);
  expect((await a.ok("status")).conflicts).toEqual(reply.conflicts);
  expect([(await a.json("resolve", "other", "--mine")).exit, (await a.json("resolve", "n.md")).exit]).toEqual(
    [1, 2],
  );
});

test("an ignored file that also arrives from the head is kept", async () => {
  const [, a, b] = await team({ ".gitignore": "out/\n" });
  a.write({ "out/r.md": "mine" });
  b.write({ "out/r.md": "theirs" });
  await b.submit({ paths: ["out/r.md"] });
  const [{ theirs }] = (await refusal(a.sync())).conflicts;
  expect([a.read("out/r.md"), a.read(theirs)]).toEqual(["mine", "theirs"]);
});

test("resolving covers only the version that was shown", async () => {
  const [project, a, b] = await team({ a: TEXT, "a.pdf": binary(0) });
  await b.save({ a: edited(1, "theirs"), "a.pdf": binary(1) });
  await refusal(a.save({ a: edited(1), "a.pdf": binary(2) }));
  await b.save({ a: edited(1, "theirs").replace("a line 8", "changed"), "a.pdf": binary(3) });
  await refusal(a.sync());
  await a.resolve("mine", "");
  const { conflicts } = await refusal(a.submit());
  expect(conflicts.map(({ theirs }) => a.read(theirs))).toEqual([binary(3)]);
  await b.save({ "a.pdf": binary(4) });
  await a.resolve("theirs", "a.pdf");
  await a.submit();
  expect([a.files(), await head(project)]).toEqual(Array(2).fill({ a: both, "a.pdf": binary(4) }));
});

test("other files can be submitted beside a conflict, which keeps its base", async () => {
  const [project, a, b] = await team({ n: "5\n", m: TEXT });
  await b.save({ n: "6\n", m: edited(1) });
  a.write({ n: "7\n", m: edited(8), x: "1", y: "1" });
  expect(await a.ok("submit", "-m", "Edit", "x")).toMatchObject({ paths: ["x"], conflicts: [{ path: "n" }] });
  const landed = await a.submit({ paths: ["y", "m"] });
  expect([landed.paths, paths(landed.conflicts)]).toEqual([["m", "y"], ["n"]]);
  expect(await head(project)).toEqual({ n: "6\n", m: both, x: "1", y: "1" });
});

test.for(["strict", "never"])("eight racing checkouts all land with replay %s", async (mode) => {
  const [project, ...desks] = await team({ "log.md": "" }, 8);
  if (mode === "never") await project.amendContract({ replay: "never" });
  for (const [index, desk] of desks.entries()) desk.append("log.md", `${index}\n`);
  const landed = await Promise.all(desks.map((desk) => desk.submit({ strict: mode === "strict" })));
  expect(landed.map(({ seq }) => seq).sort()).toEqual([2, 3, 4, 5, 6, 7, 8, 9]);
  expect(landed.filter(({ attempts }) => attempts === 1)).toHaveLength(1);
  expect((await head(project))["log.md"].trim().split("\n").sort().join("")).toBe("01234567");
});

test.for([false, true])("a counter equals its successes (strict: %s)", async (strict) => {
  const [project, ...desks] = await team({ "count.txt": "0\n" }, 8);
  const count = async (desk) => {
    for (;;) {
      const landed = await desk
        .sync()
        .then(() => desk.write({ "count.txt": `${Number(desk.read("count.txt")) + 1}\n` }))
        .then(() => desk.submit({ strict }))
        .catch((error) => expect(error.code).toBe("conflict") && undefined);
      if (landed?.paths) return;
      await desk.resolve("theirs", "count.txt");
    }
  };
  await Promise.all(desks.map(count));
  expect(await head(project)).toEqual({ "count.txt": "8\n" });
});

test("sixteen agents append, and edit their own row and key, each in one attempt", async () => {
  const ids = [...Array(16).keys()];
  const table = (state) => `id,state\n${ids.map((id) => `${id},${state}\n`).join("")}`;
  const [project, ...desks] = await team(
    { "log.md": "", "rows.csv": table("open"), "keys.json": "{}\n" },
    16,
  );
  const landed = await Promise.all(
    desks.map((desk, id) => {
      desk.append("log.md", `${id}\n`);
      desk.replace("rows.csv", `\n${id},open`, `\n${id},done`);
      return desk.save({ "keys.json": `${JSON.stringify({ [`k${id}`]: id }, null, 2)}\n` });
    }),
  );
  expect(landed.map(({ attempts }) => attempts)).toEqual(Array(16).fill(1));
  const files = await head(project);
  const inOrder = ids.toSorted((one, other) => landed[one].seq - landed[other].seq);
  expect([files["log.md"], files["rows.csv"]]).toEqual([`${inOrder.join("\n")}\n`, table("done")]);
  expect(JSON.parse(files["keys.json"])).toEqual(Object.fromEntries(ids.map((id) => [`k${id}`, id])));
  expect(landed[inOrder[1]].mergedWith[0].actors).toEqual([`agent-${inOrder[0]}`]);
});
