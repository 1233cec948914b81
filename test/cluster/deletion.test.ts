import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { afterAll, expect, test } from "vitest";
import { openDatabase } from "../../src/storage/database.ts";
import { QUICK_SWEEPS } from "../compaction/support.ts";
import { Cluster } from "../support/cluster.ts";
import { Sandbox } from "../support/sandbox.ts";
import { eventually } from "../support/services.ts";

const sandbox = new Sandbox();
const db = join(sandbox.dir, "control.db");
const cluster = await Cluster.start(db, ...QUICK_SWEEPS);
const [replica] = await cluster.addCell("main", 1);
const { front } = cluster;
const database = await openDatabase(db);
afterAll(async () => {
  await Promise.all([cluster.remove(), database.destroy()]);
  sandbox.remove();
});

const rowsOf = (table) => database.selectFrom(table).selectAll().execute();
const newProject = () => eventually(() => front.project({ "a.md": "a\n" }));

test("a project that is deleted while its cell is down goes when the cell is back", async () => {
  const project = await newProject();
  const folder = join(replica.settings.repos, (await project.state()).id);
  await replica.stop();
  await project.delete({ now: true });
  expect(existsSync(folder)).toBe(true);
  await replica.start();
  await eventually(() => expect(existsSync(folder)).toBe(false));
  await eventually(async () => expect(await rowsOf("discards")).toEqual([]));
});

test("what is written after a deletion goes when the grace period ends", async () => {
  await front.stop();
  await front.start({ args: ["--db", db, "--role", "control", "proxy", "--sweep-seconds", "1"] });
  const project = await newProject();
  const folder = join(replica.settings.objects, (await project.state()).id);
  await project.delete({ now: true });
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "late"), "");
  expect(await rowsOf("discards")).toHaveLength(1);
  await database.updateTable("discards").set({ since: 0 }).execute();
  await eventually(() => expect(existsSync(folder)).toBe(false));
});

test("a fork that is whole but cannot be named is not kept", async () => {
  const project = await newProject();
  const before = readdirSync(replica.settings.repos);
  await sql`create trigger refuse before insert on projects begin select raise(abort, 'full'); end`.execute(
    database,
  );
  await expect(project.fork("unnamed")).rejects.toThrow();
  await sql`drop trigger refuse`.execute(database);
  expect(readdirSync(replica.settings.repos)).toEqual(before);
});

test("tokens that expired long ago are forgotten", async () => {
  const project = await newProject();
  const [old, recent] = [await front.agent(project, "old"), await front.agent(project, "recent")];
  for (const [{ tokenId }, expires_at] of [
    [recent, Date.now() - 1000],
    [old, 1],
  ])
    await database.updateTable("tokens").set({ expires_at }).where("id", "=", tokenId).execute();
  await eventually(async () =>
    expect((await rowsOf("tokens")).flatMap(({ agent }) => agent ?? [])).toEqual(["recent"]),
  );
});
