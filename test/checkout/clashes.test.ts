import { expect, test } from "vitest";
import { crashAt } from "../support/crash.ts";
import { refusal } from "../support/refusal.ts";
import { binary, Desk, lines, paths, useServer } from "./support.ts";

const { server, team, head } = useServer();
const TEXT = lines("a");
const whole = (base, theirs, mine) => ({ where: "the whole file", base, theirs, mine });
const named = (base, theirs, mine) => ({ where: "the file's name", base, theirs, mine });
const BYTES = expect.stringMatching(/^\(300 bytes, SHA-256 \w{12}\)$/);
const table = (a, b) => `id,state\na,${a}\nb,${b}\n`;
const cell = (row) => ({
  where: expect.stringMatching(`"${row}".*state`),
  base: "open",
  theirs: "done",
  mine: "held",
});

/** The base, their change, mine, and the clashes. */
const CLASHES = {
  cells: [
    { "t.csv": table("open", "open") },
    { "t.csv": table("done", "done") },
    { "t.csv": table("held", "held") },
    [cell("a"), cell("b")],
  ],
  "my edit, their deletion": [{ a: "0" }, { a: null }, { a: "2" }, [whole("0", null, "2")]],
  "my deletion, their edit": [{ a: "0" }, { a: "1" }, { a: null }, [whole("0", "1", null)]],
  binaries: [
    { "a.pdf": binary(0) },
    { "a.pdf": binary(1) },
    { "a.pdf": binary(2) },
    [whole(BYTES, BYTES, BYTES)],
  ],
  "two moves": [{ a: TEXT }, { a: null, b: TEXT }, { a: null, c: TEXT }, [named("a", "b", "c")]],
  "my move, their deletion": [{ a: TEXT }, { a: null }, { a: null, c: TEXT }, [named("a", null, "c")]],
  "my file, their folder": [
    { z: "0" },
    { "a/x": "1" },
    { a: "2" },
    [{ where: 'the name "a"', base: null, theirs: "a folder", mine: "a file" }],
  ],
  "my folder, their file": [
    { z: "0" },
    { a: "1" },
    { "a/x": "2" },
    [{ where: 'the name "a"', base: null, theirs: "a file", mine: "a folder" }],
  ],
};

function asChange(files, base) {
  const entries = Object.entries(files).map(([path, text]) =>
    text === null ? { path, delete: true } : { path, text },
  );
  return { message: "Edit", base, files: entries };
}

test.for(Object.keys(CLASHES))("%s: the API, sync, submit and status name the same clashes", async (row) => {
  const [base, theirs, mine, clashes] = CLASHES[row];
  const [project, a, b] = await team(base);
  await b.save(theirs);
  a.write(mine);
  const replies = [
    await refusal(project.commit(asChange(mine, 1))),
    await refusal(a.sync()),
    await refusal(a.submit()),
    await a.ok("status"),
  ];
  for (const { conflicts } of replies) {
    expect(conflicts.length).toBeGreaterThan(0);
    for (const conflict of conflicts) expect(conflict.clashes).toEqual(clashes);
  }
});

