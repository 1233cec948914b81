import { KeyedMutex } from "../../jobs/keyed-mutex.ts";
import { Poller } from "../../jobs/poller.ts";
import { fallBackTo, hasCode } from "../../model/errors.ts";
import type { Head } from "../../storage/ledger/ledger.ts";
import { ANY_PROJECT } from "../cell.ts";
import type { DerivedStores } from "../derived-stores.ts";
import { Project } from "../project.ts";
import { recordLandedClaims } from "../proposals/claims.ts";
import { proposedPathsIn } from "../proposals/purge.ts";
import type { GitService } from "../service.ts";
import { compact, isDue } from "./compact.ts";
import type { Deduplicator } from "./deduplicator.ts";
import { fork } from "./fork.ts";
import { freeEpochs } from "./free-epochs.ts";
import { collectUploads, releaseUnused } from "./garbage.ts";
import { updateMaintenanceState } from "./maintenance-state.ts";
import { purge, versionsOf } from "./purge.ts";
import { survey } from "./stored-bytes.ts";

interface MaintenanceOptions {
  /** How long an upload that no change names, or the work of a process that may have died, is left alone. */
  graceSeconds: number;
  sweepSeconds: number;
}

/** Lets a burst of changes pass before a project is checked for compaction. */
const DEBOUNCE_MS = 500;
/** A rebuild that began less than this long ago is assumed to be running, so no second one starts automatically. */
const BUILD_MS = 10 * 60_000;

/** Keeps projects small: compacts those that are due, and sweeps away what nothing needs. Any number may run at once. */
export class Maintenance {
  private readonly graceMs: number;
  /** This process does one thing at a time to each project. */
  readonly mutex = new KeyedMutex();
  private readonly noticed = new Map<string, NodeJS.Timeout>();
  /** For each project, the last purge that this process has dropped its caches for. */
  private readonly purgesSeen = new Map<string, number>();
  private readonly sweeps: Poller;
  private isClosed = false;

  constructor(
    private readonly service: GitService,
    private readonly derived: DerivedStores,
    private readonly deduplicator: Deduplicator,
    { graceSeconds, sweepSeconds }: MaintenanceOptions,
  ) {
    this.graceMs = graceSeconds * 1000;
    service.cell.headMoves.on(ANY_PROJECT, this.notice);
    this.sweeps = new Poller(() => this.sweepAll(), sweepSeconds * 1000, this.report);
  }

  compact(project: Project): Promise<Head> {
    return this.mutex.run(project.id, async () => {
      const head = await compact(project, await project.head());
      await this.sweep(project).catch(this.report);
      return head;
    });
  }

  /** When this returns, nothing of `path` is left on disk. If it is cut short after the switch, a sweep finishes it. */
  purge(project: Project, path: string): Promise<{ head: Head; copies: string[] }> {
    return this.mutex.run(project.id, () =>
      purge(project, this.derived, path).finally(() => this.removeUnused(project)),
    );
  }

  /** A project that has just been deleted holds nothing. */
  holds(projectId: string, path: string): Promise<boolean> {
    const project = this.service.project(projectId);
    return Promise.all([versionsOf(project, path), proposedPathsIn(project, path)]).then(
      (found) => found.some(({ size }) => size > 0),
      fallBackTo(false, "not-found"),
    );
  }

  fork(sourceId: string, targetId: string, at?: number): Promise<Head> {
    const copy = () => fork(this.service.project(sourceId), this.service.project(targetId), this.derived, at);
    return this.mutex.run(targetId, copy);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.service.cell.headMoves.off(ANY_PROJECT, this.notice);
    for (const timer of this.noticed.values()) clearTimeout(timer);
    await Promise.all([this.sweeps.close(), this.mutex.drain()]);
  }

  private readonly notice = (projectId: string): void => {
    if (this.noticed.has(projectId)) return;
    const look = () => {
      this.noticed.delete(projectId);
      return this.compactIfDue(new Project(projectId, this.service.cell));
    };
    this.noticed.set(
      projectId,
      setTimeout(() => this.mutex.run(projectId, look).catch(this.report), DEBOUNCE_MS).unref(),
    );
  };

  private async compactIfDue(project: Project): Promise<void> {
    const head = await project.head();
    const isBeingBuilt = head.maintenance?.claims?.some(({ atMs }) => Date.now() - atMs < BUILD_MS);
    if (isBeingBuilt || !isDue(head, project.repository(head.epoch).bytes())) return;
    await compact(this.service.project(project.id), head);
  }

  private async sweepAll(): Promise<void> {
    for (const id of await this.service.cell.ledger.projects()) {
      if (this.isClosed) return;
      // Opened apart from the service's projects, so that a sweep pushes no busy one out.
      const project = new Project(id, this.service.cell);
      await this.mutex.run(id, () => this.visit(project)).catch(this.report);
      await project.close();
    }
  }

  /** Caches are this machine's own, so every replica looks for purges. The rest is for workers. */
  private async visit(project: Project): Promise<void> {
    const purgeEpoch = (await project.head()).maintenance?.purged?.epoch;
    if (purgeEpoch !== undefined && purgeEpoch !== this.purgesSeen.get(project.id)) {
      await this.derived.run("dropCache", project.id);
      this.purgesSeen.set(project.id, purgeEpoch);
    }
    if (!project.cell.isWorker) return;
    // Only a purge that was cut short is finished, since its files must not wait for the project's end.
    if ((await project.cell.statusOf(project.id)).isDeleted) return this.removeUnused(project);
    await this.sweep(project);
    await this.compactIfDue(project);
  }

  private async sweep(project: Project): Promise<void> {
    const isFresh = (atMs: number) => Date.now() - atMs < this.graceMs;
    const { forkingSinceMs, claims = [] } = (await project.head()).maintenance ?? {};
    // The control plane discards a fork that is never finished.
    if (forkingSinceMs !== undefined) return;
    if (!claims.every(({ atMs }) => isFresh(atMs)))
      await updateMaintenanceState(project, ({ maintenance }) => ({
        claims: maintenance?.claims?.filter(({ atMs }) => isFresh(atMs)),
      }));
    await recordLandedClaims(project);
    await freeEpochs(project, this.derived, this.graceMs);
    await this.removeUnused(project);
    const seen = await survey(project);
    await this.deduplicator.sweep(project, seen);
    await collectUploads(project, seen, this.graceMs);
  }

  private async removeUnused(project: Project): Promise<void> {
    await project.removeUnlistedRepositories();
    await releaseUnused(project, this.derived);
  }

  /** The next sweep tries again. A project that is not found has been deleted. */
  private readonly report = (error: unknown): void => {
    if (!hasCode(error, "not-found")) this.service.cell.log.warn({ err: error }, "maintenance failed");
  };
}
