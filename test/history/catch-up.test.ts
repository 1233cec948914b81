import { describe, expect, onTestFinished, test } from "vitest";
import { Gateway } from "../sdk/gateway.ts";
import { sharedServer } from "../support/shared-server.ts";
import { binary, lines, ODD, save, seqsOf } from "./support.ts";

const server = sharedServer();

const asAgent = async (project, name) => (await server.agent(project, name)).sdk.project(project.name);

describe("a listing", () => {
  const paths = ["a-b", "a.txt", "a/x", "a/y/z", "a0", "b/c/d/e", ODD].sort();

  test("gives kinds and real sizes, at any seq", async () => {
    const project = await server.project({ "d/big.bin": binary(1), "d/sub/x": "x", [ODD]: "odd" });
    await save(project, { "d/link": { symlink: "big.bin" }, "d/run": { text: "go", executable: true } });
    expect((await project.list("d/")).entries).toEqual([
      { path: "d/big.bin", kind: "file", size: 3000, large: true },
      { path: "d/link", kind: "link", size: 7 },
      { path: "d/run", kind: "file", size: 2, executable: true },
      { path: "d/sub", kind: "folder" },
    ]);
    expect((await project.list("d", { at: 1 })).entries).toHaveLength(2);
    expect((await project.list("", { at: 0 })).entries).toEqual([]);
    expect((await server.admin.http("GET", project.route("/tree/"))).status).toBe(200);
    const { entries } = await server.admin.ok(["ls", "--project", project.name, "--", "-odd dir"]);
    expect(entries).toEqual([{ path: ODD, kind: "file", size: 3 }]);
    await expect(project.list("D")).rejects.toMatchObject({ code: "not-found" });
  });

  test.each([1, 2, 3])("pages by %i without a gap or a repeat", async (limit) => {
    const project = await server.project(Object.fromEntries(paths.map((path) => [path, "x"])));
    const all = async (recursive) => {
      const pages = [await project.list("", { limit, recursive })];
      while (pages.at(-1).next)
        pages.push(await project.list("", { limit, recursive, after: pages.at(-1).next }));
      return pages.flatMap(({ entries }) => entries.map(({ path }) => path));
    };
    expect(await all(true)).toEqual(paths);
    expect(await all(false)).toEqual(["-odd dir", "a-b", "a.txt", "a", "a0", "b"]);
  });
});

describe("log", () => {
  test("follows a file and a folder through renames, across pages", async () => {
    const project = await server.project({ "old/a.md": lines(1, 2, 3, 4), "old/b.md": "b\n" });
    await save(project, { "old/a.md": lines(1, 2, 3, 4, 5) });
    await save(project, { "other.md": "o\n" });
    await save(project, { "new/a.md": { from: "old/a.md" }, "new/b.md": { from: "old/b.md" } });
    await save(project, { "new/b.md": "c\n" });
    await save(project, { "new/a.md": null, [ODD]: lines(1, 2, 3, 4, 5, 6) });
    const first = await project.log({ path: ODD, limit: 2 });
    const rest = await project.log({ path: ODD, before: first.next });
    expect([...first.changes, ...rest.changes].map(({ seq, path }) => [seq, path])).toEqual([
      [6, ODD],
      [4, "new/a.md"],
      [2, "old/a.md"],
      [1, "old/a.md"],
    ]);
    expect(rest.next).toBeUndefined();
    expect(seqsOf(await project.log({ path: "new" }))).toEqual([6, 5, 4, 2, 1]);
    expect(seqsOf(await project.log({ path: "old/b.md" }))).toEqual([4, 1]);
    expect(seqsOf(await server.admin.ok(["log", "--project", project.name, "--", ODD]))).toEqual([
      6, 4, 2, 1,
    ]);
    await expect(project.log({ path: "typo" })).rejects.toMatchObject({ code: "not-found" });
  });

  test("filters by actor, run and time", async () => {
    const project = await server.project({ a: "0" });
    const [ann, bob] = [await asAgent(project, "Ann"), await asAgent(project, "bob")];
    await save(ann, { a: "1" }, { run: "one" });
    await save(bob, { a: "2" });
    await save(ann, { b: "3" }, { run: "two" });
    expect(seqsOf(await project.log({ actor: "ann" }))).toEqual([4, 2]);
    expect(seqsOf(await project.log({ actor: "Ann", path: "a" }))).toEqual([2]);
    expect(seqsOf(await project.log({ run: "two" }))).toEqual([4]);
    expect(seqsOf(await project.log({ run: "two", actor: "bob" }))).toEqual([]);
    const { changes } = await project.log();
    for (const { time } of changes) {
      expect((await project.log({ from: time })).changes).toEqual(changes.filter((one) => one.time >= time));
      expect((await project.log({ until: time })).changes).toEqual(changes.filter((one) => one.time < time));
    }
    const log = (...args) => server.admin.json(["log", "--project", project.name, ...args]);
    expect(seqsOf(await log("--since", "1h", "--actor", "bob"))).toEqual([3]);
    expect(seqsOf(await log("--since", "2"))).toEqual([4, 3]);
    expect(seqsOf(await log("--until", "2020-01-01 09:00"))).toEqual([]);
    expect((await log("--until", "2020-02-31")).exit).toBe(2);
  });
});

