import type { Kysely } from "kysely";

export async function addTextSums({ schema }: Kysely<unknown>): Promise<void> {
  await schema.alterTable("parses").addColumn("text_sum", "bigint").execute();
}
