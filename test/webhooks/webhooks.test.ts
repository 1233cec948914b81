import { join } from "node:path";
import Libsql from "libsql";
import { expect, test, vi } from "vitest";
import { Gateway } from "../sdk/gateway.ts";
import { sharedServer } from "../support/shared-server.ts";
import { startReceiver } from "./receiver.ts";

const OPEN = { args: ["--webhook-allow", "127.0.0.1", "--log-level", "debug"] };

const server = sharedServer(OPEN);

const until = (check) => vi.waitFor(check, { timeout: 60_000 });
const gets = (receiver, seqs) => until(() => expect(receiver.seqs()).toEqual(seqs));
const reaches = (project, facts) =>
  until(async () => expect((await project.webhooks.list())[0]).toMatchObject(facts));
const touch = (project, ...paths) =>
  project.commit({ message: "Café ☕", files: paths.map((path) => ({ path, append: "x\n" })) });

test("the CLI adds a filtered webhook whose deliveries verify, and shows its secret once", async () => {
  const [project, receiver] = [await server.project({ "notes/old.md": "x" }), await startReceiver()];
  const cairn = (...args) => server.admin.ok(["webhook", ...args, "--project", project.name]);
  const { id, secret } = await cairn("add", receiver.url, "--path", "notes", "*.csv");
  await touch(project, "notes/a.md", "other.md");
  await touch(project, "other.md");
  await touch(project, ...Array.from({ length: 250 }, (_, n) => `${n}.csv`));
  await touch(project, "other.md");
  await reaches(project, { seq: 5, status: "ok" });
  const [change] = (await project.changes({ since: 1 })).changes;
  const [first, second, ...rest] = receiver.verified(secret);
  const data = { ...change, project: project.name, paths: ["notes/a.md"], pathCount: 1 };
  expect(first).toEqual({ type: "change.accepted", timestamp: change.time, data });
  expect([second.data.seq, second.data.paths.length, second.data.pathCount, rest]).toEqual([4, 200, 250, []]);

  const [list, log] = [await cairn("list"), await cairn("log", id, "--limit", "1")];
  expect(log.deliveries).toMatchObject([{ seq: 4, status: 204, error: null }]);
  expect(await project.webhooks.deliveries(id, { after: log.next })).toMatchObject({
    deliveries: [{ seq: 2 }],
  });
  expect(JSON.stringify([list, log, server.log])).not.toContain(secret.slice(6));
  await cairn("remove", id);
  expect(await project.webhooks.list()).toEqual([]);
});

test("the audit log has each webhook once, without its path, beside the owner's other deeds", async () => {
  const [project, { url }] = [await server.project({ "a.md": "a", "b.md": "b" }), await startReceiver()];
  const add = () =>
    server.admin.http("POST", project.route("/webhooks"), { url }, { "idempotency-key": "once" });
  const { id } = await (await add()).json();
  await add();
  await project.webhooks.remove(id);
  await project.amendContract({ secrets: "allow" });
  await project.purge("a.md");

  const { events } = await server.admin.sdk.audit({ project: project.name });
  const { host } = new URL(url);
  expect(events.reverse()).toMatchObject([
    { action: "project.create" },
    { action: "webhook.add", subject: host, details: { id } },
    { action: "webhook.remove", subject: host, details: { id } },
    { action: "contract.set", subject: project.name, details: { secrets: "allow" } },
    { action: "project.purge", subject: project.name },
  ]);
  expect(JSON.stringify(events)).not.toMatch(/\/hook|a\.md/);
});

test("a failure is retried under the same id before any later change, and no redirect is followed", async () => {
  const [project, elsewhere] = [await server.project({ a: "1" }), await startReceiver()];
  const receiver = await startReceiver(
    (count) => [[307, { location: elsewhere.url }], [500]][count - 1] ?? [200],
  );
  await touch(project, "b");
  const { id } = await project.webhooks.add({ url: receiver.url, since: 0 });
  await reaches(project, { seq: 2, status: "ok" });
  expect(receiver.seqs()).toEqual([1, 1, 1, 2]);
  expect(new Set(receiver.requests.map(({ headers }) => headers["webhook-id"])).size).toBe(2);
  expect(elsewhere.requests).toEqual([]);
  const log = (await project.webhooks.deliveries(id)).deliveries.reverse();
  expect(log.map(({ status }) => status)).toEqual([307, 500, 200, 200]);
  expect(Date.parse(log[2].time) - Date.parse(log[1].time)).toBeGreaterThanOrEqual(1500);
});