test("a summary groups by actor and run, stays short, and moves the cursor only from the CLI", async () => {
  const project = await server.project();
  const reader = await server.agent(project, "reader");
  for (let n = 0; n < 40; n++)
    await save(
      project,
      { [`${"long ".repeat(40)}${n}`]: "x" },
      { run: `run-${n >> 1}`, message: `${n} `.repeat(999) },
    );
  const summary = await reader.sdk.project(project.name).summary();
  expect(summary).toMatchObject({ since: 0, head: 40, omitted: 16 });
  expect(summary.runs.at(-1)).toMatchObject({ run: "run-19", changes: 2, first: 39, last: 40, files: 2 });
  expect(summary.text.length).toBeLessThan(6000);
  const summarise = async () =>
    (await reader.run(["changes", "--summary", "--project", project.name])).stdout;
  expect(await summarise()).toBe(`${summary.text}\n`);
  expect(await summarise()).toBe("No changes since 40.\n");
});

test("show prints the real bytes of any seq", async () => {
  const project = await server.project({ [ODD]: "one\r\n\x1b", "big.bin": binary(65, 300_000) });
  await save(project, { [ODD]: null });
  const show = (...args) => server.admin.run(["show", "--project", project.name, ...args]);
  expect((await show("--at", "1", "--", ODD)).stdout).toBe("one\r\n\x1b");
  expect((await show("big.bin")).stdout).toBe(binary(65, 300_000).toString());
  expect(await show("--", ODD)).toMatchObject({ code: 1, stdout: "" });
});

test("blame follows renames, and takes a new line ending for no edit", async () => {
  const project = await server.project({ "a.md": lines("one", "two", "three", "four"), "b.bin": binary(1) });
  await save(await asAgent(project, "ann"), { "a.md": lines("zero", "one", "twö", "three", "four") });
  await save(project, { "a.md": null, [ODD]: lines("zero", "one", "twö", "four", "five") });
  await save(project, { [ODD]: "zero\r\none\r\ntwö\r\nfour\r\nfive" });
  const blamed = await server.admin.ok(["blame", "--project", project.name, "--", ODD]);
  expect(blamed.lines.map(({ seq, text }) => `${seq} ${text}`)).toEqual([
    "2 zero",
    "1 one",
    "2 twö",
    "1 four",
    "3 five",
  ]);
  expect(await project.blame("a.md", { at: 2, after: 2, limit: 1 })).toMatchObject({
    lines: [{ line: 3, seq: 2, actor: { name: "ann" } }],
    next: 3,
  });
  await expect(project.blame("b.bin")).rejects.toMatchObject({ code: "invalid" });
});

test("a stray byte in a UTF-8 note changes no other line in a diff or a blame", async () => {
  const project = await server.project({ "a.md": "café\n" });
  await save(project, { "a.md": Buffer.concat([Buffer.from("café\n"), Buffer.from("it\x92s\n", "latin1")]) });
  expect((await project.diff()).files[0].hunks[0].lines).toEqual([" café", "+it\ufffds"]);
  expect((await project.blame("a.md")).lines[0]).toMatchObject({ seq: 1, text: "café" });
});

test("changes reads in one request, and makes another only to move the cursor", async () => {
  const project = await server.project({ a: "1" });
  await save(project, { a: "2" });
  const [reader, gateway] = await Promise.all([server.agent(project, "reader"), Gateway.before(server)]);
  onTestFinished(() => gateway.close());
  const changes = async (...args) => {
    const env = { CAIRN_URL: gateway.url };
    const page = await reader.ok(["changes", "--project", project.name, ...args], { env });
    return [seqsOf(page), gateway.seen.splice(0).length];
  };
  expect(await changes("--since", "1")).toEqual([[2], 1]);
  expect(await changes("--limit", "1")).toEqual([[1], 2]);
  expect(await changes()).toEqual([[2], 2]);
  expect(await changes()).toEqual([[], 1]);
});

test.each([
  ["run-5f2c", "run-5f2c"],
  ["runner", "run runner"],
])("the run %s is called a run once", async (run, words) => {
  const project = await server.project();
  await save(project, { a: "1" }, { run });
  await project.undo({ run });
  expect((await project.summary()).text).toContain(`, ${words}: change 1`);
  const { stdout } = await server.admin.run(["log", "--project", project.name]);
  expect(stdout).toContain(`: Undo ${words}\n`);
  expect(stdout).toContain(`, ${words}: Edit\n`);
});
