import { hash } from "node:crypto";
import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { afterAll, beforeAll, expect, test } from "vitest";
import { crashAt } from "../support/crash.ts";
import { makeMail, makePdf } from "../support/documents.ts";
import { expectedDocuments, lacksSampleData, sampleData } from "../support/needs.ts";
import { makeScan } from "../support/scans.ts";
import { TestServer } from "../support/server.ts";

const PATIENCE = { timeout: 90_000 };

let server: TestServer;
let database: Database.Database;
beforeAll(async () => {
  server = await TestServer.start();
  database = new Database(join(server.data, "database/cairn.db"));
  // The queue's own table tells what was parsed, and in which order.
  database.exec(`
    PRAGMA busy_timeout = 30000;
    CREATE TABLE finished (project TEXT, stage TEXT);
    CREATE TRIGGER note AFTER UPDATE OF stage ON parses WHEN new.stage != 'parse'
    BEGIN INSERT INTO finished VALUES (new.project, old.stage); END`);
});
afterAll(() => server.remove());

const idOf = (project) => database.prepare("SELECT id FROM projects WHERE name = ?").get(project.name).id;
const finished = () => database.prepare("SELECT project, stage FROM finished ORDER BY rowid").all();
const finishedIn = (project) => finished().filter((row) => row.project === idOf(project));
const storedTexts = (project) => readdirSync(join(server.data, "objects", idOf(project), "text"));
const statuses = (folder) => Object.fromEntries(folder.manifest().map(({ path, status }) => [path, status]));
const pdfs = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`${at}.pdf`, makePdf([`No. ${at}`])]));

/** Keeps jobs waiting once they reach a stage. The returned function lets them all go at one instant. */
function hold(stage) {
  database.exec(`
    CREATE TRIGGER hold AFTER ${stage === "parse" ? "INSERT" : "UPDATE OF stage"} ON parses WHEN new.stage = '${stage}'
    BEGIN UPDATE parses SET due_at = 9e14 WHERE project = new.project AND source = new.source; END`);
  return () => database.exec("DROP TRIGGER hold; UPDATE parses SET due_at = 0 WHERE due_at = 9e14");
}

async function parsedCheckout(project) {
  const folder = await server.checkout(project, "reader");
  await folder.ok("sync", "--wait-text");
  return folder;
}

/** Every file in `_parsed/` but the manifest, which must list exactly those. */
function textsIn(folder) {
  const names = readdirSync(folder.path("_parsed"), { recursive: true }).filter((name) =>
    name.endsWith(".txt"),
  );
  expect(
    folder
      .manifest()
      .flatMap(({ text }) => text ?? [])
      .sort(),
  ).toEqual(names.map((name) => `_parsed/${name}`).sort());
  return Object.fromEntries(
    names.map((name) => [
      name,
      folder
        .read(`_parsed/${name}`)
        .replace(/\[page \d\]\n/g, "")
        .trim(),
    ]),
  );
}

test("content is parsed once, however it is copied, renamed or brought back", async () => {
  const pdf = makePdf(["Once"]);
  const project = await server.project({ "a.pdf": pdf, "twin.pdf": pdf });
  const folder = await parsedCheckout(project);
  await folder.save({ "a.pdf": null, "moved/b.pdf": folder.bytes("a.pdf"), "copy.pdf": pdf });
  await folder.save({ "twin.pdf": null, moved: null, "copy.pdf": null });
  await folder.save({ "back.pdf": pdf });
  expect(textsIn(folder)).toEqual({ "back.pdf.txt": "Once" });
  expect(finishedIn(project)).toHaveLength(1);
});

test("a long text goes with the last path that holds its file, and is made again for that version", async () => {
  const inUtf16 = (word) =>
    Buffer.from(`\ufeff${`${word} ${"of text ".repeat(99)}\n`.repeat(1400)}`, "utf16le");
  const project = await server.project({ "a.txt": inUtf16("one"), "copy.txt": inUtf16("one") });
  const startOf = async (path, at) => (await project.excerpt(path, { at, characters: 100 })).text;
  const replace = async (path, word) => {
    await project.write(path, inUtf16(word), { overwrite: true });
    await startOf(path);
  };
  await startOf("a.txt");
  const [first] = storedTexts(project);
  await replace("a.txt", "two");
  await replace("a.txt", "three");
  await expect.poll(() => storedTexts(project), PATIENCE).toHaveLength(2);
  expect(storedTexts(project)).toContain(first);
  expect(await startOf("a.txt", 2)).toMatch(/^two of text/);
});

