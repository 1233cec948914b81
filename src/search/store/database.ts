import { statSync } from "node:fs";
import Database from "libsql";
import { LRUCache } from "lru-cache";
import { getOrInsert } from "../../collections/get-or-insert.ts";
import { hasCode, unavailable } from "../../model/errors.ts";
import type { Listing } from "../types.ts";
import { BUNDLED_BYTES, databasePath } from "./text-files.ts";

/** Raise this when the schema or the analysis of text changes: older caches are then rebuilt. */
const FORMAT = 7;

const termTable = (name: string) => `
  CREATE VIRTUAL TABLE ${name} USING fts5(terms, content='', detail=none, columnsize=0, tokenize=ascii);
  INSERT INTO ${name} (${name}, rank) VALUES ('secure-delete', 1);`;

const SCHEMA = `
  PRAGMA journal_mode = WAL;
  BEGIN;
  CREATE TABLE state (seq INTEGER NOT NULL, commit_id TEXT, version TEXT NOT NULL);
  INSERT INTO state VALUES (0, NULL, '');
  CREATE TABLE texts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, size INTEGER, form TEXT, pages TEXT, breaks TEXT,
    length INTEGER, year INTEGER, bundle INTEGER);
  CREATE TABLE bundles (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, size INTEGER);
  CREATE TABLE analyses (id INTEGER PRIMARY KEY, parts TEXT, opening TEXT, words BLOB);
  CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, key TEXT, text INTEGER, title TEXT,
    year INTEGER, terms TEXT);
  CREATE TABLE documents (path TEXT PRIMARY KEY, source TEXT, size INTEGER) WITHOUT ROWID;
  CREATE INDEX files_by_text ON files (text);
  CREATE INDEX short_texts ON texts (bundle, form) WHERE size <= ${BUNDLED_BYTES};
  CREATE INDEX texts_without_terms ON texts (id) WHERE length IS NULL;
  CREATE INDEX files_without_terms ON files (id) WHERE terms IS NULL;
  ${termTable("text_terms")}
  ${termTable("file_terms")}
  PRAGMA user_version = ${FORMAT};
  COMMIT;`;

type Value = string | number | Buffer | null;

const inodeOf = (dir: string) => statSync(databasePath(dir), { throwIfNoEntry: false })?.ino;

/** A connection to one index, with its statements prepared once. */
export class Connection {
  private readonly inode: number | undefined;
  private readonly database: Database.Database;
  private readonly statements = new Map<string, Database.Statement>();

  constructor(private readonly dir: string) {
    this.database = new Database(databasePath(dir));
    this.inode = inodeOf(dir);
    this.exec("PRAGMA busy_timeout = 30000; PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL");
  }

  /** Whether the folder was deleted under this connection. */
  get lost(): boolean {
    return inodeOf(this.dir) !== this.inode;
  }

  exec(sql: string): void {
    this.database.exec(sql);
  }

  /** Until the write-ahead log is emptied, it and the database still hold deleted rows. */
  emptyLog(): void {
    if (this.get<{ busy: number }>("PRAGMA wal_checkpoint(TRUNCATE)")?.busy) {
      throw unavailable("The search index is busy.");
    }
  }

  rollback(): void {
    if (this.database.inTransaction) this.exec("ROLLBACK");
  }

  run(sql: string, ...values: Value[]): void {
    this.prepared(sql).run(values);
  }

  /** Runs a statement that reads its rows from `json_each(?)`. One call for all is far quicker than one each. */
  runForAll(sql: string, rows: unknown[]): void {
    this.run(sql, JSON.stringify(rows));
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.prepared(sql).get(values) as Row | undefined;
  }

  /** `SELECT expression FROM source`. The rows cross from SQLite as one JSON text, which is far quicker. */
  list<Item>(expression: string, source: string, ...values: Value[]): Item[] {
    const sql = `SELECT json_group_array(${expression}) AS json FROM ${source}`;
    return JSON.parse(this.get<{ json: string }>(sql, ...values)?.json ?? "[]");
  }

  private prepared(sql: string): Database.Statement {
    return getOrInsert(this.statements, sql, () => this.database.prepare(sql));
  }
}

/** The indexes that one worker process has open. */
export class OpenIndexes {
  // libsql closes a connection only once its statements are collected, so dropping it is all there is to do.
  private readonly connections = new LRUCache<string, Connection>({
    max: 32,
    dispose: (connection) => this.listings.delete(connection),
  });
  /** By connection, since an index that is made anew gives its ids out again. */
  readonly listings = new LRUCache<Connection, Listing>({
    maxSize: 1_000_000,
    sizeCalculation: ({ files }) => files.length + 100,
  });

  /** Connects to the index in `dir`, unless it is absent, unreadable or in another format. */
  connect(dir: string): Connection | undefined {
    const cached = this.connections.get(dir);
    if (cached && !cached.lost) return cached;
    this.connections.delete(dir);
    if (inodeOf(dir) === undefined) return undefined;
    try {
      const connection = new Connection(dir);
      if (connection.get<{ user_version: number }>("PRAGMA user_version")?.user_version !== FORMAT)
        return undefined;
      this.connections.set(dir, connection);
      return connection;
    } catch (error) {
      if (hasCode(error, "SQLITE_NOTADB", "SQLITE_CORRUPT")) return undefined;
      throw error;
    }
  }

  create(dir: string): Connection {
    const connection = new Connection(dir);
    connection.exec(SCHEMA);
    this.connections.set(dir, connection);
    return connection;
  }
}
