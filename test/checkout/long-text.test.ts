// Text that is long enough to be merged in excerpts, stored in parts, and sent as its changed part.

import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { LargeFiles } from "../../src/client/sdk/large-files.ts";
import { MAX_ENGINE_BYTES } from "../../src/merge/large/limits.ts";
import { blobId } from "../../src/model/version.ts";
import { overHttp } from "../mcp/support.ts";
import { refusal } from "../support/refusal.ts";
import { textOf } from "../support/server.ts";
import { useServer } from "./support.ts";

const { server, desk } = useServer();
const entry = (n, state = "open") => `${n},job ${n * 7},${state},${"é.".repeat(20)}\n`;
const entries = (from, to) => Array.from({ length: to - from }, (_, at) => entry(from + at)).join("");
const LONG = `id,name,state,note\n${entries(0, 30_000)}`;
const finished = (text, ...numbers) =>
  numbers.reduce((all, n) => all.replace(entry(n), entry(n, "done")), text);
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

async function start(path, content = LONG, maxTextBytes = 1024 ** 2) {
  const project = await server.project();
  await project.amendContract({ maxTextBytes });
  const commit = (file) => project.commit({ message: "Edit", files: [{ path, ...file }] });
  const { seq } = await commit({ base64: Buffer.from(content).toString("base64") });
  const open = async (name) => {
    const opened = await desk(project, name);
    await opened.download(path);
    return opened;
  };
  const expectHead = async (bytes) =>
    expect(Buffer.from(bytes).equals((await project.read(path)).bytes)).toBe(true);
  return { project, seq, commit, open, expectHead };
}

test.for([
  ["a.log", Buffer.from],
  ["a.csv", Buffer.from],
  ["a.txt", Buffer.from],
  ["wide.log", utf16],
])("two checkouts append to %s, and the first append is undone", async ([path, encode]) => {
  const { project, open, expectHead } = await start(path, encode(LONG));
  const [a, b] = [await open("a"), await open("b")];
  const { seq } = await a.save({ [path]: encode(LONG + entry(50_000)) });
  await b.save({ [path]: encode(LONG + entry(60_000)) });
  expect(b.bytes(path).equals(encode(LONG + entry(50_000) + entry(60_000)))).toBe(true);
  const { diff } = await project.undo({ seq, dryRun: true });
  expect(diff.patch).toContain(`@@ -29999,5 +29999,4 @@`);
  await project.undo({ seq });
  await expectHead(encode(LONG + entry(60_000)));
  const { lines } = await project.blame(path, { after: 30_000 });
  expect(lines.map((line) => [line.seq, `${line.text}\n`])).toEqual([
    [seq - 1, entry(29_999)],
    [seq + 1, entry(60_000)],
  ]);
});

test("sixteen writers at once all land, each line once", async () => {
  const { project, seq, commit } = await start("a.log");
  const added = Array.from({ length: 16 }, (_, n) => entry(50_000 + n));
  await Promise.all(
    added.map((line, n) => commit(n % 2 ? { append: line } : { text: LONG + line, base: seq })),
  );
  const text = await textOf(project, "a.log");
  expect(text.startsWith(LONG)).toBe(true);
  expect(
    text
      .slice(LONG.length)
      .split(/(?<=\n)/)
      .sort(),
  ).toEqual(added);
  expect((await project.state()).usage.storedBytes).toBeLessThan(6 * Buffer.byteLength(LONG));
});

test.for([
  ["grows past", entries(0, 100), entries(0, 30_000)],
  ["shrinks below", entries(0, 30_000), entries(29_900, 30_000)],
])("a log that %s the limit merges with an append, in either order", async ([, base, other]) => {
  for (const isAppendFirst of [true, false]) {
    const { seq, commit, expectHead } = await start("a.log", base);
    const texts = [other, `${base}more\n`];
    for (const text of isAppendFirst ? texts.reverse() : texts) await commit({ text, base: seq });
    const isGrowth = other.startsWith(base);
    await expectHead(
      isGrowth && isAppendFirst ? `${base}more\n${other.slice(base.length)}` : `${other}more\n`,
    );
  }
});

test("rows are edited, compared, synced and settled by key", async () => {
  const { project, seq, commit, open, expectHead } = await start("a.csv");
  const a = await open("a");
  const replace = (n) => ({ old: `\n${entry(n)}`, new: `\n${entry(n, "done")}` });
  await commit({ replace: replace(9000), base: seq });
  await commit({ replace: replace(20_000), base: seq });
  expect((await project.diff({ path: "a.csv" })).files[0].edits).toEqual([
    { where: 'row "20000", column state', before: "open", after: "done" },
  ]);
  expect((await refusal(commit({ replace: { old: ",done,", new: "" } }))).message).toContain(
    "9002 and 20002",
  );

  a.write({ "a.csv": finished(LONG, 25_000).replace(entry(9000), entry(9000, "lost")) });
  expect((await a.json("diff")).patch).toContain(`+${entry(25_000, "done")}`);
  const [{ clashes }] = (await refusal(a.sync())).conflicts;
  expect(clashes.map(({ where }) => where)).toEqual(['row "9000", column state']);
  await a.resolve("mine", "a.csv");
  await a.submit();
  await expectHead(finished(LONG, 20_000, 25_000).replace(entry(9000), entry(9000, "lost")));
});

