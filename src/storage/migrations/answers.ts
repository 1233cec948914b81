import type { Kysely } from "kysely";
import { required } from "./columns.ts";

export async function keepAnswers({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable("answers")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("sealed", "text")
    .addColumn("expires_at", "bigint", required)
    .execute();
  await schema.createIndex("answers_by_expiry").on("answers").column("expires_at").execute();
  await schema.alterTable("projects").addColumn("forked_at", "bigint").execute();
}
