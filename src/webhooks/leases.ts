import { randomUUID } from "node:crypto";
import type { Database } from "../storage/database.ts";
import type { Tables } from "../storage/tables.ts";

export type Hook = Tables["webhooks"];
type Attempt = Omit<Tables["deliveries"], "webhook" | "id">;

export const LEASE_MS = 6000;
const DELIVERIES_KEPT = 1000;

/** The webhooks that have changes to send and that nobody holds, longest waiting first. */
export function dueHooks(database: Database, limit: number): Promise<Hook[]> {
  return database
    .selectFrom("webhooks")
    .selectAll()
    .whereRef("seq", "<", "head_seq")
    .where("due_at", "<=", Date.now())
    .orderBy("due_at")
    .limit(limit)
    .execute();
}

/**
 * One worker's hold on one webhook, which keeps its deliveries in order.
 * A write does nothing, and says so, once another worker has taken over or the webhook is gone.
 */
export class Lease {
  readonly hook: Hook;
  private readonly database: Database;

  private constructor(database: Database, hook: Hook) {
    this.database = database;
    this.hook = hook;
  }

  static async take(database: Database, id: string): Promise<Lease | undefined> {
    const hook = await database
      .updateTable("webhooks")
      .set({ lease: randomUUID(), due_at: Date.now() + LEASE_MS })
      .where("id", "=", id)
      .where("due_at", "<=", Date.now())
      .returningAll()
      .executeTakeFirst();
    return hook && new Lease(database, hook);
  }

  renew(): Promise<boolean> {
    return this.write({ due_at: Date.now() + LEASE_MS });
  }

  /** Null stops the webhook for good. */
  release(dueAt: number | null): Promise<boolean> {
    return this.write({ lease: null, due_at: dueAt });
  }

  /** Moves the cursor over changes that the filter leaves out. */
  skipTo(seq: number): Promise<boolean> {
    return this.write({ seq });
  }

  /** Logs an attempt and, if it worked, moves the cursor, all or nothing. */
  record(attempt: Attempt): Promise<boolean> {
    const webhook = this.hook.id;
    const id = this.hook.attempts + 1;
    const progress = attempt.error ? { failures: this.hook.failures + 1 } : { failures: 0, seq: attempt.seq };
    return this.database.transaction().execute(async (transaction) => {
      if (!(await this.write({ attempts: id, ...progress }, transaction))) return false;
      await transaction
        .insertInto("deliveries")
        .values({ webhook, id, ...attempt })
        .execute();
      const log = transaction.deleteFrom("deliveries").where("webhook", "=", webhook);
      await log.where("id", "<=", id - DELIVERIES_KEPT).execute();
      return true;
    });
  }

  private async write(values: Partial<Hook>, database = this.database): Promise<boolean> {
    const { numUpdatedRows } = await database
      .updateTable("webhooks")
      .set(values)
      .where("id", "=", this.hook.id)
      .where("lease", "=", this.hook.lease ?? "")
      .executeTakeFirstOrThrow();
    Object.assign(this.hook, values);
    return numUpdatedRows > 0n;
  }
}
