import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { makePdf } from "../support/documents.ts";
import { sharedServer } from "../support/shared-server.ts";

const server = sharedServer();

const pathsWith = async (project, pattern) =>
  (await project.grep({ pattern })).matches.map(({ path }) => path);
const write = (project, ...files) =>
  project.commit({ message: "Edit", files: files.map((file) => ({ ...file, overwrite: true })) });
const caches = () => readdirSync(join(server.data, "cache/search"));

async function parsed(files) {
  const project = await server.project(files);
  const pending = async () =>
    (await project.grep({ pattern: "x" })).unsearched.filter(({ status }) => status === "pending");
  await expect.poll(pending, { timeout: 60_000 }).toEqual([]);
  return project;
}

test("an accent matches however it is composed", async () => {
  const line = "café\n".normalize("NFD");
  const project = await parsed({ "a.md": line, "large.csv": line + "1,2,3\n".repeat(1_000_000) });
  for (const form of ["NFC", "NFD"])
    expect((await project.grep({ pattern: "café".normalize(form) })).matches).toHaveLength(2);
});

test("grep reads every kind of text, and names what it cannot", async () => {
  const french = "Le café de la société est fermé en été, et les employés déjeunent à côté.\r\n";
  const project = await parsed({
    "note.md": `# Menu\n${french}`,
    "legacy.txt": Buffer.from(french, "latin1"),
    "wide.txt": Buffer.from(`\ufeff${french}`, "utf16le"),
    "large.csv": `${"1,2,3\n".repeat(1_000_000)}café,4,5\n`,
    "menu.pdf": makePdf(["Cover", "Prices\nOne café"]),
    "page.html": "<html><p>A <b>caf</b>&eacute;</p></html>",
    "script.html": "<html><script>order('café')</script></html>",
    "broken.pdf": "%PDF-1.4\n\0",
    "sound.bin": Buffer.from([0, 1, 2, 3]),
  });
  const { matches, unsearched } = await server.admin.ok(["grep", "café", "--project", project.name]);
  expect(matches.map(({ path, page, line }) => [path, page, line])).toEqual([
    ["large.csv", undefined, 1_000_001],
    ["legacy.txt", undefined, 1],
    ["menu.pdf", 2, 5],
    ["note.md", undefined, 2],
    ["page.html", undefined, 1],
    ["script.html", undefined, 1],
    ["wide.txt", undefined, 1],
  ]);
  expect(unsearched).toEqual([
    { path: "broken.pdf", status: "failed", reason: expect.stringContaining("damaged") },
    { path: "sound.bin", status: "unsupported", reason: expect.any(String) },
  ]);
  expect((await project.grep({ pattern: "café", paths: ["note.md"] })).unsearched).toEqual([]);
  expect(await project.excerpt("menu.pdf", { page: 2 })).toEqual({
    path: "menu.pdf",
    page: 2,
    line: 3,
    text: "[page 2]\nPrices\nOne café",
  });
  expect((await project.excerpt("large.csv", { line: 1_000_001 })).text).toBe("café,4,5");
  expect(await project.excerpt("large.csv", { characters: 12 })).toMatchObject({
    text: "1,2,3\n1,2,3",
    next: 3,
  });
  await expect(project.excerpt("menu.pdf", { page: 3 })).rejects.toMatchObject({ code: "not-found" });
});

test("find names the source document and the page", async () => {
  const project = await parsed({
    "leases/lisbon.pdf": makePdf(["Lisbon office", "The lease ends in March 2031."]),
    "notes.md": "Lunch in the office.",
  });
  const { results } = await server.admin.ok([
    "find",
    "When does the Lisbon lease end?",
    "--limit",
    "1",
    "--project",
    project.name,
  ]);
  expect(results.map(({ path }) => path)).toEqual(["leases/lisbon.pdf"]);
  expect(results[0].passages).toContainEqual({ page: 2, text: expect.stringContaining("March 2031") });
});

test("a query sees every acknowledged change, whatever happens to the cache", async () => {
  const project = await server.project({ "start.md": "word start" });
  const held = new Map([["start.md", "word start"]]);
  const step = fc.record({
    path: fc.constantFrom("a.md", "b/c.md", "b/d.txt"),
    text: fc.option(fc.constantFrom("word one", "word two", "other"), { freq: 3 }),
    lose: fc.constantFrom("", "", "", "", "", ".", "texts", "index.db"),
  });
  const others = existsSync(join(server.data, "cache/search")) ? caches() : [];
  await project.grep({ pattern: "word" });
  const cache = join(
    server.data,
    "cache/search",
    caches().find((name) => !others.includes(name)),
  );
  for (const { path, text, lose } of fc.sample(step, { seed: 5, numRuns: 40 })) {
    if (text !== null || held.has(path))
      await write(project, text === null ? { path, delete: true } : { path, text });
    if (text === null) held.delete(path);
    else held.set(path, text);
    if (lose) rmSync(join(cache, lose), { recursive: true });
    const { matches } = await project.grep({ pattern: "word" });
    expect(matches.map((match) => [match.path, match.text])).toEqual(
      [...held].filter(([, text]) => text !== "other").sort(),
    );
  }
  await project.delete({ now: true });
  expect(existsSync(cache)).toBe(false);
});