test("plain text shows each clash, and their words cannot drive the terminal", async () => {
  const [, a, b] = await team({ "t.csv": table("open", "open"), gone: "one\ntwo\n" });
  await b.save({ "t.csv": table("\x1b[2Jdone", "open"), gone: null });
  a.write({ "t.csv": table("held", "open"), gone: "one\n2\n" });
  for (const args of [["submit", "-m", "Edit"], ["sync"], ["status"]]) {
    const { stdout, stderr } = await a.user.run(args, { cwd: a.dir });
    expect(stdout + stderr).toMatch(
      /"a".*state\n +base: +open\n +theirs: \\u\{1b\}\[2Jdone\n +mine: +held\n/,
    );
    expect(stdout + stderr).toMatch(
      /whole file\n +base: +one\n +two\n +theirs: \(nothing\)\n +mine: +one\n +2\n/,
    );
  }
});

test("very many conflicts and clashes make a reply of bounded size", async () => {
  const ids = [...Array(1200).keys()];
  const files = (word) => ({
    "0.csv": `id,state\n${ids.map((id) => `${id},${word.repeat(50)}\n`).join("")}`,
    ...Object.fromEntries(ids.map((id) => [`f${id}`, `${word.repeat(500)}\n`])),
  });
  const project = await server.project(files("open"));
  await project.commit(asChange(files("done"), 1));
  const error = await refusal(project.commit(asChange(files("held"), 1)));
  expect(JSON.stringify(error).length).toBeLessThan(700_000);
  expect([error.message, error.conflicts.length]).toEqual([expect.stringContaining("1198 more"), 1000]);
  expect(error.conflicts[0].clashes.length + error.conflicts[0].moreClashes).toBe(1200);
  expect(error.conflicts.every(({ clashes }) => clashes.length > 0)).toBe(true);
});

test("a long file's clash shows the place that differs", async () => {
  const long = lines("a", 5000);
  const project = await server.project({ a: long });
  await project.commit(asChange({ a: null }, 1));
  const { conflicts } = await refusal(project.commit(asChange({ a: long.replace("line 3000", "mine") }, 1)));
  const [{ base, mine }] = conflicts[0].clashes;
  expect([base, mine]).toEqual([
    expect.stringMatching(/^….*line 3000.*…$/s),
    expect.stringContaining("a mine"),
  ]);
});

test.for([9, 40])("the reply gives the command that saves the other %i files", async (count) => {
  const [project, a, b] = await team({ "d/n": "5\n", gone: "0", file: "0" });
  await b.save({ "d/n": "6\n", "taken/x": "1" });
  const odd = { "d/-dash": "1", "it's $HOME *": "2", "d/e/ü n.md": "3" };
  const plain = Object.fromEntries([...Array(count - 4).keys()].map((id) => [`f${id}`, `${id}`]));
  a.write({ "d/n": "7\n", taken: "mine", gone: null, ...odd, ...plain });
  const inFolder = { cwd: a.path("d") };
  const { hint, heldBack } = await a.user.json(["submit", "-m", "It's `done` for $USER\n\nMore"], inFolder);
  const [, words] = /`cairn (submit [^`]+)`/.exec(hint);
  await a.sh(`cd d; ${server.command} ${words}`);
  expect(heldBack).toHaveLength(count);
  expect(await head(project)).toEqual({ "d/n": "6\n", "taken/x": "1", file: "0", ...odd, ...plain });
  expect((await project.log({})).changes[0].message).toBe("It's 'done' for $USER");
  expect(paths((await a.status()).conflicts)).toEqual(["d/n", "taken/x"]);
});

test("--skip-conflicts saves the rest at the first try", async () => {
  const [project, a, b] = await team({ n: "5\n" });
  await b.save({ n: "6\n" });
  a.write({ n: "7\n", x: "1" });
  const reply = await a.ok("submit", "-m", "Edit", "--skip-conflicts");
  expect(reply).toMatchObject({ paths: ["x"], conflicts: [{ path: "n" }] });
  expect([await head(project), a.read("n")]).toEqual([{ n: "6\n", x: "1" }, "7\n"]);
});

const list = (...items) => `# To do\n\n${items.map((item) => `- ${item}\n`).join("")}`;

test.for(["submit", "sync", "strict"])("a note that both created merges in %s", async (way) => {
  const [project, a, b] = await team({ other: "0" });
  await b.save({ "n.md": list("Call Ada") });
  a.write({ "n.md": list("Book the room") });
  if (way === "sync") await a.sync();
  await a.submit({ strict: way === "strict" });
  expect((await head(project))["n.md"]).toBe(list("Call Ada", "Book the room"));
});

test("a write onto an existing note merges only if it names a base", async () => {
  const project = await server.project({ "n.md": list("Call Ada") });
  const mine = { "n.md": list("Book the room") };
  expect(await refusal(project.commit(asChange(mine)))).toMatchObject({
    hint: expect.stringContaining("overwrite"),
    conflicts: [{ clashes: [whole(null, list("Call Ada"), mine["n.md"])] }],
  });
  const { conflicts } = await refusal(project.commit(asChange({ "n.md": null })));
  expect(conflicts[0].clashes).toEqual([whole(null, list("Call Ada"), null)]);
  expect((await project.commit(asChange(mine, 0))).merged).toEqual(["n.md"]);
});

test.for(["whole", "killed"])("a %s first checkout never merges with the note that it finds", async (how) => {
  const project = await server.project({ "n.md": list("Call Ada") });
  const a = new Desk(server.admin, server.sandbox.folder({ "n.md": list("Book the room") }));
  await a.user.run(["checkout", project.name, "."], {
    cwd: a.dir,
    env: how === "killed" ? crashAt("checkout:moved") : {},
  });
  expect(await a.json("submit", "-m", "Edit")).toMatchObject({ exit: 3, conflicts: [{ path: "n.md" }] });
  await a.ok("resolve", "n.md", "--mine");
  await a.ok("submit", "-m", "Edit");
  expect(await head(project)).toEqual({ "n.md": list("Book the room") });
});
