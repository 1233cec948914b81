import { type Kysely, sql } from "kysely";
import { key, required } from "./columns.ts";

export async function createDiscardTable(database: Kysely<unknown>): Promise<void> {
  await database.schema
    .createTable("discards")
    .addColumn("project", "text", key)
    .addColumn("cell", "text", required)
    .addColumn("state", "text", required)
    .addColumn("since", "bigint", required)
    .execute();
  // Until now, an unfinished deletion was a project with such a name.
  const deleted = sql`from projects where name_key like 'deleted %'`;
  await sql`insert into discards select id, cell, 'deleted', 0 ${deleted}`.execute(database);
  await sql`delete ${deleted}`.execute(database);
}
