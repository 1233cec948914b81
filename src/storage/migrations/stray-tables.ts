import { type Kysely, SqliteAdapter, sql } from "kysely";

const TABLES =
  `archives audit cells changes cursors deliveries discards heads history_builds history_marks history_renames
  history_times identities large_files members nodes one_time_links parses passwords people projects signing_keys
  sources storage_marks tokens webhooks`.split(/\s+/);

/** If the PostgreSQL address had `options`, Cairn 0.1.0 made its tables in the connection's default schema. */
export async function moveStrayTables(database: Kysely<unknown>): Promise<void> {
  if (database.getExecutor().adapter instanceof SqliteAdapter) return;
  const { rows } = await sql<{ schema: string }>`
    select current_schema() as schema where to_regclass('heads') is null`.execute(database);
  if (!rows[0]) return;
  const schema = sql.id(rows[0].schema);
  await sql`set local search_path to default`.execute(database);
  for (const table of TABLES) await sql`alter table ${sql.id(table)} set schema ${schema}`.execute(database);
  await sql`set local search_path to ${schema}`.execute(database);
}
