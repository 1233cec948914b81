import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../src/storage/database.ts";
import { binary, count, QUICK_SWEEPS, upload } from "../compaction/support.ts";
import { TestServer, textOf } from "../support/server.ts";
import { eventually } from "../support/services.ts";
import { startReceiver } from "../webhooks/receiver.ts";
import { newWiki } from "../wiki/pages.ts";

const DAY_MS = 24 * 3600 * 1000;
const server = await TestServer.start({ args: [...QUICK_SWEEPS, "--webhook-allow", "127.0.0.1"] });
const database = await openDatabase(join(server.data, "database", "cairn.db"));
afterAll(() => database.destroy().then(() => server.remove()));

const cairn = (...args) => server.admin.json(args);
const deleted = async (name) =>
  (await cairn("projects", "--deleted")).projects.filter((one) => one.name === name);
const isStored = (id) => existsSync(join(server.data, "repositories", id));
const expire = (id) => database.updateTable("projects").set({ erase_at: 1 }).where("id", "=", id).execute();

/** Returns once a whole sweep has run, which an unused upload of another project shows by going. */
async function sweeps() {
  const witness = await server.project();
  for (const words of ["first", "second"]) {
    const { oid } = await upload(server, witness, binary(words));
    const file = join(server.data, "objects", (await witness.state()).id, "lfs", oid);
    await eventually(() => expect(existsSync(file)).toBe(false));
  }
}

test("a deleted project is closed to all, and comes back with its people, agents, checkouts and sources", async () => {
  const project = await server.project({ "a.md": "A\n", "b.bin": binary("large") });
  const { name } = project;
  const member = server.user((await project.addMember("bo", "write")).token);
  const desk = await server.checkout(project, "ada");
  const { wiki } = await newWiki(server);
  await wiki.addSource(name);
  const secret = new URL((await project.invite("read")).url).hash.slice(1);
  desk.write({ "a.md": "A\nUnsaved\n" });

  const { id, keptUntil } = await cairn("delete", name);
  expect(Math.round((Date.parse(keptUntil) - Date.now()) / DAY_MS)).toBe(30);
  expect((await cairn("projects")).projects.map((one) => one.name)).not.toContain(name);
  expect(await deleted(name)).toMatchObject([{ id, keptUntil }]);
  expect(await desk.json("submit", "-m", "Late")).toMatchObject({
    status: 404,
    hint: expect.stringContaining("undelete"),
  });
  expect((await member.http("GET", `${project.gitPath}/info/refs?service=git-upload-pack`)).status).toBe(404);
  await expect(server.admin.sdk.account.linkPurpose(secret)).rejects.toMatchObject({ code: "not-found" });
  expect(await wiki.sources()).toEqual([]);
  await sweeps();

  expect(await cairn("undelete", name.toUpperCase())).toMatchObject({ exit: 0, name });
  expect(await deleted(name)).toEqual([]);
  await desk.ok("submit", "-m", "Late");
  expect(await textOf(member.sdk.project(name), "a.md")).toBe("A\nUnsaved\n");
  expect(await textOf(project, "b.bin")).toBe("\0large\0");
  expect(await wiki.sources()).toMatchObject([{ name }]);
  const { events } = await server.admin.sdk.audit({ project: name, limit: 2 });
  expect(events.map(({ action }) => action)).toEqual(["project.undelete", "project.delete"]);
});

test("only an owner brings it back or erases it, and a stranger learns nothing", async () => {
  const [project, other] = [await server.project(), await server.project()];
  const owner = server.user((await project.addMember("olga", "owner")).token);
  const writer = server.user((await project.addMember("will", "write")).token);
  const agent = await server.agent(project, "bot");
  const stranger = server.user((await other.addMember("sam", "owner")).token);
  const { id } = await project.delete();
  for (const user of [writer, agent, stranger]) {
    for (const command of [
      ["undelete", id],
      ["delete", id, "--now"],
    ])
      expect((await user.json(command)).exit).toBe(4);
  }
  expect((await stranger.sdk.projects({ deleted: true })).projects).toEqual([]);
  expect((await stranger.json(["log", "--project", project.name])).hint).not.toContain("undelete");
  await owner.ok(["undelete", project.name]);
});

test("its name is free at once, and namesakes are told apart", async () => {
  const ids = [];
  for (const text of ["first", "second", "third"]) {
    await (await server.admin.sdk.createProject("twin")).write("a.md", text);
    ids.push((await cairn("delete", "twin")).id);
  }
  const listed = [];
  for (let after = ""; after !== undefined; ) {
    const page = await server.admin.sdk.projects({ deleted: true, after, limit: 1 });
    listed.push(...page.projects.map(({ id }) => id));
    after = page.next;
  }
  expect(listed).toEqual(expect.arrayContaining(ids));
  expect(await cairn("delete", "twin", "--now")).toMatchObject({ code: "invalid" });
  await cairn("undelete", "twin");
  expect(await textOf(server.admin.sdk.project("twin"), "a.md")).toBe("third");
  expect(await cairn("undelete", "twin")).toMatchObject({
    code: "exists",
    hint: expect.stringContaining("--as"),
  });
  await cairn("undelete", ids[0], "--as", "elder");
  expect(await textOf(server.admin.sdk.project("elder"), "a.md")).toBe("first");
  await cairn("delete", ids[1], "--now");
  expect(ids.map(isStored)).toEqual([true, false, true]);
});

