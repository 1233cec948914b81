import { randomUUID } from "node:crypto";
import type { AnyDatabase, Database } from "../storage/database.ts";
import type { Leased, Tables } from "../storage/tables.ts";

/** The tables whose rows are work that waits for a worker. */
export type QueueTable = { [T in keyof Tables]: Tables[T] extends Leased ? T : never }[keyof Tables];

export interface LeaseOptions<T extends QueueTable> {
  database: Database;
  table: T;
  /** The columns of the table's primary key. */
  key: (keyof Tables[T])[];
  /** How long a row stays with a worker that has died. */
  leaseMs: number;
}

/**
 * One worker's exclusive right to one row, which ends unless it is renewed.
 * Once another worker has taken the row, or the row is deleted, each write does nothing and returns false.
 */
export class Lease<T extends QueueTable> {
  private constructor(
    private readonly options: LeaseOptions<T>,
    /** The row as it was taken, with this worker's writes applied. */
    readonly row: Tables[T],
    private readonly id: string,
  ) {}

  /** Takes a row that was read as due. Undefined if another worker has had it since. */
  static async take<T extends QueueTable>(options: LeaseOptions<T>, due: Tables[T]) {
    const id = randomUUID();
    const row = await updateOf(options, due)
      .set({ lease: id, due_at: Date.now() + options.leaseMs })
      .where("due_at", "=", due.due_at)
      .returningAll()
      .executeTakeFirst();
    return row && new Lease(options, row as unknown as Tables[T], id);
  }

  renew(): Promise<boolean> {
    return this.update({ due_at: Date.now() + this.options.leaseMs } as Partial<Tables[T]>);
  }

  /** Gives the row back, to be due again at `dueAt`. Null means never. */
  release(dueAt: Tables[T]["due_at"], values: Partial<Tables[T]> = {}): Promise<boolean> {
    return this.update({ ...values, due_at: dueAt, lease: null });
  }

  /** Call it first in a `transaction` whose other writes only the lease's holder may make. */
  async update(values: Partial<Tables[T]>, transaction = this.options.database): Promise<boolean> {
    const { numUpdatedRows } = await updateOf({ ...this.options, database: transaction }, this.row)
      .set(values)
      .where("lease", "=", this.id)
      .executeTakeFirstOrThrow();
    if (numUpdatedRows > 0n) Object.assign(this.row, values);
    return numUpdatedRows > 0n;
  }
}

/** Kysely cannot check the columns of a table that is a type parameter, so `Lease` does that for it. */
function updateOf<T extends QueueTable>({ database, table, key }: LeaseOptions<T>, row: Tables[T]) {
  return (database as AnyDatabase)
    .updateTable(table as string)
    .where(({ and }) => and(Object.fromEntries(key.map((column) => [column, row[column]]))));
}
