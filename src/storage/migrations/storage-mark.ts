import type { Kysely } from "kysely";
import { key, required } from "./columns.ts";

export async function createStorageMarkTable({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable("storage_marks")
    .addColumn("cell", "text", key)
    .addColumn("mark", "text", required)
    .execute();
}
