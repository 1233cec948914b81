import { type Kysely, type SqlBool, sql } from "kysely";
import { key, required } from "./columns.ts";

export async function createCommentTables(database: Kysely<unknown>): Promise<void> {
  await createEventTables(database);
}

async function createEventTables({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable("event_counts")
    .addColumn("project", "text", key)
    .addColumn("number", "bigint", required)
    .execute();
  await schema
    .createTable("events")
    .addColumn("project", "text", required)
    .addColumn("number", "bigint", required)
    .addColumn("type", "text", required)
    .addColumn("time", "bigint", required)
    .addColumn("actor", "text", required)
    .addColumn("subject", "text", required)
    .addColumn("details", "text", required)
    .addPrimaryKeyConstraint("events_key", ["project", "number"])
    .execute();
  await schema.createIndex("events_by_subject").on("events").columns(["project", "subject"]).execute();
  await schema.alterTable("webhooks").addColumn("event", "bigint").execute();
  await schema.alterTable("webhooks").addColumn("head_event", "bigint").execute();
  await schema.alterTable("deliveries").addColumn("event", "bigint").execute();
  await schema
    .createIndex("webhooks_behind_events")
    .on("webhooks")
    .column("due_at")
    .where(sql<SqlBool>`event < head_event`)
    .execute();
}
