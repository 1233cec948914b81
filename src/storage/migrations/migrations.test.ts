import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Kysely, Migrator, sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../database.ts";
import { sqliteDialect } from "../sqlite.ts";
import { MIGRATIONS } from "./index.ts";

/** Opens a database that was written when `last` was the newest migration. */
async function upgraded(last, statements) {
  const dir = mkdtempSync(join(tmpdir(), "cairn-migrations-"));
  const earlier = new Kysely({ dialect: sqliteDialect(join(dir, "cairn.db")) });
  await new Migrator({ db: earlier, provider: { getMigrations: async () => MIGRATIONS } }).migrateTo(last);
  for (const statement of statements) await sql.raw(statement).execute(earlier);
  await earlier.destroy();
  const database = await openDatabase(join(dir, "cairn.db"));
  onTestFinished(() => database.destroy().then(() => rmSync(dir, { recursive: true })));
  return (table) => database.selectFrom(table).selectAll().execute();
}

test("unfinished deletions, audit rows and linked sources come through an upgrade", async () => {
  const rowsOf = await upgraded("007-sources", [
    "insert into cells values ('main', 9, 2)",
    "insert into people values ('p', 'Editor', 'editor', 0, 1)",
    `insert into projects values ('a', 'deleted', 'deleted', 'files', 'a', 'main', null, 1),
      ('b', 'gone', 'deleted b', 'files', 'b', 'main', null, 1), ('w', 'wiki', 'wiki', 'knowledge', 'w', 'main', null, 1)`,
    "insert into sources values ('s', 'w', 'a', 3, '{}')",
    `insert into audit values ('1', 1, 'w', '{"name":"Editor"}', 't', 'source.link', 'deleted', '{}')`,
  ]);
  expect(await rowsOf("projects")).toMatchObject([{ id: "a" }, { id: "w" }]);
  expect(await rowsOf("discards")).toMatchObject([{ project: "b", state: "deleted" }]);
  expect(await rowsOf("audit")).toMatchObject([{ confirmed: 1 }]);
  expect(await rowsOf("sources")).toMatchObject([{ step: 3, person: "p", due_at: 0 }]);
});

test("sources that were made with the curator's columns are left as they are", async () => {
  const rowsOf = await upgraded(
    "007-sources",
    ["person", "shift"].map((name) => `alter table sources add column ${name} text`),
  );
  expect(await rowsOf("sources")).toEqual([]);
});

test("no stored token comes to write everything, and a webhook learns who added it", async () => {
  const rowsOf = await upgraded("011-storage-mark", [
    "insert into people values ('p', 'Editor', 'editor', 0, 1)",
    `insert into tokens (id, hash, person, role, paths, created_at) values
      ('a', 'a', 'p', 'write', '["!inbox"]', 1), ('b', 'b', 'p', 'write', '["**","!legal/**"]', 1)`,
    "insert into webhooks values ('h', 'a', 'a', 'url', 'whsec_', null, null, 1, 0, 0, 0, 0, 0, null)",
    `insert into audit values ('1', 1, 'a', '{"name":"Editor"}', 't', 'webhook.add', 'host', '{"id":"h"}', 1)`,
  ]);
  expect((await rowsOf("tokens")).map(({ paths }) => JSON.parse(paths))).toEqual([
    ["\\!inbox"],
    ["**", "!legal/**"],
  ]);
  expect(await rowsOf("webhooks")).toMatchObject([{ added_by: "Editor" }]);
});
