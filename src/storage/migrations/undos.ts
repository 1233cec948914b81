import { type Kysely, sql } from "kysely";
import { required } from "./columns.ts";

export async function recordUndos(database: Kysely<unknown>): Promise<void> {
  const { schema } = database;
  const table = (name: string) =>
    schema.createTable(name).addColumn("project", "text", required).addColumn("seq", "bigint", required);
  await schema.alterTable("changes").addColumn("undoes", "text").execute();
  await table("history_undos")
    .addColumn("effect", "text", required)
    .addColumn("target", "bigint", required)
    .addPrimaryKeyConstraint("history_undos_key", ["project", "seq", "effect", "target"])
    .execute();
  await schema
    .createIndex("history_undos_by_target")
    .on("history_undos")
    .columns(["project", "target", "seq", "effect"])
    .execute();
  await table("history_runs")
    .addColumn("run", "text", required)
    .addColumn("actor", "text", required)
    .addPrimaryKeyConstraint("history_runs_key", ["project", "run", "actor"])
    .execute();
  // The index goes through history again. Its rows stay, since a freed archive cannot give its renames twice.
  await sql`delete from history_builds`.execute(database);
}
