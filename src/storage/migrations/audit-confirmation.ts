import type { Kysely } from "kysely";

export async function addAuditConfirmation({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .alterTable("audit")
    .addColumn("confirmed", "integer", (column) => column.notNull().defaultTo(1))
    .execute();
}
