import { randomUUID } from "node:crypto";
import { type AnyDatabase, type Database, withoutFlush } from "../storage/database.ts";
import type { Leased, Tables } from "../storage/tables.ts";
import { Poller } from "./poller.ts";

export interface QueueOptions<T extends QueueTable> extends LeaseOptions<T> {
  /** How many rows this process works on at once. */
  concurrency: number;
  /** How often it looks for rows that have come due. */
  pollMs: number;
  /** How long a row waits after `work` has thrown. */
  retryMs: number;
  /** Up to `limit` rows whose `due_at` has passed, in the order in which to take them. */
  due(limit: number, running: Tables[T][]): Promise<Tables[T][]>;
  /** Must end by releasing the lease. `signal` aborts when the lease is lost or the queue closes. */
  work(lease: Lease<T>, signal: AbortSignal): Promise<void>;
  onError(error: unknown): void;
}

/**
 * Works through the rows of a table as they come due. Any number of processes may do so over one database:
 * each row is leased to one of them at a time, and comes due again soon after its worker dies.
 */
export class LeasedQueue<T extends QueueTable> {
  private readonly running = new Map<Lease<T>, { stop: AbortController; done: Promise<void> }>();
  private readonly poller: Poller;
  private isClosed = false;

  constructor(private readonly options: QueueOptions<T>) {
    this.poller = new Poller(() => this.takeDueRows(), options.pollMs, options.onError);
  }

  /** Looks for rows now, without waiting for the next poll. */
  wake(): void {
    this.poller.wake();
  }

  /** Aborts the work under way, and waits for it to end. */
  async close(): Promise<void> {
    this.isClosed = true;
    for (const { stop } of this.running.values()) stop.abort();
    await this.poller.close();
    await Promise.all([...this.running.values()].map(({ done }) => done));
  }

  private async takeDueRows(): Promise<void> {
    const { concurrency, due } = this.options;
    while (!this.isClosed && this.running.size < concurrency) {
      const running = [...this.running.keys()].map(({ row }) => row);
      const rows = await due(concurrency - running.length, running);
      if (rows.length === 0) return;
      for (const row of rows) await this.start(row);
    }
  }

  private async start(row: Tables[T]): Promise<void> {
    const lease = await Lease.take(this.options, row);
    if (!lease) return;
    if (this.isClosed) return void (await lease.release(Date.now()));
    const stop = new AbortController();
    this.running.set(lease, { stop, done: this.run(lease, stop) });
  }

  private async run(lease: Lease<T>, stop: AbortController): Promise<void> {
    const { work, leaseMs, retryMs, onError } = this.options;
    // While the database is unreachable nobody else can take the row either, so the work goes on.
    const renew = () => lease.renew().then((isHeld) => isHeld || stop.abort(), onError);
    const renewal = setInterval(renew, leaseMs / 3);
    try {
      await work(lease, stop.signal);
    } catch (error) {
      if (!stop.signal.aborted) onError(error);
      await lease.release(Date.now() + (stop.signal.aborted ? 0 : retryMs)).catch(onError);
    }
    clearInterval(renewal);
    this.running.delete(lease);
    this.wake();
  }
}

/** The tables whose rows are work that waits for a worker. */
export type QueueTable = { [T in keyof Tables]: Tables[T] extends Leased ? T : never }[keyof Tables];

export interface LeaseOptions<T extends QueueTable> {
  database: Database;
  table: T;
  /** The columns of the table's primary key. */
  key: (keyof Tables[T])[];
  /** How long a row stays with a worker that has died. */
  leaseMs: number;
  /** Whether doing this row again costs only time, so that a power cut may undo its result. */
  mayRepeat?(row: Tables[T]): boolean;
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
    const row = await committing(options, due, (database) =>
      updateOf({ ...options, database }, due)
        .set({ lease: id, due_at: Date.now() + options.leaseMs })
        .where("due_at", "=", due.due_at)
        .returningAll()
        .executeTakeFirst(),
    );
    return row && new Lease(options, row as unknown as Tables[T], id);
  }

  renew(): Promise<boolean> {
    return this.update({ due_at: Date.now() + this.options.leaseMs } as Partial<Tables[T]>);
  }

  /** Gives the row back, to be due again at `dueAt`. Null means never. */
  release(dueAt: Tables[T]["due_at"], values: Partial<Tables[T]> = {}): Promise<boolean> {
    const released = { ...values, due_at: dueAt, lease: null };
    return committing(this.options, this.row, (database) => this.update(released, database));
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

function committing<T extends QueueTable, R>(
  { database, mayRepeat }: LeaseOptions<T>,
  row: Tables[T],
  write: (database: Database) => Promise<R>,
): Promise<R> {
  return mayRepeat?.(row) ? withoutFlush(database, write) : write(database);
}

/** Kysely cannot check the columns of a table that is a type parameter, so `Lease` does that for it. */
function updateOf<T extends QueueTable>({ database, table, key }: LeaseOptions<T>, row: Tables[T]) {
  return (database as AnyDatabase)
    .updateTable(table as string)
    .where(({ and }) => and(Object.fromEntries(key.map((column) => [column, row[column]]))));
}
