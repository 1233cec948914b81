import { type Dialect, SqliteAdapter, SqliteDialect, type SqliteStatement } from "kysely";
import Libsql from "libsql";
import { LRUCache } from "lru-cache";

/** SQLite can change tables inside a transaction, which makes a migration safe to kill. */
class TransactionalAdapter extends SqliteAdapter {
  override get supportsTransactionalDdl(): boolean {
    return true;
  }
}

/** A commit is on disk when it returns, except in `withoutFlush`. */
export function sqliteDialect(file: string): Dialect {
  const connection = new Libsql(file);
  connection.exec("PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
  // On macOS a plain fsync leaves the bytes in the drive's cache.
  connection.exec("PRAGMA fullfsync = ON");
  connection.exec("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON");
  const statements = new LRUCache<string, SqliteStatement>({
    max: 500,
    memoMethod: (sql) => {
      // SQLite has rolled back by itself after a full disk, and a second try would hide that cause.
      if (sql === "rollback") return command(() => connection.inTransaction && connection.exec(sql));
      // Taking the write lock first lets a transaction wait for another process instead of failing.
      if (sql === "begin") return command(() => connection.exec("begin immediate"));
      // This takes effect when it is prepared.
      if (sql.startsWith("PRAGMA synchronous =")) return command(() => connection.exec(sql));
      const statement = connection.prepare(sql);
      return {
        reader: statement.columns().length > 0,
        all: (parameters) => statement.all(parameters),
        run: (parameters) => statement.run(parameters),
        iterate: (parameters) => statement.iterate(parameters),
      };
    },
  });
  const close = () => {
    connection.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    connection.close();
  };
  const dialect = new SqliteDialect({ database: { prepare: (sql) => statements.memo(sql), close } });
  return Object.assign(dialect, { createAdapter: () => new TransactionalAdapter() });
}

function command(execute: () => unknown): SqliteStatement {
  const run = () => {
    execute();
    return { changes: 0, lastInsertRowid: 0 };
  };
  return { reader: false, run, all: () => [], iterate: () => [].values() };
}
