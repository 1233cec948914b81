// The three ways in which rows are added.
import type { InsertObject } from "kysely";
import type { Database } from "./database.ts";
import type { Tables } from "./tables.ts";

type Rows<T extends keyof Tables> = InsertObject<Tables, T> | InsertObject<Tables, T>[];

export async function insert<T extends keyof Tables>(database: Database, table: T, rows: Rows<T>) {
  await database.insertInto(table).values(rows).execute();
}

/** Skips each row whose key is taken. Returns whether any was inserted. */
export async function insertIfAbsent<T extends keyof Tables>(database: Database, table: T, rows: Rows<T>) {
  const query = database.insertInto(table).values(rows);
  const result = await query.onConflict((conflict) => conflict.doNothing()).executeTakeFirstOrThrow();
  return Boolean(result.numInsertedOrUpdatedRows);
}

/** Inserts a row. If one with the same `key` columns exists, it gets `changes` instead. */
export function upsert<T extends keyof Tables>(
  database: Database,
  table: T,
  key: (keyof Tables[T] & string)[],
  rows: Rows<T>,
  changes: Partial<Tables[T]>,
) {
  return database
    .insertInto(table)
    .values(rows)
    .onConflict((conflict) => conflict.columns(key as never[]).doUpdateSet(changes as never));
}
