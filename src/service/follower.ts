import { Poller } from "../jobs/poller.ts";
import { hasCode } from "../model/errors.ts";
import { openView, type ProjectView } from "./read/view.ts";
import type { GitService } from "./service.ts";

/** How a derived store keeps up with every project's changes. */
export interface Following {
  /** Names its cursor in the ledger, and its lag in the metrics. */
  name: string;
  /** Handles the changes after `since`, up to the view's. From 0, that builds the store. Runs on workers. */
  catchUp(view: ProjectView, since: number): Promise<void>;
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

  constructor(
    private readonly service: GitService,
    readonly following: Following,
  ) {
    this.poller = new Poller(() => this.followAll(), POLL_MS, this.report);
  }

  /** Says that a project has new changes. Polling finds those that other processes make. */
  notify(projectId: string): void {
    this.behind.add(projectId);
    this.debounce ??= setTimeout(() => this.poller.wake(), DEBOUNCE_MS).unref();
  }

  /** Resolves once it has tried to follow all that it was told of. */
  catchUp(): Promise<void> {
    return this.poller.runNow();
  }

  close(): Promise<void> {
    clearTimeout(this.debounce);
    return this.poller.close();
  }

  private async followAll(): Promise<void> {
    const projectIds = new Set(this.behind);
    this.behind.clear();
    clearTimeout(this.debounce);
    this.debounce = undefined;
    // Asking the ledger reads all its heads, which is too costly after every change.
    if (projectIds.size === 0 || performance.now() - this.polledAtMs > POLL_MS) {
      this.polledAtMs = performance.now();
      for (const projectId of await this.service.cell.ledger.projectsAheadOf(this.following.name))
        projectIds.add(projectId);
    }
    for (const projectId of projectIds) await this.follow(projectId).catch(this.report);
  }

  private async follow(projectId: string): Promise<void> {
    const [{ ledger }, { name, catchUp }] = [this.service.cell, this.following];
    const since = await ledger.cursor(projectId, name);
    const view = await openView({ project: this.service.project(projectId) });
    if (view.seq <= since) return;
    await catchUp(view, since);
    await ledger.moveCursor(projectId, name, view.seq);
  }

  /** The next poll tries again. A project that is not found has been deleted. */
  private readonly report = (err: unknown): void => {
    if (!hasCode(err, "not-found"))
      this.service.cell.log.warn({ err, follower: this.following.name }, "following failed");
  };
}
