import type { Tables } from "../storage/tables.ts";
import { Lease, type LeaseOptions, type QueueTable } from "./lease.ts";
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
