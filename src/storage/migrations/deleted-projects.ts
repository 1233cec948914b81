import type { Kysely } from "kysely";
import { belongsTo, key, required } from "./columns.ts";

export async function keepDeletedProjects({ schema }: Kysely<unknown>): Promise<void> {
  await schema.alterTable("projects").addColumn("deleted_at", "bigint").execute();
  await schema.alterTable("projects").addColumn("erase_at", "bigint").execute();
  await schema.createIndex("projects_by_erasure").on("projects").column("erase_at").execute();
  await schema
    .createTable("former_sources")
    .addColumn("id", "text", key)
    .addColumn("wiki", "text", belongsTo("projects.id"))
    .addColumn("source", "text", belongsTo("projects.id"))
    .addColumn("step", "bigint", required)
    .addColumn("position", "text", required)
    .addColumn("secret", "text", required)
    .addUniqueConstraint("former_sources_once", ["wiki", "source"])
    .execute();
}
