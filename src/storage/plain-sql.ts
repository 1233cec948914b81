// For the statements that every change runs. Building one with Kysely takes longer than SQLite takes to run it.
import { CompiledQuery, type QueryResult } from "kysely";
import { type Database, isSqlite } from "./database.ts";
import type { Tables } from "./tables.ts";

/** Each `?` in `sql` stands for one of `values`. */
export function runSql<Row>(database: Database, sql: string, values: unknown[]): Promise<QueryResult<Row>> {
  let count = 0;
  const text = isSqlite(database) ? sql : sql.replaceAll("?", () => `$${++count}`);
  return database.getExecutor().executeQuery(CompiledQuery.raw(text, values));
}

/** There must be a row, and all must have their keys in one order. */
export async function insertRows<Table extends keyof Tables>(
  database: Database,
  table: Table,
  rows: Tables[Table][],
  ending = "",
): Promise<void> {
  const columns = Object.keys(rows[0] as object);
  const values = Array(rows.length).fill(marks(columns.length)).join(", ");
  const sql = `insert into ${table} ("${columns.join('", "')}") values ${values} ${ending}`;
  await runSql(database, sql, rows.flatMap(Object.values));
}

/** For 3: `(?, ?, ?)`. */
export function marks(count: number): string {
  return `(${"?, ".repeat(count - 1)}?)`;
}