test("--now, given twice, does not go on to a deleted namesake", async () => {
  const { id } = await (await server.admin.sdk.createProject("again")).delete();
  await server.admin.sdk.createProject("again");
  await cairn("delete", "again", "--now");
  expect(await cairn("delete", "again", "--now")).toMatchObject({
    code: "invalid",
    hint: expect.stringContaining(id),
  });
  expect(await cairn("undelete", "again")).toMatchObject({ exit: 0 });
});

test("--now erases it, also after a plain delete, and so does the end of its days", async () => {
  const projects = await Promise.all([1, 2, 3].map(() => server.project({ "a.md": "A" })));
  const [now, twice, old] = projects;
  const ids = [
    (await cairn("delete", now.name, "--now")).id,
    (await twice.delete()).id,
    (await old.delete()).id,
  ];
  await cairn("delete", twice.name, "--now");
  expect(ids.map(isStored)).toEqual([false, false, true]);
  await expire(ids[2]);
  await eventually(() => expect(isStored(ids[2])).toBe(false));
  for (const { name } of projects) expect(await cairn("undelete", name)).toMatchObject({ code: "not-found" });
});

test("meanwhile its webhooks wait, and its archive is not freed", async () => {
  const project = await server.project();
  let status = 500;
  const receiver = await startReceiver(() => [status]);
  await project.amendContract({ compactKeep: 0, archiveDays: 1 });
  await count(project, 2);
  await project.compact();
  await project.webhooks.add({ url: receiver.url, since: 1 });
  const { id } = await project.delete();
  await sweeps();
  const sent = receiver.requests.length;
  status = 204;
  const archive = database.selectFrom("archives").select("epochs").where("project", "=", id);
  const epochs = (await archive.executeTakeFirst()).epochs.replace(/"closedAtMs":\d+/, '"closedAtMs":1');
  await database.updateTable("archives").set({ epochs }).where("project", "=", id).execute();
  await database.updateTable("webhooks").set({ due_at: 0 }).where("project", "=", id).execute();
  await sweeps();
  expect([receiver.requests.length, (await archive.executeTakeFirst()).epochs]).toEqual([sent, epochs]);
  await cairn("undelete", project.name);
  await eventually(async () => expect((await project.webhooks.list())[0].seq).toBe(2));
});

test("a backup holds it, and a restore gives it its days anew", async () => {
  const project = await server.project({ "a.md": "A" });
  const { id } = await project.delete();
  const [backup, copy] = [join(server.sandbox.folder(), "backup"), new TestServer()];
  await server.admin.ok(["backup", backup, "--data", server.data]);
  const old = await openDatabase(join(backup, "database", "cairn.db"));
  await old.updateTable("projects").set({ erase_at: 1 }).where("id", "=", id).execute();
  await old.destroy();
  await server.admin.ok(["backup", "restore", backup, "--data", copy.data]);
  await copy.start();
  onTestFinished(() => copy.remove());
  expect(await textOf(await copy.admin.sdk.undeleteProject(project.name), "a.md")).toBe("A");
});

test("a source's owner sees and ends the link of a deleted wiki", async () => {
  const project = await server.project();
  const { wiki, name } = await newWiki(server);
  await wiki.addSource(project.name);
  await cairn("delete", name);
  expect(JSON.stringify(await cairn("source", "followers", "--project", project.name))).toContain(name);
  await wiki.removeSource(project.name);
  await cairn("undelete", name);
  expect(await wiki.sources()).toEqual([]);
});

test("webhooks name a project as it was brought back", async () => {
  const [project, receiver] = [await server.project(), await startReceiver()];
  const { secret } = await project.webhooks.add({ url: receiver.url });
  await project.delete();
  await cairn("undelete", project.name, "--as", "returned");
  await server.admin.sdk.project("returned").commit({ message: "Add", files: [{ path: "a", text: "a" }] });
  await eventually(() =>
    expect(receiver.verified(secret)).toMatchObject([{ data: { project: "returned" } }]),
  );
});

test("undelete takes its project from --project too, but not two different ones", async () => {
  const { name } = await server.project();
  for (const args of [
    ["--project", name],
    [name, "--project", name],
  ]) {
    await cairn("delete", name);
    expect(await cairn("undelete", name, "--project", "other")).toMatchObject({ code: "invalid" });
    expect(await cairn("undelete", ...args)).toMatchObject({ exit: 0, name });
  }
  expect(await cairn("undelete")).toMatchObject({ code: "invalid" });
});
