import type { Kysely } from "kysely";

export async function addLeases({ schema }: Kysely<unknown>): Promise<void> {
  for (const table of ["parses", "sources"])
    await schema.alterTable(table).addColumn("lease", "text").execute();
  await schema.alterTable("sources").renameColumn("shift", "token").execute();
}
