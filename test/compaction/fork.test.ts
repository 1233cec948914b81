import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { TestServer, textOf } from "../support/server.ts";
import { binary, count, filesHolding, put } from "./support.ts";

const server = await TestServer.start();
afterAll(() => server.remove());

test("a fork has its source's history, large files and parsed text, and outlives it", async () => {
  const source = await server.project({ "a.bin": binary("first"), "page.html": "<p>parsed&#45;once</p>" });
  await (await server.checkout(source, "ada")).ok("sync", "--wait-text");
  await put(source, { "a.bin": binary("second") });
  await source.amendContract({ compactKeep: 1 });
  await source.compact();
  const { changes } = await source.changes();
  const { usage } = await source.state();
  expect(await server.admin.ok(["fork", source.name, "trial"])).toMatchObject({ name: "trial", seq: 2 });
  expect(filesHolding(server, "parsed-once").filter((path) => path.includes("/objects/"))).toHaveLength(2);
  await source.delete({ now: true });

  const fork = server.admin.sdk.project("trial");
  expect((await fork.changes()).changes).toEqual(changes);
  expect((await fork.state()).usage).toEqual(usage);
  expect(await textOf(fork, "a.bin", 1)).toBe("\0first\0");
  const folder = await server.checkout(fork, "bo");
  await folder.ok("download", "a.bin");
  expect(folder.read("a.bin")).toBe("\0second\0");
  expect(folder.read("_parsed/page.html.txt")).toContain("parsed-once");
  expect((await folder.save({ "b.md": "b\n" })).seq).toBe(3);
  await fork.delete({ now: true });
  expect(filesHolding(server, "parsed-once")).toEqual([]);
});

test("--at works in the archive, among copied commits and after them, and takes nothing later", async () => {
  const source = await server.project({ "a.md": "a\n" });
  await source.amendContract({ compactKeep: 2 });
  await count(source, 5);
  await source.compact();
  await count(source, 2);
  await put(source, { "late.bin": binary("latecomer"), "late.md": "latecomer\n" });
  for (const at of [0, 2, 4, 5, 7]) {
    await source.fork(`at-${at}`, { at });
    const fork = server.admin.sdk.project(`at-${at}`);
    await count(fork, 1);
    await fork.compact();
    for (let seq = 2; seq <= at + 1; seq++) expect(await textOf(fork, "count.txt", seq)).toBe(`${seq}\n`);
  }
  await source.delete({ now: true });
  expect(filesHolding(server, "latecomer")).toEqual([]);
});

test("a refused fork leaves nothing", async () => {
  const source = await server.project({ "a.md": "a\n" });
  const before = readdirSync(join(server.data, "repositories"));
  await expect(source.fork(source.name)).rejects.toMatchObject({ code: "exists" });
  await expect(source.fork("ahead", { at: 9 })).rejects.toMatchObject({ code: "not-found" });
  expect((await (await server.agent(source, "ada")).json(["fork", source.name, "mine"])).exit).toBe(4);
  expect(readdirSync(join(server.data, "repositories"))).toEqual(before);
});
