import { hash, randomBytes } from "node:crypto";
import {
  chmodSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import type { ProjectClient } from "../../src/client/index.ts";
import { openDatabase } from "../../src/storage/database.ts";
import { Cluster, flagsOf } from "../support/cluster.ts";
import { makePdf } from "../support/documents.ts";
import { lacks } from "../support/needs.ts";
import { TestServer, textOf } from "../support/server.ts";
import { AWS_ENV, eventually, lacksMoto, Minio, Moto, Postgres } from "../support/services.ts";

const VIDEO = randomBytes(300_000);
let server: TestServer;
let backup: string;
let deal: ProjectClient;
let agent: Awaited<ReturnType<TestServer["agent"]>>;

const cairn = (...args) => server.admin.json(args, { env: AWS_ENV });
const newPath = () => join(server.sandbox.folder(), "new");
const append = (project, line, id) =>
  project.commit({ message: line, files: [{ path: "log.md", append: `${line}\n` }] }, { id });

/** A project with an archive, a large file, parsed text, an agent and its cursor. */
beforeAll(async () => {
  server = await TestServer.start();
  deal = await server.project({ "video.bin": VIDEO, "report.pdf": makePdf(["Revenue was 5,120"]) });
  await server.project();
  await deal.amendContract({ compactKeep: 1 });
  agent = await server.agent(deal, "analyst");
  for (const line of ["a", "b", "c"]) await append(deal, line, line);
  await deal.compact();
  await append(deal, "d");
  await agent.sdk.project(deal.name).moveCursor(3);
  await (await agent.checkout(deal)).ok("sync", "--wait-text");
  backup = newPath();
  expect(await cairn("backup", backup, "--data", server.data)).toMatchObject({
    exit: 0,
    projects: 2,
    changes: 5,
  });
});
afterAll(() => server.remove());

async function restored(from, storage = {}, ...flags) {
  const copy = new TestServer();
  const args = flagsOf(storage);
  expect(await cairn("backup", "restore", from, "--data", copy.data, ...args, ...flags)).toMatchObject({
    exit: 0,
  });
  expect(await cairn("verify", "--data", copy.data, ...args)).toMatchObject({ exit: 0, faults: [] });
  await copy.start({ args, env: AWS_ENV });
  onTestFinished(() => copy.remove());
  return copy;
}

async function expectTheDeal(copy) {
  const project = copy.admin.sdk.project(deal.name);
  expect(await project.changes({ since: 0 })).toEqual(await deal.changes({ since: 0 }));
  expect(await textOf(project, "log.md", 2)).toBe("a\n");
  expect(VIDEO.equals((await project.read("video.bin")).bytes)).toBe(true);
  expect(await append(project, "b", "b")).toMatchObject({ seq: 3 });
  const analyst = copy.user(agent.token);
  expect(await analyst.sdk.project(deal.name).cursor()).toBe(3);
  const desk = await analyst.checkout(deal);
  expect(desk.read("_parsed/report.pdf.txt")).toContain("5,120");
  expect(await desk.save({ "new.md": "new\n" })).toMatchObject({ seq: 6 });
}

test("a backup is private, and comes back whole", async () => {
  expect(statSync(backup).mode & 0o777).toBe(0o700);
  await expectTheDeal(await restored(backup));
});

test("nothing is written over, and a wrong address is no empty server", async () => {
  expect(await cairn("backup", backup, "--data", server.data)).toMatchObject({ code: "exists" });
  expect(await cairn("backup", "restore", backup, "--data", server.data)).toMatchObject({ code: "exists" });
  const nowhere = newPath();
  expect(await cairn("backup", newPath(), "--data", nowhere)).toMatchObject({ code: "not-found" });
  expect(await cairn("verify", "--data", nowhere)).toMatchObject({ code: "not-found" });
  expect(await cairn("backup", "restore", nowhere, "--data", newPath())).toMatchObject({ code: "not-found" });
  expect(existsSync(nowhere)).toBe(false);
});

test("verifying a backup checks the backup, whatever storage the variables name", async () => {
  const env = { CAIRN_DB: join(newPath(), "other.db"), CAIRN_REPOS: newPath(), CAIRN_CELL: "other" };
  expect(await server.admin.json(["verify", "--data", backup], { env })).toMatchObject({
    exit: 0,
    projects: 2,
  });
});

test("a second cell's restore names the projects that the control plane does not know", async () => {
  const db = join(newPath(), "control.db");
  const cluster = await Cluster.start(db);
  onTestFinished(() => cluster.remove());
  const [east] = await cluster.addCell("east", 1);
  await cluster.addCell("west", 1, { "cell-capacity": 0 });
  const [older, newer, target] = [newPath(), newPath(), join(newPath(), "control.db")];
  await cairn("backup", older, "--data", newPath(), "--db", db, "--cell", "west");
  const { name } = await eventually(() => cluster.front.project({ "a.md": "a" }));
  await cairn("backup", newer, "--data", east.data, ...flagsOf({ ...east.settings, role: undefined }));
  const restore = (dir, cell) =>
    cairn("backup", "restore", dir, "--data", newPath(), "--db", target, "--cell", cell);
  expect(await restore(older, "west")).toMatchObject({ exit: 0, leftOut: [] });
  expect(await restore(newer, "east")).toMatchObject({ exit: 0, leftOut: [name] });
});

test("a purge that the first cell's restore has seen also stops the second cell's", async () => {
  const db = join(newPath(), "control.db");
  const cluster = await Cluster.start(db);
  onTestFinished(() => cluster.remove());
  const [east] = await cluster.addCell("east", 1);
  await cluster.addCell("west", 1, { "cell-capacity": 0 });
  const project = await eventually(() => cluster.front.project({ "a.md": "a", "key.txt": "swordfish" }));
  const [ofEast, ofWest, target] = [newPath(), newPath(), join(newPath(), "control.db")];
  await cairn("backup", ofEast, "--data", east.data, ...flagsOf({ ...east.settings, role: undefined }));
  await cairn("backup", ofWest, "--data", newPath(), "--db", db, "--cell", "west");
  await project.purge("key.txt");
  await cluster.remove();
  const restore = (dir, cell, ...flags) =>
    cairn("backup", "restore", dir, "--data", newPath(), "--db", target, "--cell", cell, ...flags);
  expect(await restore(ofWest, "west")).toMatchObject({ exit: 0, revocations: { purged: [] } });
  renameSync(dirname(db), `${dirname(db)}.old`);
  expect(await restore(ofEast, "east")).toMatchObject({ detail: expect.stringContaining("Files purged") });
  expect(await restore(ofEast, "east", "--with-purged")).toMatchObject({
    exit: 0,
    revocations: { purged: [project.name] },
  });
});

describe.skipIf(lacks("postgres") || lacks("minio") || lacksMoto())("one machine grows into many", () => {
  let services = [];
  beforeAll(async () => {
    services = await Promise.all([new Postgres().start(), new Minio().start(), new Moto().start()]);
  });
  afterAll(() => Promise.all(services.map((service) => service.remove())));

  test.each(["PostgreSQL", "DynamoDB"])("onto %s and S3, and back", async (kind) => {
    const [postgres, minio, moto] = services;
    const storage = {
      db: await postgres.newDatabase(),
      ledger: kind === "DynamoDB" ? moto.newTable() : await postgres.newDatabase(),
      objects: await minio.newBucket(),
      repos: newPath(),
    };
    const grown = await restored(backup, storage);
    const again = newPath();
    expect(await cairn("backup", again, "--data", grown.data, ...flagsOf(storage))).toMatchObject({
      exit: 0,
    });
    await expectTheDeal(grown);
    await expectTheDeal(await restored(again, {}, "--newer", storage.db));
  });
});

test("a backup among writes, compactions, purges and deletions holds all that was acknowledged", async () => {
  const busy = await restored(backup);
  const project = await busy.project({ "log.md": "" });
  await project.amendContract({ compactKeep: 2 });
  let [acknowledged, isOver] = [0, false];
  const repeat = async (step) => {
    for (let turn = 0; !isOver; turn++) await step(turn);
  };
  const work = Promise.all([
    repeat(async (turn) => {
      acknowledged = (await append(project, String(turn))).seq;
    }),
    repeat(async () => {
      await project.commit({
        message: "Oops",
        files: [{ path: "x.bin", base64: `AAAA${randomBytes(90).toString("base64")}` }],
      });
      await project.compact();
      await project.purge("x.bin");
    }),
    repeat(async () => (await busy.project({ "a.md": "a" })).delete({ now: true })),
  ]);
  await eventually(() => expect(acknowledged).toBeGreaterThan(20));
  const [before, dir] = [acknowledged, newPath()];
  const outcome = await cairn("backup", dir, "--data", busy.data);
  isOver = true;
  await work;
  expect(outcome).toMatchObject({ exit: 0 });
  const copy = (await restored(dir, {}, "--with-purged")).admin.sdk.project(project.name);
  const { seq } = await copy.state();
  expect(seq).toBeGreaterThanOrEqual(before);
  expect(await textOf(copy, "log.md")).toBe(await textOf(project, "log.md", seq));
});

test("clients notice a restore, also once the server has passed their change again, and keep their files", async () => {
  const copy = await restored(backup);
  const project = copy.admin.sdk.project(deal.name);
  const desk = await copy.admin.checkout(deal);
  await desk.save({ "mine.md": "submitted\n" });
  const feed = project.follow({ since: 5 });
  expect((await feed.next()).value.seq).toBe(6);
  desk.write({ "draft.md": "not yet\n" });
  const files = desk.files();

  await copy.stop();
  rmSync(copy.data, { recursive: true });
  await cairn("backup", "restore", backup, "--data", copy.data);
  await copy.start();
  for (const line of ["other", "history", "now"]) {
    for (const command of [["sync"], ["submit", "-m", "More"]])
      expect(await desk.json(...command)).toMatchObject({ code: "diverged" });
    await append(project, line);
  }
  await expect(feed.next()).rejects.toMatchObject({ code: "diverged" });

  // A purge also leaves a checkout with files that the server lacks, but only those may be dropped.
  await project.purge("log.md");
  expect(await desk.json("sync")).toMatchObject({ code: "diverged" });
  expect(desk.files()).toEqual(files);
});

describe("damage", () => {
  const find = (dir, pattern) =>
    join(
      dir,
      readdirSync(dir, { recursive: true }).find((name) => pattern.test(name)),
    );
  const videoIn = (dir) => find(dir, new RegExp(hash("sha256", VIDEO)));
  const flip = (file) => {
    const bytes = readFileSync(file);
    bytes[bytes.length >> 1] ^= 1;
    chmodSync(file, 0o600);
    writeFileSync(file, bytes);
  };
  const inLedger = (change) => async (dir) => {
    const database = await openDatabase(join(dir, "database", "cairn.db"));
    await change(database).execute();
    await database.destroy();
  };
  async function damaged(harm) {
    const dir = newPath();
    cpSync(backup, dir, { recursive: true });
    await harm(dir);
    return dir;
  }

  test.each([
    ["objects", "is missing", (dir) => rmSync(videoIn(dir))],
    ["objects", "is damaged", (dir) => flip(videoIn(dir))],
    ["objects", "parsed text", (dir) => rmSync(find(dir, /text\/./))],
    ["repository", "Epoch 1", (dir) => flip(find(dir, /1\.git.*\.pack$/))],
    ["repository", "Epoch 2", (dir) => rmSync(find(dir, /2\.git.*\.pack$/))],
    ["ledger", "lacks change 2", inLedger((db) => db.deleteFrom("changes").where("seq", "=", 2))],
    [
      "ledger",
      "Change 5 names",
      inLedger((db) => db.updateTable("changes").set({ commit_id: "0" }).where("seq", "=", 5)),
    ],
    [
      "ledger",
      "does not list",
      inLedger((db) => db.deleteFrom("large_files").where("size", "=", VIDEO.length)),
    ],
    ["ledger", "no head", inLedger((db) => db.deleteFrom("heads").where("seq", "=", 5))],
  ])("to the %s is named: %s", async (store, words, harm) => {
    expect(await cairn("verify", "--data", await damaged(harm))).toMatchObject({
      exit: 1,
      faults: [{ project: deal.name, store, detail: expect.stringContaining(words) }],
    });
  });

  test("makes a backup incomplete, which is restored only on request", async () => {
    const dir = newPath();
    const made = await cairn("backup", dir, "--data", await damaged((data) => flip(videoIn(data))));
    const named = expect.stringContaining(`in ${deal.name}, "video.bin" is damaged`);
    expect(made).toMatchObject({ exit: 1, detail: named });
    expect(await cairn("verify", "--data", dir)).toMatchObject({ exit: 1 });
    const copy = new TestServer();
    const restore = ["backup", "restore", dir, "--data", copy.data];
    expect(await cairn(...restore)).toMatchObject({ exit: 1, detail: expect.stringContaining("incomplete") });
    expect(await cairn(...restore, "--incomplete")).toMatchObject({ exit: 0, projects: 2, changes: 5 });
    await copy.start();
    onTestFinished(() => copy.remove());
    const project = copy.admin.sdk.project(deal.name);
    await expect(project.read("video.bin")).rejects.toThrow();
    await project.upload("video.bin", VIDEO);
    await expectTheDeal(copy);
  });

  test("to a file in a backup costs only that file, and the restore says so", async () => {
    const dir = await damaged((data) => flip(videoIn(data)));
    expect(await cairn("backup", "restore", dir, "--data", newPath())).toMatchObject({
      exit: 1,
      changes: 5,
      lacks: [expect.stringContaining('"video.bin" is damaged')],
    });
  });
});
