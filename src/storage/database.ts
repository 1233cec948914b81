import { Kysely, Migrator, SqliteAdapter, sql } from "kysely";
import { batchesOf } from "../collections/turns.ts";
import { CairnError } from "../model/errors.ts";
import { MIGRATIONS } from "./migrations/index.ts";
import { sqliteDialect } from "./sqlite.ts";
import type { Tables } from "./tables.ts";

export type Database = Kysely<Tables>;
/** For code that is given the names of its tables and columns. */
// biome-ignore lint/suspicious/noExplicitAny: Kysely's own way to turn its checks off
export type AnyDatabase = Kysely<any>;

export function isPostgres(location: string): boolean {
  return /^postgres(ql)?:\/\//.test(location);
}

export function isSqlite<T>(database: Kysely<T>): boolean {
  return database.getExecutor().adapter instanceof SqliteAdapter;
}

/** Opens a SQLite file, or a schema at a PostgreSQL URL, and leaves its tables as they are. */
export async function connectTo(location: string, schema = "cairn"): Promise<Database> {
  const dialect = isPostgres(location)
    ? (await import("./postgres.ts")).postgresDialect(location, schema)
    : sqliteDialect(location);
  return new Kysely<Tables>({ dialect });
}

/** Connects, and brings the tables up to date. */
export async function openDatabase(location: string, schema = "cairn"): Promise<Database> {
  const database = await connectTo(location, schema);
  const migrationTableSchema = isPostgres(location) ? schema : undefined;
  const provider = { getMigrations: async () => MIGRATIONS };
  const { error } = await new Migrator({ db: database, provider, migrationTableSchema }).migrateToLatest();
  if (!error) return database;
  await database.destroy();
  const { message, cause } = CairnError.from(error);
  throw new CairnError(
    "failed",
    `The database cannot be opened: ${cause instanceof Error ? cause.message : message}`,
    {
      hint: "Check its address, with any sslmode and sslrootcert. If a newer Cairn wrote it, upgrade this one.",
      cause: error,
    },
  );
}

/** SQLite overwrites deleted rows in its file, but they stay in the write-ahead log until this empties it. */
export async function eraseDeleted(database: Database): Promise<void> {
  if (isSqlite(database)) await sql`PRAGMA wal_checkpoint(TRUNCATE)`.execute(database);
}

/**
 * For a write that a power cut may undo without harm. SQLite waits for the disk on the main thread, so thousands of
 * flushes slow every request down. Nothing else uses the connection meanwhile.
 */
export function withoutFlush<T>(database: Database, write: (database: Database) => Promise<T>): Promise<T> {
  if (!isSqlite(database)) return write(database);
  return database.connection().execute(async (connection) => {
    await sql`PRAGMA synchronous = NORMAL`.execute(connection);
    try {
      return await write(connection);
    } finally {
      await sql`PRAGMA synchronous = FULL`.execute(connection);
    }
  });
}

/** Keeps statements below every engine's limit on parameters. */
export function inBatches<T>(items: readonly T[], size = 500): Generator<T[]> {
  return batchesOf(items, size);
}