test("text never outlives or mismatches its source", async () => {
  const project = await server.project({
    "a.pdf": makePdf(["First"]),
    "d/b.pdf": makePdf(["Other"]),
    "c.html": "<p>Page</p>",
  });
  const [writer, reader] = [await parsedCheckout(project), await parsedCheckout(project)];
  const expectBoth = async (texts, ...flags) => {
    for (const folder of [writer, reader]) {
      await folder.ok("sync", ...flags);
      expect(textsIn(folder)).toEqual(texts);
    }
  };

  const release = hold("parse");
  await writer.save({ "a.pdf": makePdf(["Second"]), "c.html": "<p>New page</p>" });
  expect(textsIn(writer)).toEqual({ "d/b.pdf.txt": "Other" });
  await expectBoth({ "d/b.pdf.txt": "Other" });
  expect(statuses(reader)).toEqual({ "a.pdf": "pending", "c.html": "pending", "d/b.pdf": "ready" });
  release();
  await expectBoth(
    { "a.pdf.txt": "Second", "c.html.txt": "New page", "d/b.pdf.txt": "Other" },
    "--wait-text",
  );

  await writer.save({ "c.html": null, d: null, "e.pdf": writer.bytes("d/b.pdf") });
  await expectBoth({ "a.pdf.txt": "Second", "e.pdf.txt": "Other" });

  await reader.git("clean", "-fdx");
  expect(existsSync(reader.path("_parsed"))).toBe(false);
  rmSync(writer.path("_parsed/e.pdf.txt"));
  await expectBoth({ "a.pdf.txt": "Second", "e.pdf.txt": "Other" });

  rmSync(reader.path("_parsed/manifest.jsonl"));
  await writer.save({ "a.pdf": "%PDF-1.4\n\0", "e.pdf": null });
  await expectBoth({}, "--wait-text");
});

test("a better parser redoes old results, for checkouts and for grep", async () => {
  const project = await server.project({ "a.pdf": makePdf(["Better"]) });
  const folder = await parsedCheckout(project);
  await server.stop();
  const [name] = storedTexts(project);
  const stored = (name) => join(server.data, "objects", idOf(project), "text", name);
  writeFileSync(stored(name), "[page 1]\nW0rse!\n");
  renameSync(stored(name), stored(name.replace(/\d+$/, "0")));
  database.prepare("UPDATE parses SET parser_version = 0 WHERE project = ?").run(idOf(project));
  const state = JSON.parse(folder.read(".git/cairn/state.json"));
  folder.write({
    "_parsed/a.pdf.txt": "W0rse!",
    ".git/cairn/state.json": JSON.stringify({ ...state, parserVersion: 0 }),
  });

  await server.start();
  await folder.ok("sync", "--wait-text");
  expect(textsIn(folder)).toEqual({ "a.pdf.txt": "Better" });
  expect((await project.grep({ pattern: "Better|W0rse" })).matches.map(({ text }) => text)).toEqual([
    "Better",
  ]);
  await expect.poll(() => storedTexts(project), PATIENCE).toEqual([name]);
});

test("a damaged or unknown file gets a reason and holds up nothing, whatever its name", async () => {
  const [long, wide] = [`${"n".repeat(251)}.pdf`, `deep/${"語".repeat(83)}ab.pdf`];
  const project = await server.project({
    "0-cut.pdf": makePdf(["Cut"]).subarray(0, 60),
    "1-fake.docx": "no package",
    "2-blob": Buffer.from([0, 1, 2]),
    [long]: makePdf(["Long"]),
    [wide]: makePdf(["Wide"]),
  });
  const folder = await parsedCheckout(project);
  expect(statuses(folder)).toEqual({
    "0-cut.pdf": "failed",
    "1-fake.docx": "failed",
    "2-blob": "unsupported",
    [long]: "ready",
    [wide]: "ready",
  });
  for (const { status, reason } of folder.manifest()) expect(Boolean(reason)).toBe(status !== "ready");
  expect(Object.values(textsIn(folder)).sort()).toEqual(["Long", "Wide"]);
  expect((await folder.ok("grep", "Long|Wide")).matches.map(({ path }) => path)).toEqual([wide, long]);
  await folder.save({ [long]: null });
  expect(Object.values(textsIn(folder))).toEqual(["Wide"]);
});

