import type { Ledger } from "../storage/ledger/ledger.ts";
import { Poller } from "./poller.ts";

interface FollowerOptions {
  ledger: Ledger;
  /** The name of its cursor in the ledger. */
  name: string;
  /** Handles a project's changes after `since`, and returns the seq that it reached. */
  catchUp(projectId: string, since: number): Promise<number>;
  /** The next poll tries again. */
  onError(error: unknown): void;
}

/** Lets a burst of changes be read as one, off the writers' path. */
const DEBOUNCE_MS = 200;
const POLL_MS = 5000;

/** Reads every project's changes in order. Its cursor moves only after `catchUp`, so a crash repeats some. */
export class Follower {
  private readonly poller: Poller;
  private readonly behind = new Set<string>();
  private debounce?: NodeJS.Timeout;
  private polledAtMs = 0;

  constructor(private readonly options: FollowerOptions) {
    this.poller = new Poller(() => this.followAll(), POLL_MS, options.onError);
  }

  /** Says that a project has new changes. Polling finds those that other processes make. */
  notify(projectId: string): void {
    this.behind.add(projectId);
    this.debounce ??= setTimeout(() => this.poller.wake(), DEBOUNCE_MS).unref();
  }

  close(): Promise<void> {
    clearTimeout(this.debounce);
    return this.poller.close();
  }

  private async followAll(): Promise<void> {
    const { ledger, name, onError } = this.options;
    const projectIds = new Set(this.behind);
    this.behind.clear();
    clearTimeout(this.debounce);
    this.debounce = undefined;
    // Asking the ledger reads all its heads, which is too costly after every change.
    if (projectIds.size === 0 || performance.now() - this.polledAtMs > POLL_MS) {
      this.polledAtMs = performance.now();
      for (const projectId of await ledger.projectsAheadOf(name)) projectIds.add(projectId);
    }
    for (const projectId of projectIds) await this.follow(projectId).catch(onError);
  }

  private async follow(projectId: string): Promise<void> {
    const { ledger, name, catchUp } = this.options;
    const since = await ledger.cursor(projectId, name);
    const reached = await catchUp(projectId, since);
    if (reached > since) await ledger.moveCursor(projectId, name, reached);
  }
}