test("a target that hangs holds up no other, 410 stops one, and all go with the project", async () => {
  const project = await server.project();
  const [gone, hung, quick] = await Promise.all([() => [410], () => {}, undefined].map(startReceiver));
  for (const { url } of [gone, hung, quick]) await project.webhooks.add({ url });
  for (const path of "abc") await touch(project, path);
  await gets(quick, [1, 2, 3]);
  await reaches(project, { status: "stopped", seq: 0 });
  expect([gone.seqs(), hung.seqs()]).toEqual([[1], [1]]);
  const database = new Libsql(join(server.data, "database", "cairn.db"));
  const stored = () => database.prepare("select id from webhooks where project_name = ?").all(project.name);
  expect(stored()).toHaveLength(3);
  await project.delete({ now: true });
  expect(stored()).toEqual([]);
  database.close();
});

test("a kill in the middle of a delivery repeats that one alone", async () => {
  const project = await server.project();
  const receiver = await startReceiver((count) => (count === 2 ? undefined : [200]));
  await project.webhooks.add({ url: receiver.url });
  for (const path of "abc") await touch(project, path);
  await gets(receiver, [1, 2]);
  await server.stop("SIGKILL");
  await server.start(OPEN);
  await gets(receiver, [1, 2, 2, 3]);
});

test("only owners manage a project's webhooks, within limits, and a lost reply adds one", async () => {
  const [project, other, { url }] = [await server.project(), await server.project(), await startReceiver()];
  const gateway = await Gateway.before(server);
  gateway.fail(/^POST/, { cutAfter: 0 });
  const { id } = await server
    .user(server.adminToken, gateway.url)
    .sdk.project(project.name)
    .webhooks.add({ url });
  gateway.close();
  expect(await project.webhooks.list()).toMatchObject([{ id }]);
  const code = (promise) => promise.catch((error) => error.code);
  const { webhooks } = (await server.agent(project, "writer")).sdk.project(project.name);
  const denied = [webhooks.add({ url }), webhooks.list(), webhooks.remove(id), webhooks.deliveries(id)];
  expect(await Promise.all(denied.map(code))).toEqual(Array(4).fill("forbidden"));
  expect(await code(other.webhooks.remove(id))).toBe("not-found");
  expect(await code(other.webhooks.deliveries(id))).toBe("not-found");
  expect(await code(project.webhooks.remove(".."))).toBe("invalid");
  for (const bad of [
    { url: "file:///a" },
    { url: "nothing" },
    { url: url.replace("//", "//a:b@") },
    { url, since: 9 },
  ])
    expect(await code(project.webhooks.add(bad))).toBe("invalid");
  for (let count = 1; count < 20; count++) await project.webhooks.add({ url });
  await expect(project.webhooks.add({ url })).rejects.toThrow("may have 20");
});

test("without the operator's leave, loopback is refused when it is added and when it is called", async () => {
  const [project, receiver] = [await server.project(), await startReceiver()];
  const spelt = (host) => ({ url: receiver.url.replace("127.0.0.1", host) });
  const { id } = await project.webhooks.add(spelt("localhost"));
  await touch(project, "a");
  await reaches(project, { seq: 1 });
  await server.stop();
  await server.start();
  for (const host of ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])
    await expect(project.webhooks.add(spelt(host))).rejects.toMatchObject({ code: "forbidden" });
  await touch(project, "b");
  await reaches(project, { status: "failing", seq: 1 });
  expect((await project.webhooks.deliveries(id)).deliveries[0].error).toContain("loopback");
  expect(receiver.seqs()).toEqual([1]);
});