test("projects take turns, and OCR comes after ordinary documents", async () => {
  const release = hold("parse");
  const scans = await server.project({ "scan.pdf": makeScan("Scanned words") });
  const busy = [await server.project(pdfs(40)), await server.project(pdfs(40))];
  // Asking for the text queues it without waiting for the follower.
  for (const project of [scans, ...busy]) await project.grep({ pattern: "x" });
  database.exec(`
    DELETE FROM finished;
    CREATE TABLE ocr_starts (waiting INTEGER);
    CREATE TRIGGER note_ocr AFTER UPDATE OF due_at ON parses WHEN old.stage = 'ocr' AND new.stage = 'ocr'
    BEGIN INSERT INTO ocr_starts SELECT count(*) FROM parses WHERE stage = 'parse' AND due_at = 0; END`);
  release();
  await expect.poll(() => finished().length, PATIENCE).toBe(82);
  const firstServed = finished()
    .slice(0, 20)
    .map(({ project }) => project);
  expect(firstServed).toEqual(expect.arrayContaining(busy.map(idOf)));
  expect(database.prepare("SELECT max(waiting) AS most FROM ocr_starts").get().most).toBe(0);
  database.exec("DROP TRIGGER note_ocr");
});

test("pages with text of their own do not wait for the OCR of the others", async () => {
  const release = hold("ocr");
  const project = await server.project({
    "mixed.pdf": makeScan("The invoice total is 4821 euros", { before: ["Typed cover"] }),
  });
  const folder = await server.checkout(project, "reader");
  const search = () => project.grep({ pattern: "Typed|4821" });
  await expect.poll(async () => (await search()).matches.length, PATIENCE).toBe(1);
  expect((await search()).unsearched).toEqual([
    { path: "mixed.pdf", status: "pending", reason: expect.stringContaining("OCR") },
  ]);
  expect((await project.diff()).files).toMatchObject([{ compared: "parsed-text", pending: true }]);
  for (const _ of ["fetched", "held"]) {
    expect((await folder.ok("sync")).pending).toBe(1);
    expect(textsIn(folder)).toEqual({ "mixed.pdf.txt": "Typed cover" });
  }
  release();
  await folder.ok("sync", "--wait-text");
  expect((await project.diff()).files[0]).not.toHaveProperty("pending");
  expect(textsIn(folder)).toEqual({ "mixed.pdf.txt": "Typed cover\nThe invoice total is 4821 euros" });
  expect(await search()).toMatchObject({ matches: [{ page: 1 }, { page: 2 }], unsearched: [] });
  await expect.poll(() => storedTexts(project), PATIENCE).toHaveLength(1);
});

test("a slow reader's reply is whole although OCR replaces an early text under it", async () => {
  const release = hold("ocr");
  const project = await server.project({
    // More than the sockets on the way can hold.
    "long.txt": Buffer.from("café au lait\n".repeat(2_000_000), "latin1"),
    "mixed.pdf": makeScan("The invoice total is 4821 euros", { before: ["Typed cover"] }),
  });
  await expect.poll(() => finishedIn(project).length, PATIENCE).toBe(2);
  const request = { at: 1, paths: ["long.txt", "mixed.pdf"] };
  const slow = await server.admin.http("POST", project.route("/texts"), request);
  release();
  await expect.poll(() => storedTexts(project).join(), PATIENCE).not.toContain("early");
  const last = (await slow.text()).trimEnd().split("\n").at(-1);
  expect(JSON.parse(last)).toMatchObject({ path: "mixed.pdf", status: "pending" });
  expect((await project.parsed("mixed.pdf", { at: 1 })).status).toBe("ready");
});

