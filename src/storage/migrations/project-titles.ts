import type { Kysely } from "kysely";

export async function addProjectTitles({ schema }: Kysely<unknown>): Promise<void> {
  await schema.alterTable("projects").addColumn("title", "text").execute();
}