test("a clash in text too long for the engine is settled, and MCP's tools work on that text", async () => {
  const rows = (n, state = "open") => `${n},job ${n * 7},${state},${"a long note ".repeat(27)}\n`;
  const text = `id,name,state,note\n${Array.from({ length: 98_000 }, (_, n) => rows(n)).join("")}`;
  const edited = (states) =>
    Object.entries(states).reduce(
      (all, [n, state]) => all.replace(`\n${rows(n)}`, `\n${rows(n, state)}`),
      text,
    );
  expect(text.length).toBeGreaterThan(MAX_ENGINE_BYTES);
  const project = await server.project();
  const a = await desk(project, "a");
  await a.save({ "a.csv": text });
  const { ok, pages } = await overHttp(server.admin, { project: project.name });
  const { base, text: shown } = await ok("read", { path: "a.csv", line: 9002, lines: 1 });
  expect(shown).toContain("9000,job 63000,open");
  for (const n of [5000, 9000])
    await ok("edit", { path: "a.csv", base, old: `job ${n * 7},open`, new: `job ${n * 7},done` });
  const { seq } = await ok("append", { path: "a.csv", text: rows(98_000) });
  await ok("undo", { seq });
  expect(JSON.stringify(await pages("diff", { path: "a.csv", from: 1, to: 2 }))).toContain(
    "+5000,job 35000,done",
  );

  const [{ clashes, merged }] = (await refusal(a.save({ "a.csv": edited({ 7000: "new", 9000: "lost" }) })))
    .conflicts;
  expect(clashes.map(({ where }) => where)).toEqual(['row "9000", column state']);
  expect(a.read(merged)).toContain("<<<<<<<");
  await a.resolve("mine", "a.csv");
  await a.submit();
  const right = edited({ 5000: "done", 7000: "new", 9000: "lost" });
  expect(Buffer.from(right).equals((await project.read("a.csv")).bytes)).toBe(true);
}, 180_000);

test("a secret is found in the new bytes of a long log, and where they meet the old", async () => {
  const [head, tail] = ["cairn_0123456789", "abcdef".repeat(9)];
  const { project, commit, open } = await start("a.log", `${LONG}${head}`);
  const a = await open("a");
  a.append("a.log", `${tail}\n`);
  const file = { oid: hash("sha256", a.bytes("a.log")), size: a.bytes("a.log").length };
  await new LargeFiles(project).upload([{ ...file, file: a.path("a.log"), path: "a.log" }]);
  for (const change of [{ lfs: file, overwrite: true }, { replace: { old: head, new: head + tail } }])
    expect((await refusal(commit(change))).violations[0].rule).toBe("secrets");
});

test("a secret is found that an append completes", async () => {
  const { commit } = await start("a.out", `${LONG}-----BEGIN PRIVATE KEY-----`);
  expect((await refusal(commit({ append: "\nMIIE\n" }))).violations[0].rule).toBe("secrets");
});

test("long text in Git travels as its changed part, and Git reads what is stored", async () => {
  const { project, seq, commit, open, expectHead } = await start("a.log", LONG, 5 * 1024 ** 2);
  const [a, b] = [await open("a"), await open("b")];
  await a.save({ "a.log": `${LONG}one\n` });
  await b.save({ "a.log": finished(LONG, 7) });
  await a.sync();
  const both = `${finished(LONG, 7)}one\n`;
  expect([a.read("a.log") === both, await a.changed(), await b.changed()]).toEqual([true, [], []]);
  const clone = await server.admin.clone(project);
  expect(clone.read("a.log") === both).toBe(true);
  execFileSync("git", ["fsck", "--strict"], { cwd: a.dir, stdio: "pipe" });

  const update = await server.admin.http(
    "GET",
    `/v1/projects/${project.name}/update?seq=${seq + 1}&shorten=true`,
  );
  expect((await update.arrayBuffer()).byteLength).toBeLessThan(4000);
  const keeps = { start: Buffer.byteLength(LONG), end: 0, blob: blobId(Buffer.from(`${LONG}two\n`)) };
  const two = { base64: btoa("two\n"), base: seq, keeps };
  for (const wrong of [{ base: seq + 2 }, { base: undefined }, { keeps: { ...keeps, end: 1 } }])
    expect((await refusal(commit({ ...two, ...wrong }))).code).toBe("invalid");
  await commit(two);
  await expectHead(`${both}two\n`);
});
