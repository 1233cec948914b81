import { type ColumnDefinitionBuilder, type Kysely, SqliteAdapter, sql } from "kysely";

export async function addCuratorShifts(database: Kysely<unknown>): Promise<void> {
  if (await hasThemAlready(database)) return;
  const sources = database.schema.alterTable("sources");
  const fromZero = (column: ColumnDefinitionBuilder) => column.notNull().defaultTo(0);
  await sources
    .addColumn("person", "text", (column) => column.references("people.id").onDelete("cascade"))
    .execute();
  await sources.addColumn("due_at", "bigint", fromZero).execute();
  await sources.addColumn("shift", "text").execute();
  await sources.addColumn("failures", "integer", fromZero).execute();
  await sources.addColumn("failure", "text").execute();
  // Until now only the audit log said who had linked a source.
  const { rows } = await sql<{ id: string; actor: string }>`
    select sources.id, audit.actor from sources
    join projects on projects.id = sources.source
    join audit on audit.project = sources.wiki and audit.action = 'source.link' and audit.subject = projects.name
    order by audit.id`.execute(database);
  for (const { id, actor } of rows) {
    const person = sql`select id from people where name = ${JSON.parse(actor).name}`;
    await sql`update sources set person = (${person}) where id = ${id}`.execute(database);
  }
}

/** Some versions made these columns with the table. */
async function hasThemAlready(database: Kysely<unknown>): Promise<boolean> {
  const column =
    database.getExecutor().adapter instanceof SqliteAdapter
      ? sql`select 1 from pragma_table_info('sources') where name = 'person'`
      : sql`select 1 from pg_attribute where attrelid = 'sources'::regclass and attname = 'person'`;
  return (await column.execute(database)).rows.length > 0;
}
