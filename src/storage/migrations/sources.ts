import type { Kysely } from "kysely";
import { belongsTo, key, required } from "./columns.ts";

export async function createSourceTables({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable("sources")
    .addColumn("id", "text", key)
    .addColumn("wiki", "text", belongsTo("projects.id"))
    .addColumn("source", "text", belongsTo("projects.id"))
    .addColumn("step", "bigint", required)
    .addColumn("position", "text", required)
    .addUniqueConstraint("sources_once", ["wiki", "source"])
    .execute();
}
