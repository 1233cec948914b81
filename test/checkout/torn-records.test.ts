import { readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { crashAt } from "../support/crash.ts";
import { refusal } from "../support/refusal.ts";
import { binary, lines, paths, useServer } from "./support.ts";

const { team, head } = useServer();
const START = { "log.md": "start\n", "d/gone": "0", "d/plain": lines("p"), "a.pdf": binary(0), old: "0" };
const TEARS = {
  empty: () => "",
  "without keys": () => "{}",
  short: (bytes) => bytes.subarray(0, bytes.length / 2),
  "zero-filled": (bytes) => Buffer.alloc(bytes.length),
};

/** Tears the files in `.git` whose names match. */
function tear(desk, pattern, how = "empty") {
  const files = readdirSync(desk.path(".git"), { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => join(desk.path(".git"), name))
    .filter((file) => statSync(file).isFile());
  expect(files).not.toEqual([]);
  for (const file of files) {
    const [bytes, { mtimeMs }] = [readFileSync(file), statSync(file)];
    rmSync(file);
    writeFileSync(file, TEARS[how](bytes));
    utimesSync(file, mtimeMs / 1000, mtimeMs / 1000);
  }
}

async function expectClean(desk) {
  expect(await desk.git("status", "--short")).toBe("");
  await desk.git("fsck", "--strict");
  await desk.git("log");
}

test.for([
  ["the JSON files", "empty", /^cairn\/.*\.json$/],
  ["the JSON files", "zero-filled", /^cairn\/.*\.json$/],
  ["the state", "without keys", /^cairn\/state.json$/],
  ["the index", "short", /^cairn\/index$/],
  ["all in .git/cairn", "empty", /^cairn\//],
  ["Git's refs and index", "empty", /^(HEAD$|index$|refs\/)/],
  ["Git's refs, index and settings", "zero-filled", /^(HEAD$|index$|refs\/|shallow|config|info\/)/],
  ["Git's objects", "empty", /^objects\//],
  ["Git's objects", "short", /^objects\//],
  ["Git's objects and both indexes", "zero-filled", /^objects\/|index$/],
])("with %s %s, the next commands keep every edit and add none", async ([, how, pattern]) => {
  const [project, a, b] = await team(START);
  await a.download("a.pdf");
  await b.save({ "log.md": "start\nfirst\n" });
  await a.save({ saved: "1" });
  await b.save({ "log.md": "start\nfirst\ntheirs\n", "d/plain": `theirs\n${lines("p")}`, old: null });
  a.append("log.md", "mine\n");
  a.write({ "d/gone": null, mine: "1" });
  tear(a, pattern, how);
  await a.ok("sync");
  expect((await a.ok("submit", "-m", "Edit")).paths).toEqual(["d/gone", "log.md", "mine"]);
  const expected = {
    "log.md": "start\nfirst\ntheirs\nmine\n",
    "d/plain": `theirs\n${lines("p")}`,
    "a.pdf": binary(0),
    saved: "1",
    mine: "1",
  };
  expect([a.files(), await head(project)]).toEqual([expected, expected]);
  await expectClean(a);
});

const note = (first, last) => `${first}\n${lines("n")}${last}\n`;

test.for([
  ["the state", /^cairn\/state.json$/],
  ["the kept blobs", /^cairn\/bases\//],
  ["the kept blobs and Git's objects", /^(cairn\/bases|objects)\//],
  ["all in .git/cairn", /^cairn\//],
])("a conflict stays open with %s empty", async ([, pattern]) => {
  const [project, a, b] = await team({ n: note("old", "old"), other: "0" });
  await b.save({ n: note("theirs", "theirs") });
  await refusal(a.save({ n: note("mine", "old"), other: "1" }));
  tear(a, pattern);
  expect(paths((await refusal(a.submit())).conflicts)).toEqual(["n"]);
  await a.resolve("mine", "n");
  await a.submit();
  expect(await head(project)).toEqual({ n: note("mine", "theirs"), other: "1" });
});

test.for([
  ["journal", "sync:state-saved"],
  ["journal", "sync:index-drafted"],
  ["submission", "submit:answered"],
])("with the %s empty at %s, no line is doubled", async ([name, point]) => {
  const [project, a, b] = await team({ "log.md": "start\n", plain: "0" });
  await b.save({ "log.md": "start\ntheirs\n", plain: "1" });
  a.append("log.md", "mine\n");
  await a.user.run(name === "journal" ? ["sync"] : ["submit", "-m", "Edit"], {
    cwd: a.dir,
    env: crashAt(point),
  });
  tear(a, new RegExp(`${name}.json`));
  // Where nothing tells whether the file has been merged, the writer is asked.
  const { conflicts } = await a.submit().catch((error) => error);
  if (conflicts.length > 0) await a.resolve(name === "journal" ? "mine" : "theirs", "log.md");
  await a.submit();
  expect(await head(project)).toEqual({ "log.md": "start\ntheirs\nmine\n", plain: "1" });
});

test("a line that was cut short in Git's list of shallow commits does not spoil the next", async () => {
  const [, a, b] = await team({ n: "0" });
  for (const n of ["1", "2"]) await b.save({ n });
  a.append(".git/shallow", "0123456789");
  await a.sync();
  await expectClean(a);
});

test("a staged file that is torn is not put in place", async () => {
  const [project, a, b] = await team({ plain: "0", other: "0" });
  await b.save({ plain: "11", added: "11" });
  await a.user.run(["sync"], { cwd: a.dir, env: crashAt("sync:journalled") });
  tear(a, /^cairn\/stage\//, "short");
  await a.save({ other: "1" });
  expect([a.files(), await head(project)]).toEqual(Array(2).fill({ plain: "11", added: "11", other: "1" }));
});

test("where the disk has ignored flushes, torn and vanished working files get their versions back", async () => {
  const long = lines("l", 1000);
  const files = { empty: long, short: long, zeros: long, "d/vanished": long, shortened: long };
  const [project, a, b] = await team({});
  await b.save(files);
  await a.sync();
  const shortened = lines("l", 999);
  a.write({ empty: "", short: long.slice(0, 4096), zeros: Buffer.alloc(long.length), d: null, shortened });
  tear(a, /^cairn\/.*\.json$/);
  utimesSync(a.dir, 1, 1);
  const repaired = ["d/vanished", "empty", "short", "zeros"];
  await a.checkout.diff();
  expect((await a.status()).repaired).toEqual(repaired);
  expect(await a.sh(`${a.user.server.command} status`)).toContain("discarded/");
  const submitted = await a.submit();
  expect(submitted).toMatchObject({ paths: ["shortened"], repaired });
  expect(submitted.discarded.map(a.read)).toEqual([long.slice(0, 4096)]);
  expect((await a.sync()).repaired).toEqual([]);
  expect([a.files(), await head(project)]).toEqual(Array(2).fill({ ...files, shortened }));
});

test("a checkout that no longer names its project says what to do", async () => {
  const [project, a] = await team({ n: "0" }, 1);
  a.write({ mine: "1" });
  tear(a, /^(config|cairn\/state.json)$/);
  expect(JSON.stringify(await a.json("status"))).toContain("cairn checkout NAME .");
  a.write({ ".git": null });
  await a.ok("checkout", project.name, ".");
  expect((await a.ok("submit", "-m", "Edit")).paths).toEqual(["mine"]);
});
