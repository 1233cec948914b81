import { existsSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { crashAt } from "../support/crash.ts";
import { TestServer, textOf } from "../support/server.ts";
import { binary, count, filesHolding, put } from "./support.ts";

const server = await TestServer.start();
afterAll(() => server.remove());

const purge = (project, path, user = server.admin) =>
  user.json(["purge", path, "--yes", "--project", project.name]);

test("leaves no trace of a folder anywhere in the data folder, and all else at its seq", async () => {
  const project = await server.project({
    "notes.md": "public\n",
    "vault/key.txt": "swordfish first\n",
    "vault/key.bin": binary("swordfish"),
    "vault/page.html": "<title>sword&#102;ish</title><p>sword&#102;ish</p>",
    "vaulted.md": "no part of it\n",
  });
  await project.amendContract({ compactKeep: 1 });
  await count(project, 3);
  await project.compact();
  await put(project, { "vault/key.txt": "swordfish second\n" });
  await (await server.checkout(project, "ada", "--history")).ok("sync", "--wait-text");
  expect((await project.find({ question: "swordfish" })).results).not.toEqual([]);
  await count(project, 1);
  const places = filesHolding(server, "swordfish").join();
  for (const place of ["repositories", "lfs", "text", "cache", "scratch", "database"])
    expect(places).toContain(`/${place}/`);

  expect(await purge(project, "vault")).toMatchObject({ exit: 0, seq: 6, forks: [], copies: [] });
  expect(filesHolding(server, "swordfish")).toEqual([]);
  expect(filesHolding(server, "sword&#102;ish")).toEqual([]);
  expect((await project.grep({ pattern: "swordfish|public" })).matches).toMatchObject([{ path: "notes.md" }]);
  for (const seq of [2, 3, 4, 6]) expect(await textOf(project, "count.txt", seq)).toBe(`${seq}\n`);
  expect(await textOf(project, "vaulted.md", 1)).toBe("no part of it\n");
  await expect(project.read("vault/key.txt", { at: 1 })).rejects.toMatchObject({ code: "not-found" });
  expect((await project.state()).usage).toMatchObject({ files: 3, lfsBytes: 0 });
  expect((await put(project, { "after.md": "on\n" })).seq).toBe(7);
});

test("needs an owner, --yes and a path that was there, taken literally", async () => {
  const project = await server.project({ 'a "[b]" é.txt': "x\n", "ab.txt": "y\n" });
  expect((await purge(project, "ab.txt", await server.agent(project, "ada"))).exit).toBe(4);
  expect((await server.admin.json(["purge", "ab.txt", "--project", project.name])).exit).toBe(2);
  expect((await purge(project, ".")).exit).toBe(2);
  expect((await purge(project, "a*")).code).toBe("not-found");
  expect((await purge(project, 'a "[b]" é.txt')).exit).toBe(0);
  expect((await server.admin.clone(project)).files()).toEqual({ "ab.txt": "y\n" });
  expect((await purge(project, "ab.txt")).exit).toBe(0);
  expect((await server.admin.checkout(project)).files()).toEqual({});
});

test("names the forks and the other paths that still hold it", async () => {
  const project = await server.project({ "a.md": "a\n" });
  await put(project, { "key.bin": binary("key"), "spare.bin": binary("key") });
  await project.fork("before", { at: 1 });
  await project.fork("middle");
  await server.admin.sdk.project("middle").fork("grandchild");
  await server.admin.sdk.project("middle").delete({ now: true });
  await project.fork("kept");
  const { id } = await server.admin.sdk.project("kept").delete();
  expect(await purge(project, "key.bin")).toMatchObject({
    forks: ["grandchild", `kept (deleted, ${id})`],
    copies: ["spare.bin"],
  });
  expect(await textOf(project, "spare.bin")).toBe("\0key\0");
});

test("names every path that has held the same bytes, in any epoch", async () => {
  const project = await server.project({
    "key.txt": "key\n",
    "a/key.txt": "key\n",
    "b/key.txt": "key\n",
    empty: "",
  });
  await project.amendContract({ compactKeep: 0 });
  await put(project, { "a/key.txt": null, 'é "c".txt': "key\n", "key.txt": "" });
  await project.compact();
  expect((await project.purge("key.txt")).copies).toEqual(["a/key.txt", "b/key.txt", 'é "c".txt']);
});

test.each([[[]], [["--history"]]])(
  "a checkout %j loses its clean copy and keeps its edits",
  async (flags) => {
    const project = await server.project({ "notes.md": "one\n", "key.html": "<p>key</p>" });
    const folder = await server.checkout(project, "ada", ...flags);
    await folder.ok("sync", "--wait-text");
    folder.write({ "notes.md": "one\ntwo\n" });
    await project.purge("key.html");
    expect(await folder.ok("submit", "-m", "More")).toMatchObject({
      paths: ["notes.md"],
      incoming: ["key.html"],
    });
    expect(folder.files()).toEqual({ "notes.md": "one\ntwo\n" });
    expect(existsSync(folder.path("_parsed/key.html.txt"))).toBe(false);
    expect(await folder.git("status", "--porcelain")).toBe("");
  },
);

test("an edited copy is a conflict, and does not bring the file back", async () => {
  const project = await server.project({ "notes.md": "one\n", "key.txt": "key\n" });
  const folder = await server.checkout(project, "ada");
  folder.write({ "key.txt": "key\nand my note\n" });
  await project.purge("key.txt");
  expect(await folder.json("submit", "-m", "More")).toMatchObject({
    exit: 3,
    conflicts: [{ path: "key.txt" }],
  });
  expect(folder.read("key.txt")).toBe("key\nand my note\n");
  expect((await project.state()).seq).toBe(1);
});

test.each(["submit:written-down", "submit:answered"])(
  "a submission left open at %s lands once",
  async (point) => {
    const project = await server.project({ "log.md": "one\n", "key.txt": "key\n" });
    const folder = await server.checkout(project, "ada");
    folder.write({ "log.md": "one\ntwo\n" });
    await folder.user.run(["submit", "-m", "Add"], { cwd: folder.dir, env: crashAt(point) });
    await project.purge("key.txt");
    expect((await folder.ok("submit", "-m", "Add")).seq).toBe(2);
    expect(folder.files()).toEqual({ "log.md": "one\ntwo\n" });
  },
);

test("a long read carries on through a purge", async () => {
  const project = await server.project({ one: "1", two: "2", three: "3" });
  const append = (_, index) =>
    project.commit({ message: "Log", files: [{ path: "log.txt", append: `${index}\n` }] });
  for (let round = 0; round < 12; round++) await Promise.all(Array.from({ length: 50 }, append));
  const statuses = new Set();
  let isPurging = true;
  const keepReading = async () => {
    while (isPurging) {
      const reply = await server.admin.http("GET", `/api/v1/projects/${project.name}/blame/log.txt`);
      await reply.arrayBuffer();
      statuses.add(reply.status);
    }
  };
  const readers = [keepReading(), keepReading()];
  for (const secret of ["one", "two", "three"]) await project.purge(secret);
  isPurging = false;
  await Promise.all(readers);
  expect([...statuses]).toEqual([200]);
});
