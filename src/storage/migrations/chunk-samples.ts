import type { Kysely } from "kysely";
import { required } from "./columns.ts";

export async function createChunkSampleTable({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable("chunk_samples")
    .addColumn("project", "text", required)
    .addColumn("oid", "text", required)
    .addColumn("sample", "bigint", required)
    .addColumn("time", "bigint", required)
    .addPrimaryKeyConstraint("chunk_samples_key", ["project", "oid", "sample"])
    .execute();
  await schema
    .createIndex("chunk_samples_by_sample")
    .on("chunk_samples")
    .columns(["project", "sample", "time"])
    .execute();
}
