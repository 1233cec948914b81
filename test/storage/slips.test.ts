import { cpSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../src/storage/database.ts";
import { binary, count, put } from "../compaction/support.ts";
import { TestServer, textOf } from "../support/server.ts";
import { eventually } from "../support/services.ts";
import { startReceiver } from "../webhooks/receiver.ts";
import { newWiki } from "../wiki/pages.ts";

const OPTIONS = { args: ["--webhook-allow", "127.0.0.1"] };
const server = await TestServer.start(OPTIONS);
afterAll(() => server.remove());

const newPath = () => join(server.sandbox.folder(), "new");

async function backUp() {
  const dir = newPath();
  await server.admin.ok(["backup", dir, "--data", server.data]);
  return dir;
}

test("a contract that keeps less history frees none within the grace period", async () => {
  const project = await server.project();
  await project.amendContract({ compactKeep: 0 });
  await count(project, 2);
  await project.compact();
  const database = await openDatabase(join(server.data, "database", "cairn.db"));
  onTestFinished(() => database.destroy());
  const { id } = await project.state();
  const age = (table, column, key) =>
    database
      .updateTable(table)
      .set((row) => ({ [column]: row.fn("replace", [column, row.val(`"${key}":1`), row.val(`"${key}":`)]) }))
      .where("project", "=", id)
      .execute();
  await age("archives", "epochs", "closedAtMs");
  await age("heads", "notes", "shortenedAtMs");
  const { stdout } = await server.admin.run(["contract", "set", "archiveDays=9", "--project", project.name]);
  // A compaction ends with a sweep.
  await count(project, 1);
  await project.compact();
  expect(await textOf(project, "count.txt", 1)).toBe("1\n");
  expect(stdout).toContain("archiveDays=forever");
  await age("heads", "notes", "shortenedAtMs");
  await count(project, 1);
  await project.compact();
  await expect(project.read("count.txt", { at: 1 })).rejects.toMatchObject({ code: "not-found" });
});

test("a purge without --yes names what would go, and removes nothing", async () => {
  const project = await server.project({ "keys/a.txt": "a", "keys/old.txt": "old", "keys.txt": "a" });
  await put(project, { "keys/a.txt": "b", "keys/old.txt": null });
  expect(await server.admin.json(["purge", "keys", "--project", project.name])).toMatchObject({
    exit: 2,
    detail: expect.stringContaining('(3 in all) of "keys/a.txt", "keys/old.txt".'),
  });
  expect(await textOf(project, "keys/old.txt", 1)).toBe("old");
});

test("a source that is added again carries on where it was", async () => {
  const [source, { wiki }] = [await server.project({ "a.md": "A" }), await newWiki(server)];
  await wiki.addSource(source.name);
  await wiki.moveCursor(source.name, { step: 1, seq: 1 });
  for (const _ of [1, 2]) {
    await wiki.removeSource(source.name);
    await wiki.addSource(source.name);
    expect(await wiki.sources()).toMatchObject([{ cursor: { step: 1, seq: 1 } }]);
  }
});

test("removing a webhook gives the command that misses no change", async () => {
  const [project, receiver] = [await server.project({ "a.md": "A" }), await startReceiver()];
  const { id } = await project.webhooks.add({ url: receiver.url, paths: ["*.txt"] });
  const { stdout } = await server.admin.run(["webhook", "remove", id, "--project", project.name]);
  await put(project, { "b.md": "B" });
  await count(project, 1);
  const again = /cairn (webhook add .*)/.exec(stdout)[1];
  await server.sandbox.run("sh", ["-c", `node ${server.cli} ${again}`], { env: server.admin.env });
  await eventually(() => expect(receiver.seqs()).toEqual([3]));
});

test("a member who is added again has their own token back, while their agents stay ended", async () => {
  const project = await server.project({ "a.md": "A" });
  const bo = server.user((await project.addMember("bo", "write")).token);
  const agent = server.user((await bo.sdk.createToken({ name: "scribe", projects: [project.name] })).token);
  await project.removeMember("bo");
  await expect(agent.sdk.project(project.name).state()).rejects.toThrow();
  await project.addMember("bo", "write");
  expect(await textOf(bo.sdk.project(project.name), "a.md")).toBe("A");
  await expect(agent.sdk.project(project.name).state()).rejects.toThrow();
});

test("no server starts on a backup, and no restore joins a live server's objects", async () => {
  await server.project({ "a.bin": binary("large") });
  const backup = await backUp();
  const objects = join(server.data, "objects");
  const drill = ["backup", "restore", backup, "--data", newPath(), "--objects", objects];
  expect(await server.admin.json(drill)).toMatchObject({ code: "exists" });
  const mistaken = new TestServer(server.sandbox, backup);
  onTestFinished(() => mistaken.stop());
  await expect(mistaken.start()).rejects.toThrow("is a backup");
});

test("after a restore, neither a webhook's id nor an old cache passes a new change off as an old one", async () => {
  const [project, receiver] = [await server.project({ "a.md": "word one\n" }), await startReceiver()];
  await project.webhooks.add({ url: receiver.url });
  const backup = await backUp();
  await put(project, { "a.md": "word lost\n" });
  await put(project, { "b.md": "word lost\n" });
  await eventually(() => expect(receiver.seqs()).toEqual([2, 3]));
  expect((await project.grep({ pattern: "lost" })).matches).toHaveLength(2);

  const copy = new TestServer();
  await server.admin.ok(["backup", "restore", backup, "--data", copy.data]);
  await server.stop();
  cpSync(join(server.data, "cache"), join(copy.data, "cache"), { recursive: true });
  await Promise.all([server.start(OPTIONS), copy.start(OPTIONS)]);
  onTestFinished(() => copy.remove());
  const restored = copy.admin.sdk.project(project.name);
  const lines = async () => (await restored.grep({ pattern: "word" })).matches.map(({ text }) => text);
  expect(await lines()).toEqual(["word one"]);
  await put(restored, { "a.md": "word anew\n" });
  expect(await lines()).toEqual(["word anew"]);
  await eventually(() => expect(receiver.seqs()).toEqual([2, 3, 2]));
  expect(new Set(receiver.requests.map(({ headers }) => headers["webhook-id"])).size).toBe(3);
});

test("metrics are not served at the public address", async () => {
  const published = new TestServer();
  await published.start();
  const { port } = published;
  await published.stop();
  await published.serve({ args: ["--public-url", "https://cairn.example.com"] });
  onTestFinished(() => published.remove());
  const statusFor = (host) =>
    new Promise((resolve) => {
      request({ host: "127.0.0.1", port, path: "/metrics", headers: { host } }, (reply) =>
        resolve(reply.resume().statusCode),
      ).end();
    });
  expect([await statusFor("cairn.example.com"), await statusFor(`127.0.0.1:${port}`)]).toEqual([404, 200]);
});
