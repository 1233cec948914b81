import { sql } from "kysely";
import { type AnyDatabase, type Database, inBatches, isSqlite } from "../../storage/database.ts";
import type { ProposalTables } from "../../storage/proposal-tables.ts";
import type { ControlTables, LedgerTables } from "../../storage/tables.ts";

type Rows = Record<string, unknown>[];

/** Every table that is not named here is a cell's. Servers list themselves and mark their storage, and the ledger and proposals are copied with each project. */
const OWNERS: Record<string, "control" | "nobody"> = {
  answers: "control",
  signing_keys: "control",
  cells: "control",
  audit: "control",
  people: "control",
  projects: "control",
  former_names: "control",
  discards: "control",
  passwords: "control",
  identities: "control",
  one_time_links: "control",
  members: "control",
  sources: "control",
  former_sources: "control",
  tokens: "control",
  oauth_clients: "control",
  oauth_grants: "control",
  nodes: "nobody",
  storage_marks: "nobody",
  heads: "nobody",
  archives: "nobody",
  changes: "nobody",
  large_files: "nobody",
  cursors: "nobody",
  proposals: "nobody",
  proposal_requests: "nobody",
  proposal_views: "nobody",
  proposal_holds: "nobody",
} satisfies Record<keyof ControlTables | keyof LedgerTables | keyof ProposalTables, "control" | "nobody">;

const ROWS_PER_FETCH = 2000;

/** Copies the control plane's tables or a cell's as of one moment, all or nothing, and holds up no writer. */
export async function copyTables(from: Database, to: Database, owner: "control" | "cell"): Promise<void> {
  const tables = (await tablesIn(from)).filter((table) => (OWNERS[table] ?? "cell") === owner);
  await inSnapshot(from, (source) =>
    (to as AnyDatabase).transaction().execute(async (target) => {
      await deferReferences(target);
      for (const table of tables) {
        for await (const rows of rowsOf(source, table))
          for (const batch of inBatches(rows)) await target.insertInto(table).values(batch).execute();
      }
    }),
  );
}

async function tablesIn(database: Database): Promise<string[]> {
  const tables = await database.introspection.getTables();
  if (isSqlite(database)) return tables.map(({ name }) => name);
  const { rows } = await sql<{ name: string }>`select current_schema() as name`.execute(database);
  return tables.filter(({ schema }) => schema === rows[0]?.name).map(({ name }) => name);
}

/** Our usual transaction would take SQLite's write lock, and may idle only briefly on PostgreSQL. */
function inSnapshot(database: Database, read: (snapshot: AnyDatabase) => Promise<void>): Promise<void> {
  return (database as AnyDatabase).connection().execute(async (connection) => {
    const begin = isSqlite(connection)
      ? sql`begin deferred`
      : sql`begin isolation level repeatable read read only; set local idle_in_transaction_session_timeout = 0`;
    await begin.execute(connection);
    await read(connection).finally(() => sql`rollback`.execute(connection));
  });
}

async function* rowsOf(snapshot: AnyDatabase, table: string): AsyncGenerator<Rows> {
  const all = snapshot.selectFrom(table).selectAll();
  if (isSqlite(snapshot)) {
    for (let after = 0; ; ) {
      const page = all.select("rowid").where("rowid", ">", after).orderBy("rowid").limit(ROWS_PER_FETCH);
      const rows = await page.execute();
      if (rows.length === 0) return;
      after = rows.at(-1)?.rowid as number;
      yield rows.map(({ rowid: _, ...row }) => row);
    }
  }
  await sql`declare copying cursor for ${all}`.execute(snapshot);
  for (;;) {
    const { rows } = await sql<Rows[number]>`fetch ${sql.lit(ROWS_PER_FETCH)} from copying`.execute(snapshot);
    if (rows.length === 0) break;
    yield rows;
  }
  await sql`close copying`.execute(snapshot);
}

/** Rows may then come in any order, and are checked at the commit. */
async function deferReferences(target: AnyDatabase): Promise<void> {
  if (isSqlite(target)) return void (await sql`PRAGMA defer_foreign_keys = ON`.execute(target));
  const { rows } = await sql<{ owner: string; name: string }>`
    select conrelid::regclass::text as owner, conname as name from pg_constraint
    where contype = 'f' and not condeferrable and connamespace = current_schema()::regnamespace`.execute(
    target,
  );
  for (const { owner, name } of rows)
    await sql`alter table ${sql.raw(owner)} alter constraint ${sql.id(name)} deferrable`.execute(target);
  await sql`set constraints all deferred; set local idle_in_transaction_session_timeout = 0`.execute(target);
}
