import { expect, test, vi } from "vitest";
import { commit, seqOf } from "../server/support.ts";
import { makePdf } from "../support/documents.ts";
import { textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";
import { overHttp } from "./support.ts";

const server = sharedServer();
const lines = (count, word = "line") =>
  Array.from({ length: count }, (_, at) => `${word} ${at + 1}\n`).join("");

async function open(files) {
  const project = await server.project(files);
  const theirs = async (path, text) => commit(project, [{ path, text, overwrite: true }]);
  const parsed = () =>
    vi.waitFor(async () => expect((await project.grep({ pattern: "x" })).unsearchedCount).toBe(0), 60_000);
  return { project, theirs, parsed, ...(await overHttp(server.admin, { project: project.name })) };
}

test("a stale write is merged or refused, and never overwrites", async () => {
  const { project, theirs, ok, refused } = await open({ "a.txt": lines(9) });
  await theirs("a.txt", lines(9).replace("line 1", "theirs"));

  const merged = await ok("write", { path: "a.txt", text: lines(9).replace("line 9", "mine"), base: 1 });
  expect(await textOf(project, "a.txt")).toMatch(/^theirs\n.*mine\n$/s);
  // As a base, either seq would hide the other writer's line from the next write.
  expect(merged).toMatchObject({ seq: 3, mergedWith: [{ path: "a.txt" }] });
  expect(merged).not.toHaveProperty("base");
  expect(await ok("write", { path: "a.txt", text: lines(9), base: 1 })).not.toHaveProperty("base");

  for (const [name, input] of [
    ["write", { text: "all mine\n" }],
    ["edit", { old: "line 1", new: "mine", base: 1 }],
    ["delete", { base: 1 }],
  ]) {
    const problem = await refused(name, { path: "a.txt", ...input });
    expect(problem, name).toMatchObject({ code: "conflict", conflicts: [{ path: "a.txt" }] });
  }
  expect(await seqOf(project)).toBe(3);
  expect((await ok("delete", { path: "a.txt", base: 3 })).paths).toEqual(["a.txt"]);
});

test("a repeat with the same key applies once", async () => {
  const { project, ok, refused } = await open({ a: "x\n" });
  for (const [name, input] of [
    ["edit", { path: "a", old: "x", new: "xx", base: 1 }],
    ["append", { path: "a", text: "y\n" }],
    ["undo", { seq: 3 }],
  ]) {
    const first = await ok(name, { ...input, key: name });
    expect(await ok(name, { ...input, key: name })).toEqual(first);
  }
  expect([await seqOf(project), await textOf(project, "a")]).toEqual([4, "xx\n"]);
  expect((await refused("append", { path: "a", text: "z\n", key: "append" })).code).toBe("invalid");
});

test("edit names absent and ambiguous text, and keeps how the file was saved", async () => {
  const { project, ok, refused } = await open({ "a.csv": "\ufeffa,1\r\nb,1\r\n" });
  const edit = { path: "a.csv", new: "$&", base: 1 };
  expect((await refused("edit", { ...edit, old: "c" })).detail).toContain("is not in the file");
  expect((await refused("edit", { ...edit, old: "1" })).detail).toContain("lines 1 and 2");
  const { base } = await ok("edit", { ...edit, old: "1", all: true });
  await ok("edit", { ...edit, old: "$&\nb", new: "2\nc", base });
  expect(await textOf(project, "a.csv")).toBe("\ufeffa,2\r\nc,$&\r\n");

  const read = await ok("read", { path: "a.csv" });
  await ok("write", { path: "a.csv", text: "z,2\nc,$&\n", base: read.base });
  expect(await textOf(project, "a.csv")).toBe("\ufeffz,2\r\nc,$&\r\n");
});

test("lines that end in CR alone are counted, by grep and by read", async () => {
  const large = `${"1,2,3\r".repeat(1_000_000)}pear,2\r`;
  const { project, parsed, ok } = await open({ "a.csv": "apple,1\rpear,2\r", "large.csv": large });
  await parsed();
  const { matches } = await ok("grep", { pattern: "^pear,2$" });
  expect(matches.map(({ line }) => line)).toEqual([2, 1_000_001]);
  for (const { path, line } of matches) expect((await ok("read", { path, line })).text).toBe("pear,2\n");
  await ok("edit", { path: "a.csv", old: "1\npear", new: "1\nplum", base: 1 });
  expect(await textOf(project, "a.csv")).toBe("apple,1\rplum,2\r");
});

test("documents and other encodings are read as text, and cannot be damaged", async () => {
  const french = "Le café coûte très cher à Genève.\n";
  const { project, parsed, ok, refused, pages } = await open({
    "r.pdf": makePdf(["Opening words", "Revenue was 5,120"]),
    "p.html": `<html><p>${"word ".repeat(4000)}end</p>${lines(1500, "<p>item")}</html>`,
    "latin.txt": Buffer.from(french, "latin1"),
    "wide.txt": Buffer.from(`\ufeff${french}`, "utf16le"),
  });
  await parsed();
  const page = await ok("read", { path: "r.pdf", page: 2 });
  expect(page).toMatchObject({ parsed: true, page: 2, text: "[page 2]\nRevenue was 5,120\n" });
  expect((await ok("find", { question: "revenue" })).results[0].path).toBe("r.pdf");
  expect((await ok("read", { path: "p.html", raw: true })).text).toMatch(/^<html>/);
  const whole = (await project.excerpt("p.html", { characters: 100_000 })).text;
  expect((await pages("read", { path: "p.html" })).map(({ text }) => text).join("")).toBe(`${whole}\n`);

  for (const path of ["latin.txt", "wide.txt"]) expect((await ok("read", { path })).text).toBe(french);
  for (const path of ["r.pdf", "latin.txt", "wide.txt"]) {
    expect(await ok("read", { path })).not.toHaveProperty("base");
    expect((await refused("write", { path, text: "x", base: 1 })).code).toBe("invalid");
  }
});

test("a long file comes in parts of one version", async () => {
  const text = `${lines(3000)}${"é".repeat(20_000)}\nno newline`;
  const { theirs, ok, refused, pages } = await open({ long: text });
  expect((await pages("read", { path: "long" })).map((part) => part.text).join("")).toBe(text);
  const { next } = await ok("read", { path: "long", line: 7, lines: 2 });
  await theirs("long", "gone\n");
  expect(await ok("read", { path: "long", ...next, lines: 1 })).toMatchObject({ base: 1, text: "line 9\n" });
  expect((await refused("read", { path: "long", line: 2 })).detail).toContain("has no line 2");
});

test("`next` leads through every list and diff, with nothing lost or repeated", async () => {
  const name = (at) => `${"long-name-".repeat(6)}${at}`;
  const paths = Array.from({ length: 330 }, (_, at) => `top/${name(at)}/a.md`).sort();
  const { project, theirs, ok, pages } = await open(
    Object.fromEntries(paths.map((path) => [path, "apple\n"])),
  );
  const gathered = async (tool, input, field) => {
    const all = await pages(tool, input);
    expect(all.length, tool).toBeGreaterThan(1);
    return all.flatMap((page) => page[field]);
  };
  const pathsOf = async (...call) => (await gathered(...call)).map(({ path }) => path).sort();
  expect(await pathsOf("list", { recursive: true }, "entries")).toEqual(paths);
  expect(await pathsOf("list", { path: "top/" }, "entries")).toHaveLength(330);
  expect(await pathsOf("grep", { pattern: "apple" }, "matches")).toEqual(paths);
  expect(new Set(await pathsOf("find", { question: "apple" }, "results")).size).toBe(100);
  expect((await gathered("diff", { to: 1 }, "text")).join("")).toBe(
    (await project.diff({ to: 1, limit: 1000 })).patch,
  );
  expect(await ok("undo", { seq: 1, dryRun: true })).toMatchObject({ pathsCount: expect.any(Number) });

  for (let seq = 2; seq <= 70; seq++) await theirs(name(0), `${seq}\n`);
  expect((await gathered("changes", {}, "changes")).map(({ seq }) => seq)).toEqual(
    Array.from({ length: 70 }, (_, at) => 70 - at),
  );
});

test("move takes a file or a folder, and replaces nothing", async () => {
  const { project, ok, refused } = await open({
    "a.md": "A\n",
    "b.md": "B\n",
    "in/c.md": "C\n",
    "in/d/e.md": "E\n",
  });
  const first = await ok("move", { path: "a.md", to: "notes/a.md", key: "once" });
  expect(await ok("move", { path: "a.md", to: "notes/a.md", key: "once" })).toEqual(first);
  await ok("move", { path: "in/", to: "out", key: "folder" });
  expect((await refused("move", { path: "b.md", to: "out/c.md" })).code).toBe("conflict");
  expect((await refused("move", { path: "absent.md", to: "x.md" })).code).toBe("not-found");
  expect((await refused("move", { path: "b.md", to: "../b.md" })).code).toBe("contract");
  const { entries } = await project.list("", { recursive: true });
  expect(entries.map(({ path }) => path)).toEqual(["b.md", "notes/a.md", "out/c.md", "out/d/e.md"]);
  expect(await textOf(project, "out/c.md")).toBe("C\n");
});