test("a replaced document's old text is gone at once, and a restart misses nothing", async () => {
  const project = await parsed({ "a.pdf": makePdf(["old words"]), "b.md": "old note", "c.md": "kept note" });
  await write(project, { path: "a.pdf", base64: makePdf(["new words"]).toString("base64") });
  expect(await pathsWith(project, "old")).toEqual(["b.md"]);
  const sound = (path) => ({ path, base64: Buffer.from(`\0${path}`).toString("base64") });
  await write(project, sound("gone.mp3"), sound("kept.mp3"));
  await pathsWith(project, "old");
  await write(project, { path: "b.md", delete: true }, { path: "d.md", text: "new note" });
  await write(project, { path: "gone.mp3", delete: true });
  await server.stop();
  await server.start();
  await expect
    .poll(() => project.grep({ pattern: "old|new|kept" }), { timeout: 60_000 })
    .toMatchObject({
      matches: [{ path: "a.pdf" }, { path: "c.md" }, { path: "d.md" }],
      unsearched: [{ path: "kept.mp3", status: "unsupported" }],
    });
});

test("in a checkout, unsubmitted edits are searched or named, and never contradicted", async () => {
  const project = await server.project({ "a.md": "price 5", "b.md": "price 6", "sub/c.md": "price 7" });
  const folder = await server.checkout(project, "ada");
  const latin1 = Buffer.from("new\r\nprice 8 for the café\r\n", "latin1");
  folder.write({ "a.md": "cost 9", "b.md": null, "new.md": latin1, "new.pdf": "price", ".env": "price=1" });
  const { matches, unsearched } = await folder.ok("grep", "price");
  expect(matches).toEqual([
    { path: "new.md", line: 2, text: "price 8 for the café" },
    { path: "sub/c.md", line: 1, text: "price 7" },
  ]);
  expect(unsearched).toMatchObject([{ path: "new.pdf", status: "unsubmitted" }]);
  const first = await folder.ok("grep", "cost|price", "--limit", "1");
  expect(first).toMatchObject({ matches: [{ text: "cost 9" }], truncated: true });
  expect(JSON.stringify((await folder.ok("find", "price")).results)).not.toMatch(/price [56]|b\.md/);
  const inside = await folder.user.run(["grep", "-i", "PRICE", "."], { cwd: folder.path("sub") });
  expect(inside.stdout).toBe("sub/c.md:1:price 7\n");
});

test("a token searches only its own projects", async () => {
  const [own, other] = [
    await server.project({ "a.md": "open" }),
    await server.project({ "a.md": "private" }),
  ];
  expect(await pathsWith(other, "private")).toEqual(["a.md"]);
  const { sdk } = await server.agent(own, "reader", { role: "read" });
  expect(await pathsWith(sdk.project(own.name), "private")).toEqual([]);
  const outside = sdk.project(other.name);
  for (const call of [
    () => outside.grep({ pattern: "p" }),
    () => outside.find({ question: "private" }),
    () => outside.excerpt("a.md"),
  ])
    await expect(call()).rejects.toMatchObject({ status: 404 });
});

test("lists are bounded, and a bad pattern is a usage error", async () => {
  const files = Array.from({ length: 105 }, (_, index) => [`${index}.bin`, Buffer.from([0, 1])]);
  const project = await server.project({ ...Object.fromEntries(files), "a.md": "x\nx\nx" });
  const reply = await project.grep({ pattern: "x", limit: 2 });
  expect([reply.matches.length, reply.truncated, reply.unsearched.length, reply.unsearchedCount]).toEqual([
    2,
    true,
    100,
    105,
  ]);
  expect(await server.admin.json(["grep", "(", "--project", project.name])).toMatchObject({
    exit: 2,
    code: "invalid",
  });
  expect((await (await server.project()).grep({ pattern: "x" })).matches).toEqual([]);
});

test("find names a text that it reads only the start of", async () => {
  const project = await parsed({ "long.log": `${"all is well\n".repeat(750_000)}walrus\n`, "a.md": "otter" });
  expect(await project.find({ question: "walrus" })).toMatchObject({
    unsearched: [{ path: "long.log", status: "partial", reason: expect.stringContaining("grep") }],
    unsearchedCount: 1,
  });
  expect((await project.find({ question: "otter", paths: ["a.md"] })).unsearched).toEqual([]);
  expect(await project.grep({ pattern: "walrus" })).toMatchObject({
    matches: [{ path: "long.log" }],
    unsearched: [],
  });
});

test("in a terminal, find stays under 6 kB, keeps rows apart, and has one line for what it left out", async () => {
  const table = `Site | Miete\n${"Zürich | 4200 €\n".repeat(60)}`;
  const notes = Array.from({ length: 12 }, (_, at) => [`${at}.md`, `${at}\n\n${`${table}\n`.repeat(8)}`]);
  const binaries = Array.from({ length: 30 }, (_, at) => [`${at}.bin`, Buffer.from([0, at])]);
  const { name } = await parsed(Object.fromEntries([...notes, ...binaries]));
  const { stdout } = await server.admin.run(["find", "Zürich", "--project", name]);
  expect(Buffer.byteLength(stdout)).toBeLessThan(6000);
  expect(stdout.match(/^\d+\.md$/gm)).toHaveLength(10);
  expect(stdout).toContain("  Site | Miete\n    Zürich | 4200 €\n");
  expect(stdout.match(/.*\.bin.*/g)).toEqual([expect.stringMatching(/^30 files not searched/)]);
  const { results } = await server.admin.ok(["find", "Zürich", "--passages", "2", "--project", name]);
  expect(results.map(({ passages }) => passages.length)).toEqual(Array(10).fill(2));
});
