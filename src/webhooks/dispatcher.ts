import { type Lease, LeasedQueue } from "../jobs/leased-queue.ts";
import type { CairnError } from "../model/errors.ts";
import type { Cell } from "../service/cell.ts";
import type { Database } from "../storage/database.ts";
import { insert } from "../storage/inserts.ts";
import type { Tables } from "../storage/tables.ts";
import { nextPayloads } from "./payloads.ts";
import { SecretKeys } from "./secret-keys.ts";
import { send } from "./send.ts";

export type Hook = Tables["webhooks"];
type Attempt = Omit<Tables["deliveries"], "webhook" | "id">;

const LEASE_MS = 6000;
const RETRY_MS = 6000;
const POLL_MS = 1000;
const DELIVERIES_KEPT = 1000;
/** Each is one socket at most, so a target that hangs costs the others nothing. */
const MAX_HOOKS_AT_ONCE = 1000;
const MAX_BACKOFF_MS = 3600_000;
const GONE = 410;
const OWNER_PAUSE_MS = 60_000;

export type IsOwner = (project: string, person: string) => Promise<boolean>;

/** A webhook is its maker's way of reading the project, and lasts no longer than their right to add it. */
export async function maySend({ project, added_by }: Hook, isOwner: IsOwner): Promise<boolean> {
  return added_by === null || isOwner(project, added_by);
}

/** Delivers changes and events to the webhooks that are behind. A webhook's lease keeps its deliveries in order. */
export class Dispatcher {
  private readonly keys: SecretKeys;
  readonly queue: LeasedQueue<"webhooks">;

  constructor(
    private readonly cell: Cell,
    private readonly database: Database,
    private readonly allowed: string[],
    private readonly isOwner: IsOwner,
  ) {
    this.keys = new SecretKeys(cell.repositoriesDir);
    this.queue = new LeasedQueue({
      database,
      table: "webhooks",
      key: ["id"],
      leaseMs: LEASE_MS,
      concurrency: MAX_HOOKS_AT_ONCE,
      pollMs: POLL_MS,
      retryMs: RETRY_MS,
      due: (limit) => this.dueHooks(limit),
      work: async (lease, signal) => void (await lease.release(await this.sendNext(lease, signal))),
      onError: (err) => cell.log.warn({ err }, "sending webhooks failed, and will be tried again"),
    });
  }

  /** Two queries, since each has an index of its own. */
  private async dueHooks(limit: number): Promise<Hook[]> {
    const hooks = this.database.selectFrom("webhooks").selectAll();
    const due = hooks.where("due_at", "<=", Date.now()).orderBy("due_at").limit(limit);
    const forChanges = await due.whereRef("seq", "<", "head_seq").execute();
    const forEvents = await due
      .whereRef("event", "<", "head_event")
      .whereRef("seq", ">=", "head_seq")
      .execute();
    return [...forChanges, ...forEvents].slice(0, limit);
  }

  /** Sends what is next in order, up to the first that fails. Returns when the webhook is due again. */
  private async sendNext(lease: Lease<"webhooks">, signal: AbortSignal): Promise<number | null> {
    const hook = lease.row;
    const { name = hook.project_name, isDeleted } = await this.cell.statusOf(hook.project);
    if (isDeleted) return Date.now() + RETRY_MS;
    const { payloads, reached } = await nextPayloads(this.cell, hook, name);
    if (reached.seq === hook.seq && reached.event === hook.event) return Date.now() + RETRY_MS;
    // Asked after the changes are read, so that none from after a removal can be among them.
    if (!(await maySend(hook, this.isOwner))) return Date.now() + OWNER_PAUSE_MS;
    for (const { id, body, seq = hook.seq, event = null } of payloads) {
      const time = Date.now();
      const { status, error, retryAfterMs } = await this.keys.decrypt(hook.secret).then(
        (secret) => send({ url: hook.url, secret, id, body: JSON.stringify(body) }, this.allowed, signal),
        ({ message, hint }: CairnError) => ({ status: null, error: `${message} ${hint}`, retryAfterMs: 0 }),
      );
      if (signal.aborted && error) return Date.now();
      const attempt = { seq, event, time, duration_ms: Date.now() - time, status, error };
      if (!(await recordAttempt(this.database, lease, attempt))) return Date.now();
      if (status === GONE) return null;
      if (error) return Date.now() + Math.max(backoffMs(hook.failures), retryAfterMs);
    }
    // Moves the cursors over what the filter left out.
    if (hook.seq !== reached.seq || hook.event !== reached.event) await lease.update(reached);
    return Date.now();
  }
}

/** Logs an attempt and, if it worked, moves the cursor, in one transaction. False if the lease is lost. */
export function recordAttempt(
  database: Database,
  lease: Lease<"webhooks">,
  attempt: Attempt,
): Promise<boolean> {
  const { id: webhook, attempts, failures } = lease.row;
  const id = attempts + 1;
  const cursor = attempt.event ? { event: attempt.event } : { seq: attempt.seq };
  const progress = attempt.error ? { failures: failures + 1 } : { failures: 0, ...cursor };
  return database.transaction().execute(async (transaction) => {
    if (!(await lease.update({ attempts: id, ...progress }, transaction))) return false;
    await insert(transaction, "deliveries", { webhook, id, ...attempt });
    const log = transaction.deleteFrom("deliveries").where("webhook", "=", webhook);
    await log.where("id", "<=", id - DELIVERIES_KEPT).execute();
    return true;
  });
}

/** Doubles from about a second. The jitter keeps a target that comes back from being rushed. */
function backoffMs(failures: number): number {
  return Math.round(Math.min(500 * 2 ** failures, MAX_BACKOFF_MS) * (1 - Math.random() / 4));
}
