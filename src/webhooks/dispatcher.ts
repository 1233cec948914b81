import type { WebhookEvent } from "../api/webhooks.ts";
import { type Lease, LeasedQueue } from "../jobs/leased-queue.ts";
import type { CairnError } from "../model/errors.ts";
import { matchGlobs } from "../model/glob.ts";
import type { Change } from "../model/schemas/changes.ts";
import type { Cell } from "../service/cell.ts";
import type { Database } from "../storage/database.ts";
import { insert } from "../storage/inserts.ts";
import type { Tables } from "../storage/tables.ts";
import { SecretKeys } from "./secret-keys.ts";
import { type Message, send } from "./send.ts";

export type Hook = Tables["webhooks"];
type Attempt = Omit<Tables["deliveries"], "webhook" | "id">;

const LEASE_MS = 6000;
const RETRY_MS = 6000;
const POLL_MS = 1000;
const DELIVERIES_KEPT = 1000;
/** Each is one socket at most, so a target that hangs costs the others nothing. */
const MAX_HOOKS_AT_ONCE = 1000;
const CHANGES_PER_TURN = 100;
/** Receivers refuse large bodies, and one that is never accepted would block all after it. */
const MAX_PATHS_SENT = 200;
const MAX_BACKOFF_MS = 3600_000;
const GONE = 410;
const OWNER_PAUSE_MS = 60_000;

export type IsOwner = (project: string, person: string) => Promise<boolean>;

/** A webhook is its maker's way of reading the project, and lasts no longer than their right to add it. */
export async function maySend({ project, added_by }: Hook, isOwner: IsOwner): Promise<boolean> {
  return added_by === null || isOwner(project, added_by);
}

/** Delivers changes to the webhooks that are behind. A webhook's lease keeps its deliveries in order. */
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

  private dueHooks(limit: number): Promise<Hook[]> {
    return this.database
      .selectFrom("webhooks")
      .selectAll()
      .whereRef("seq", "<", "head_seq")
      .where("due_at", "<=", Date.now())
      .orderBy("due_at")
      .limit(limit)
      .execute();
  }

  /** Sends the next changes in order, up to the first that fails. Returns when the webhook is due again. */
  private async sendNext(lease: Lease<"webhooks">, signal: AbortSignal): Promise<number | null> {
    const hook = lease.row;
    const { name = hook.project_name, isDeleted } = await this.cell.statusOf(hook.project);
    if (isDeleted) return Date.now() + RETRY_MS;
    const changes = await this.cell.ledger.changes(hook.project, {
      since: hook.seq,
      limit: CHANGES_PER_TURN,
    });
    const last = changes.at(-1);
    if (!last) return Date.now() + RETRY_MS;
    // Asked after the changes are read, so that none from after a removal can be among them.
    if (!(await maySend(hook, this.isOwner))) return Date.now() + OWNER_PAUSE_MS;
    const matches = hook.paths === null ? undefined : matchGlobs(JSON.parse(hook.paths));
    for (const change of changes) {
      const paths = matches ? change.paths.filter(matches) : change.paths;
      if (matches && paths.length === 0) continue;
      const time = Date.now();
      const { status, error, retryAfterMs } = await this.keys.decrypt(hook.secret).then(
        (secret) =>
          send(toMessage({ ...hook, secret, project_name: name }, change, paths), this.allowed, signal),
        ({ message, hint }: CairnError) => ({ status: null, error: `${message} ${hint}`, retryAfterMs: 0 }),
      );
      if (signal.aborted && error) return Date.now();
      const attempt = { seq: change.seq, time, duration_ms: Date.now() - time, status, error };
      if (!(await recordAttempt(this.database, lease, attempt))) return Date.now();
      if (status === GONE) return null;
      if (error) return Date.now() + Math.max(backoffMs(hook.failures), retryAfterMs);
    }
    // Moves the cursor over the changes that the filter left out.
    if (hook.seq < last.seq) await lease.update({ seq: last.seq });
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
  const progress = attempt.error ? { failures: failures + 1 } : { failures: 0, seq: attempt.seq };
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

function toMessage(
  { id, url, secret, project_name: project }: Hook,
  change: Change,
  paths: string[],
): Message {
  const event: WebhookEvent = {
    type: "change.accepted",
    timestamp: change.time,
    data: { project, ...change, paths: paths.slice(0, MAX_PATHS_SENT), pathCount: paths.length },
  };
  // After a restore a seq may name another change, which a receiver must not take for a repeat.
  return {
    url,
    secret,
    id: `msg_${id}_${change.seq}_${change.commit.slice(0, 12)}`,
    body: JSON.stringify(event),
  };
}
