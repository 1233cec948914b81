import { randomBytes } from "node:crypto";
import { type Kysely, sql } from "kysely";
import { upgradeGlobs } from "../../model/glob-lists.ts";

export async function bindAccessRules(database: Kysely<unknown>): Promise<void> {
  for (const table of ["tokens", "webhooks"]) await upgradePaths(database, table);
  await addWebhookOwners(database);
  await addSourceSecrets(database);
}

async function upgradePaths(database: Kysely<unknown>, name: string): Promise<void> {
  const table = sql.table(name);
  const { rows } = await sql<{ id: string; paths: string }>`
    select id, paths from ${table} where paths like '%"!%'`.execute(database);
  for (const { id, paths } of rows) {
    const upgraded = JSON.stringify(upgradeGlobs(JSON.parse(paths)));
    await sql`update ${table} set paths = ${upgraded} where id = ${id}`.execute(database);
  }
}

/** Until now only the audit log said who had added a webhook. A cell with a database of its own cannot see that. */
async function addWebhookOwners(database: Kysely<unknown>): Promise<void> {
  await database.schema.alterTable("webhooks").addColumn("added_by", "text").execute();
  const { rows } = await sql<{ actor: string; details: string }>`
    select actor, details from audit where action = 'webhook.add'`.execute(database);
  for (const { actor, details } of rows) {
    const { id = "" } = JSON.parse(details);
    await sql`update webhooks set added_by = ${JSON.parse(actor).name} where id = ${id}`.execute(database);
  }
}

async function addSourceSecrets(database: Kysely<unknown>): Promise<void> {
  await database.schema.alterTable("sources").addColumn("secret", "text").execute();
  const { rows } = await sql<{ id: string }>`select id from sources`.execute(database);
  for (const { id } of rows)
    await sql`update sources set secret = ${randomBytes(16).toString("hex")} where id = ${id}`.execute(
      database,
    );
}
