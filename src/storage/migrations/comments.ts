import { type Kysely, type SqlBool, sql } from "kysely";
import { belongsTo, key, required } from "./columns.ts";

export async function createCommentTables(database: Kysely<unknown>): Promise<void> {
  await createEventTables(database);
  await createThreadTable(database);
  await database.schema
    .createTable("labels")
    .addColumn("project", "text", required)
    .addColumn("name_key", "text", required)
    .addColumn("name", "text", required)
    .addColumn("seq", "bigint", required)
    .addColumn("actor", "text", required)
    .addColumn("time", "bigint", required)
    .addPrimaryKeyConstraint("labels_key", ["project", "name_key"])
    .execute();
  await database.schema
    .createTable("former_names")
    .addColumn("name_key", "text", required)
    .addColumn("project", "text", belongsTo("projects.id"))
    .addColumn("renamed_at", "bigint", required)
    .addColumn("seq", "bigint", required)
    .addColumn("is_superseded", "integer", required)
    .addPrimaryKeyConstraint("former_names_key", ["name_key", "project"])
    .execute();
}

async function createThreadTable({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable("comments")
    .addColumn("project", "text", required)
    .addColumn("id", "text", required)
    .addColumn("number", "bigint", required)
    .addColumn("path", "text", required)
    .addColumn("seq", "bigint", required)
    .addColumn("is_open", "integer", required)
    .addColumn("last_author", "text", required)
    .addColumn("last_time", "bigint", required)
    .addColumn("size", "integer", required)
    .addColumn("tracking", "text", required)
    .addColumn("details", "text", required)
    .addPrimaryKeyConstraint("comments_key", ["project", "id"])
    .execute();
  const index = (name: string, ...columns: string[]) =>
    schema
      .createIndex(name)
      .on("comments")
      .columns(["project", ...columns])
      .execute();
  await index("comments_by_number", "number");
  await index("comments_by_path", "path", "seq");
  await index("comments_by_time", "is_open", "last_time", "last_author");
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
