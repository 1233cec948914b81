import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { Poller } from "../jobs/poller.ts";
import { hasCode } from "../model/errors.ts";
import { ANY_PROJECT } from "../service/cell.ts";
import type { GitService } from "../service/service.ts";
import { unlessMissing } from "../system/files.ts";
import { holdsLargeChange, inSmallHeap, MANY_FILES } from "../system/heap-growth.ts";
import { mayHoldMuch } from "./backlog.ts";
import type { ProjectSearch } from "./project-search.ts";

/** A project is looked at once its writers and parsers have paused for this long, or have not for `MAX_DELAY_MS`. */
const QUIET_MS = 1000;
const MAX_DELAY_MS = 10_000;
/** Each poll reads the heads of the next few projects, to find what other processes have changed. */
const POLL_MS = 3000;
const HEADS_A_POLL = 100;
/** After a change of very many files, how long indexing waits for the other derived stores. */
const FOLLOWERS_MS = 30_000;
const RETRY_MS = 60_000;
/** How long an index may lack small changes, or keep text that was deleted or purged through another process. */
const SWEEP_MS = 10 * 60_000;

interface IndexerOptions {
  cacheDir: string;
  /** A process that only parses has no use for an index. */
  answersQueries: boolean;
  followersCaughtUp(): Promise<void>;
  searchOf(projectId: string): ProjectSearch;
}

/** Updates indexes in the background, one at a time, once much is waiting. It only saves time: a query catches up by itself. */
export class Indexer {
  private readonly due = new Map<string, { timer: NodeJS.Timeout; sinceMs: number }>();
  private readonly queued = new Set<string>();
  /** The projects that are to be updated however little is waiting. */
  private readonly overdue = new Set<string>();
  private readonly inTurn = pLimit(1);
  private readonly sweeps = setInterval(() => this.sweep(), SWEEP_MS).unref();
  private readonly poller?: Poller;
  /** When a project whose update failed may be tried again. */
  private readonly retryAtMs = new Map<string, number>();
  private unpolled: string[] = [];
  private isClosed = false;

  constructor(
    private readonly service: GitService,
    private readonly options: IndexerOptions,
  ) {
    if (!options.answersQueries) return;
    service.cell.headMoves.on(ANY_PROJECT, this.noticeChange);
    this.poller = new Poller(() => this.poll(), POLL_MS, this.report);
  }

  readonly noticeChange = (projectId: string): void => {
    const waiting = this.due.get(projectId);
    if (waiting) {
      if (performance.now() - waiting.sinceMs < MAX_DELAY_MS) waiting.timer.refresh();
      return;
    }
    const start = () => {
      this.due.delete(projectId);
      this.enqueue(projectId);
    };
    this.due.set(projectId, { timer: setTimeout(start, QUIET_MS).unref(), sinceMs: performance.now() });
  };

  /** Resolves once the update under way has ended, which closing the engine hastens. */
  async close(): Promise<void> {
    this.isClosed = true;
    this.service.cell.headMoves.off(ANY_PROJECT, this.noticeChange);
    clearInterval(this.sweeps);
    for (const { timer } of this.due.values()) clearTimeout(timer);
    await this.poller?.close();
    await this.inTurn(() => {});
  }

  private async poll(): Promise<void> {
    const { ledger } = this.service.cell;
    if (this.unpolled.length === 0) this.unpolled = await ledger.projects();
    for (const projectId of this.unpolled.splice(0, HEADS_A_POLL)) {
      if (this.isClosed || this.due.has(projectId)) continue;
      const head = await ledger.head(projectId);
      if (head && mayHoldMuch(head)) this.enqueue(projectId);
    }
  }

  private sweep(): void {
    for (const projectId of unlessMissing(() => readdirSync(this.options.cacheDir)) ?? []) {
      this.overdue.add(projectId);
      this.enqueue(projectId);
    }
  }

  private enqueue(projectId: string): void {
    if (this.queued.has(projectId) || performance.now() < (this.retryAtMs.get(projectId) ?? 0)) return;
    this.queued.add(projectId);
    void this.inTurn(async () => {
      this.queued.delete(projectId);
      if (this.isClosed) return;
      await this.update(projectId).catch((error) => {
        this.retryAtMs.set(projectId, performance.now() + RETRY_MS);
        this.report(error);
      });
    });
  }

  private async update(projectId: string): Promise<void> {
    const { ledger, statusOf } = this.service.cell;
    const head = await ledger.head(projectId);
    if (!head) return this.options.searchOf(projectId).clear();
    const isOverdue = this.overdue.delete(projectId);
    if (!isOverdue && !mayHoldMuch(head)) return;
    const search = this.options.searchOf(projectId);
    const isKnown = isOverdue ? search.backlog.isEmptyAt(head) : search.backlog.isMeasuredAt(head);
    if (isKnown || (await statusOf(projectId)).isDeleted) return;
    const project = this.service.project(projectId);
    if (!isOverdue && !(await search.backlog.isMuch(project, head))) return;
    const hasManyFiles = head.usage.files > MANY_FILES;
    const prepare = () => search.prepare(project, hasManyFiles);
    if (!hasManyFiles || !holdsLargeChange()) return prepare();
    // Each follower holds the change's list of files for a while, and indexing beside them would add to that.
    await Promise.race([this.options.followersCaughtUp(), sleep(FOLLOWERS_MS, undefined, { ref: false })]);
    if (!this.isClosed) await inSmallHeap(prepare);
  }

  private readonly report = (err: unknown): void => {
    if (!this.isClosed && !hasCode(err, "not-found", "stale-base"))
      this.service.cell.log.warn({ err }, "indexing failed");
  };
}