test("OCR that fails keeps the pages that needed none", async () => {
  const release = hold("ocr");
  const project = await server.project({ "mixed.pdf": makeScan("Unseen", { before: ["Typed cover"] }) });
  await expect.poll(() => finishedIn(project).length, PATIENCE).toBe(1);
  const sources = join(server.data, "objects", idOf(project), "lfs");
  for (const name of readdirSync(sources)) writeFileSync(join(sources, name), "%PDF-1.4\n");
  release();
  const folder = await parsedCheckout(project);
  expect(statuses(folder)).toEqual({ "mixed.pdf": "partial" });
  expect(textsIn(folder)).toEqual({ "mixed.pdf.txt": "Typed cover" });
});

test("a source that is missing for a while is tried again, but not for ever", async () => {
  const release = hold("parse");
  const files = { "back.pdf": makePdf(["Back"]), "lost.pdf": makePdf(["Lost"]) };
  const project = await server.project(files);
  const rows = database.prepare("SELECT stage, setbacks FROM parses WHERE project = ?");
  const jobs = () => rows.all(idOf(project));
  await expect.poll(jobs, PATIENCE).toHaveLength(2);
  const objects = join(server.data, "objects", idOf(project));
  const [back, lost] = Object.values(files).map((bytes) => {
    const isIt = (name) => name.endsWith(hash("sha256", bytes));
    return join(objects, readdirSync(objects, { recursive: true }).find(isIt));
  });
  renameSync(back, `${back}.away`);
  rmSync(lost);
  release();
  await expect
    .poll(() => jobs().every((job) => job.stage === "parse" && job.setbacks > 0), PATIENCE)
    .toBe(true);

  // The waits are skipped, and so are the tries in the middle.
  renameSync(`${back}.away`, back);
  database.exec("UPDATE parses SET setbacks = 4 WHERE setbacks > 0");
  const stages = () => {
    database.exec("UPDATE parses SET due_at = 0 WHERE setbacks > 0");
    return jobs().map(({ stage }) => stage);
  };
  await expect.poll(stages, PATIENCE).toEqual(["done", "done"]);
  expect((await parsedCheckout(project)).manifest()).toMatchObject([
    { path: "back.pdf", status: "ready" },
    { path: "lost.pdf", status: "failed", reason: "The stored file is missing." },
  ]);
});

test("work survives a kill", async () => {
  const release = hold("parse");
  const project = await server.project(pdfs(6));
  await server.stop();
  await server.start({ env: crashAt("parse:text-stored") });
  release();
  expect((await server.running).signal).toBe("SIGKILL");
  await server.start();
  expect(Object.values(textsIn(await parsedCheckout(project))).sort()).toEqual(
    [0, 1, 2, 3, 4, 5].map((at) => `No. ${at}`),
  );
});

test.skipIf(lacksSampleData())(
  "real documents reach a checkout with the status and the text expected",
  async () => {
    await server.admin.ok(["create", "real", "--from", join(sampleData, "documents")]);
    const folder = await parsedCheckout({ name: "real" });
    const manifest = new Map(folder.manifest().map((entry) => [entry.path, entry]));
    for (const { file, status, contains } of expectedDocuments()) {
      expect.soft(manifest.get(file)?.status, file).toBe(status);
      for (const phrase of contains)
        expect.soft(folder.read(`_parsed/${file}.txt`).replace(/\s+/g, " "), file).toContain(phrase);
    }
  },
);

test("mail and Word's XML are known by their content, where the name says nothing", async () => {
  const project = await server.project({
    "inbox/message": makeMail("=?utf-8?q?Kran_f=C3=BCr?="),
    "letter.xml":
      '<w:wordDocument xmlns:w="w"><w:body><w:p><w:r><w:t>Dear</w:t></w:r></w:p></w:body></w:wordDocument>',
    "pom.xml": "<project/>",
    Makefile: "all: build\n",
  });
  const folder = await parsedCheckout(project);
  expect(statuses(folder)).toEqual({ "inbox/message": "ready", "letter.xml": "ready" });
  expect(folder.read("_parsed/letter.xml.txt")).toBe("Dear\n");
});
