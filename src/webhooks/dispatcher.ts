import type { WebhookEvent } from "../api/webhooks.ts";
import type { CairnError } from "../model/errors.ts";
import { matchGlobs } from "../model/glob.ts";
import type { Change } from "../model/schemas/changes.ts";
import type { Cell } from "../service/cell.ts";
import type { Database } from "../storage/database.ts";
import { dueHooks, type Hook, LEASE_MS, Lease } from "./leases.ts";
import { SecretKeys } from "./secret-keys.ts";
import { type Message, send } from "./send.ts";

const POLL_MS = 1000;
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

/** Sends what is due. Any number of processes may run one over the same database. */
export class Dispatcher {
  private readonly cell: Cell;
  private readonly database: Database;
  private readonly allowed: string[];
  private readonly isOwner: IsOwner;
  private readonly keys: SecretKeys;
  private readonly running = new Map<AbortController, Promise<void>>();
  private readonly poll = setInterval(() => this.wake(), POLL_MS).unref();
  private claiming: Promise<void> = Promise.resolve();
  private isWaking = false;
  private isClosed = false;

  constructor(cell: Cell, database: Database, allowed: string[], isOwner: IsOwner) {
    this.isOwner = isOwner;
    this.keys = new SecretKeys(cell.repositoriesDir);
    this.cell = cell;
    this.database = database;
    this.allowed = allowed;
  }

  wake(): void {
    if (this.isWaking || this.isClosed) return;
    this.isWaking = true;
    this.claiming = this.claiming.then(() => this.claim()).catch(this.report);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearInterval(this.poll);
    await this.claiming;
    for (const stop of this.running.keys()) stop.abort();
    await Promise.all(this.running.values());
  }

  private async claim(): Promise<void> {
    this.isWaking = false;
    for (const { id } of await dueHooks(this.database, MAX_HOOKS_AT_ONCE - this.running.size)) {
      const lease = await Lease.take(this.database, id);
      const stop = new AbortController();
      if (lease) this.running.set(stop, this.hold(lease, stop));
    }
  }

  private async hold(lease: Lease, stop: AbortController): Promise<void> {
    const renew = () => lease.renew().then((isHeld) => isHeld || stop.abort(), this.report);
    const renewal = setInterval(renew, LEASE_MS / 3);
    try {
      await lease.release(await this.takeTurn(lease, stop.signal));
    } catch (error) {
      this.report(error);
    }
    clearInterval(renewal);
    this.running.delete(stop);
    this.wake();
  }

  /** Sends the next changes in order, up to the first that fails. Returns when the webhook is due again. */
  private async takeTurn(lease: Lease, signal: AbortSignal): Promise<number | null> {
    const { hook } = lease;
    const { name = hook.project_name, isDeleted } = await this.cell.statusOf(hook.project);
    if (isDeleted) return Date.now() + LEASE_MS;
    const changes = await this.cell.ledger.changes(hook.project, {
      since: hook.seq,
      limit: CHANGES_PER_TURN,
    });
    const last = changes.at(-1);
    if (!last) return Date.now() + LEASE_MS;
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
      if (!(await lease.record(attempt))) return Date.now();
      if (status === GONE) return null;
      if (error) return Date.now() + Math.max(backoffMs(hook.failures), retryAfterMs);
    }
    if (hook.seq < last.seq) await lease.skipTo(last.seq);
    return Date.now();
  }

  private readonly report = (error: unknown): void => {
    this.cell.log.warn({ err: error }, "sending webhooks failed, and will be tried again");
  };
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
