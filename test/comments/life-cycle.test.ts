import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { binary, count, filesHolding, put, QUICK_SWEEPS } from "../compaction/support.ts";
import { Cluster, flagsOf } from "../support/cluster.ts";
import { lacks } from "../support/needs.ts";
import { TestServer, textOf } from "../support/server.ts";
import { AWS_ENV, lacksMoto, Minio, Moto, Postgres } from "../support/services.ts";

const soon = (look) => expect.poll(look, { timeout: 60_000 });
const isReadable = (project, at) =>
  project.list("", { at }).then(
    () => true,
    () => false,
  );

async function started(service) {
  await service.start();
  onTestFinished(() => service.remove());
  return service;
}

/** Takes a project through freeing, a fork and a purge. Gives it, and checks that hold for a restored copy too. */
async function liveALife(server) {
  const project = await server.project({
    "a.md": "The fee is 40.\n",
    "old.md": "The code is swordfish.\n",
    "sent.bin": binary("sent"),
  });
  await project.labels.add({ name: "sent" });
  await project.comments.add({ path: "a.md", quote: "40", text: "Too low" });
  await project.comments.add({ path: "old.md", quote: "swordfish", text: "Take swordfish out" });
  await put(project, { "a.md": "Terms\n\nThe fee is 40.\n", "sent.bin": binary("later") });
  await project.commit({
    message: "Move",
    base: 2,
    files: [
      { path: "b.md", from: "a.md" },
      { path: "key.md", from: "old.md" },
    ],
  });
  await count(project, 3);
  await project.labels.add({ name: "five", at: 5 });
  await project.amendContract({ compactKeep: 0, archiveDays: 0 });
  await project.compact();
  await soon(() => isReadable(project, 2)).toBe(false);
  expect((await project.state()).archive).toMatchObject({ epochs: 2, oldestSeq: 6 });

  await put(project, { "b.md": "Offer\nTerms\n\nThe fee is 45.\n" });
  await project.comments.add({ path: "b.md", line: 1, text: "Later" });
  await project.fork("trial", { at: 6 });
  await project.fork("as-sent", { at: "sent" });
  const trial = server.admin.sdk.project("trial");
  await trial.comments.add({ path: "b.md", text: "Own" });
  await trial.compact();
  expect((await trial.comments.list()).comments).toMatchObject([
    { path: "b.md", line: 3 },
    { path: "key.md" },
    { text: "Own" },
  ]);
  const asSent = server.admin.sdk.project("as-sent");
  expect((await asSent.comments.list()).comments).toMatchObject([
    { path: "a.md", line: 1 },
    { path: "old.md" },
  ]);
  expect((await asSent.labels.list()).labels).toMatchObject([{ name: "sent" }]);
  for (const fork of [trial, asSent]) {
    expect(await textOf(fork, "sent.bin", "sent")).toBe("\0sent\0");
    await fork.delete({ now: true });
  }
  for (const path of ["key.md", "old.md"]) await project.purge(path);
  await project.rename("final");

  return async (copy) => {
    const same = copy.admin.sdk.project(project.name);
    expect((await same.comments.list({ all: true })).comments).toMatchObject([
      { path: "b.md", line: 4, now: "45" },
      { text: "Later" },
    ]);
    expect([await textOf(same, "sent.bin", "sent"), await textOf(same, "count.txt", "five")]).toEqual([
      "\0sent\0",
      "5\n",
    ]);
    const { events } = await same.events();
    expect([events.at(-1).type, JSON.stringify(events).includes("swordfish")]).toEqual([
      "project.renamed",
      false,
    ]);
    return same;
  };
}

async function restoredFrom(server, storage) {
  const [backup, copy] = [join(server.sandbox.folder(), "backup"), new TestServer()];
  await server.admin.ok(["backup", backup, "--data", server.data, ...flagsOf(storage)], { env: AWS_ENV });
  await server.admin.ok(["backup", "restore", backup, "--data", copy.data, "--keep-access"]);
  expect(await server.admin.ok(["verify", "--data", copy.data])).toMatchObject({ faults: [] });
  return started({ start: () => copy.start(), remove: () => copy.remove() }).then(() => copy);
}

test("freeing, a fork, a purge, a backup and a deletion cover comments, labels and events", async () => {
  const server = await TestServer.start({ args: QUICK_SWEEPS });
  onTestFinished(() => server.remove());
  const check = await liveALife(server);
  const project = await check(server);
  expect(filesHolding(server, "swordfish")).toEqual([]);
  await check(await restoredFrom(server, {}));

  await project.labels.remove("sent");
  await soon(() => filesHolding(server, "\0sent\0")).toEqual([]);
  expect([await isReadable(project, 1), await isReadable(project, "five")]).toEqual([false, true]);
  await server.admin.sdk.project("final").delete({ now: true });
  expect(filesHolding(server, "Too low")).toEqual([]);
});

test.skipIf(lacks("postgres") || lacks("minio") || lacksMoto())(
  "the same on replicas with PostgreSQL, DynamoDB and S3",
  async () => {
    const [postgres, minio, moto] = await Promise.all([new Postgres(), new Minio(), new Moto()].map(started));
    const cluster = await Cluster.start(await postgres.newDatabase());
    onTestFinished(() => cluster.remove());
    const storage = { ledger: await moto.newTable(), objects: await minio.newBucket() };
    const [node] = await cluster.addCell("main", 2, { ...storage, "grace-seconds": 3, "sweep-seconds": 1 });
    const check = await liveALife(cluster.front);
    const project = await check(cluster.front);
    await check(
      await restoredFrom(cluster.front, { ...storage, db: cluster.db, repos: node.settings.repos }),
    );

    // Events that two replicas record at once get one order, and a feed on either hears of all.
    const twin = await cluster.addNode({ ...node.settings, role: "proxy,git" });
    const [seen, ended] = [[], new AbortController()];
    onTestFinished(() => ended.abort());
    const { head } = await project.events();
    const onTwin = twin.user(cluster.front.adminToken).sdk.project("final");
    void project
      .follow({ sinceEvent: head, onEvent: ({ number }) => seen.push(number - head), signal: ended.signal })
      .next();
    const agent = (await cluster.front.agent(project, "analyst")).sdk.project("final");
    await Promise.all(
      [agent, onTwin, agent, onTwin].map(({ comments }) => comments.add({ path: "b.md", text: "Hm" })),
    );
    await soon(() => seen).toEqual([1, 2, 3, 4]);
    expect(await cluster.front.admin.sdk.inbox()).toMatchObject({ count: 2 });
  },
);
