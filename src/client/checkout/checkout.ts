import { existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { DiffBounds } from "../../merge/diff/diff.ts";
import { CairnError, type Conflict, fallBackTo } from "../../model/errors.ts";
import type { Diff } from "../../model/schemas/diff.ts";
import { removeIfNoFiles, statOf } from "../folder/disk.ts";
import type { Skipped } from "../folder/skip-rules.ts";
import { Cairn } from "../sdk/cairn.ts";
import { connect } from "../sdk/connect.ts";
import type { OnProgress } from "../sdk/large-files.ts";
import type { ProjectClient } from "../sdk/project-client.ts";
import type { Downloaded } from "./apply/download.ts";
import { listConflicts } from "./conflicts/list.ts";
import type { Resolution, Resolved, ResolveOptions } from "./conflicts/resolve.ts";
import { fetchDerivedFiles } from "./derived/derived-files.ts";
import { fetchFirstTexts } from "./derived/parsed-text.ts";
import { scanToSave } from "./edits/left-out-moves.ts";
import { reportOf, type WithProposals } from "./proposals/records.ts";
import type { Repaired } from "./recovery/repair-report.ts";
import { keptComments, type OpenComments } from "./state/comments.ts";
import { asSeenFrom, projectIdOf } from "./state/project-ids.ts";
import { claimRun, enterSession, knownRun, startRun } from "./state/runs.ts";
import { findRoot, isCheckout, readState } from "./state/state.ts";
import type { Workspace } from "./state/workspace.ts";
import { beginCheckout, type NewCheckout } from "./sync/first-checkout.ts";
import { followRename } from "./sync/follow-rename.ts";
import { type Landed, resumeSubmission } from "./sync/submission.ts";
import { type SubmitOptions, type Submitted, submit } from "./sync/submit.ts";
import { finishDownloads, type Synced, sync } from "./sync/sync.ts";
import { type Work, withWorkspace } from "./with-workspace.ts";

export interface CheckoutOptions {
  /** By default the server that the checkout came from, unless `CAIRN_URL` names another. */
  cairn?: Cairn;
  onProgress?: OnProgress;
}

export interface Status extends OpenComments, Repaired, WithProposals {
  project: string;
  seq: number;
  run: string;
  changed: { path: string; status: "added" | "modified" | "deleted" }[];
  skipped: Skipped[];
  conflicts: Conflict[];
  /** True while the server cannot be asked whether the last submit landed. */
  unsettled?: true;
}

/**
 * A project's files in a folder. Paths run from the project root. Calls take turns, also across processes,
 * and each first finishes whatever a killed one left.
 */
export class Checkout {
  /** The files that `create` could not download or bring up to date, as in a sync's `behind`. */
  leftBehind: string[] = [];
  private client?: ProjectClient;
  private isWatched = false;

  private constructor(
    readonly dir: string,
    private readonly options: CheckoutOptions,
  ) {}

  /** The checkout that `dir` is in, at any depth. */
  static open(dir: string, options: CheckoutOptions = {}): Checkout {
    const root = findRoot(dir);
    if (root) return new Checkout(root, options);
    throw new CairnError("invalid", `${dir} is not inside a checkout.`, {
      hint: "Run `cairn checkout NAME`, and go into its folder.",
    });
  }

  /** Checks a project out into `dir`, keeping any files there. If it is that project's checkout already, syncs it. */
  static async create(
    name: string,
    dir: string,
    options: CheckoutOptions & NewCheckout = {},
  ): Promise<Checkout> {
    if (isCheckout(dir)) {
      const checkout = Checkout.open(dir, options);
      const held = readState(checkout.dir);
      // It may have had that name, or been given it since the last sync.
      const isNamed = async () =>
        (
          await (options.cairn ?? new Cairn(checkout.project.connection))
            .project(name)
            .state()
            .catch(() => undefined)
        )?.id === (projectIdOf(held) ?? "");
      if (held.project.toLowerCase() !== name.toLowerCase() && !(await isNamed()))
        throw occupied(dir, `a checkout of ${held.project}`);
      if (options.download)
        await checkout.withLock(({ downloadedFolders }) => downloadedFolders.set([""], true));
      checkout.leftBehind = (await checkout.sync()).behind;
      return checkout;
    }
    if (existsSync(join(dir, ".git"))) throw occupied(dir, "a Git repository");
    if (statOf(dir)?.isFile()) throw occupied(dir, "a file");
    const cairn = options.cairn ?? connect();
    const firstCreated = mkdirSync(dir, { recursive: true });
    const checkout = new Checkout(realpathSync(dir), { ...options, cairn });
    await beginCheckout(checkout.dir, cairn.project(name), options);
    try {
      checkout.leftBehind = await checkout.withLock(async (workspace, first) => {
        if (!first || workspace.paths.bases.size > 0) return (await sync(workspace, {})).behind;
        await followRename(workspace, first);
        await fetchFirstTexts(workspace, first);
        await fetchDerivedFiles(workspace, first);
        await finishDownloads(workspace);
        return [...workspace.leftAsPointers].sort();
      });
    } catch (error) {
      if (readState(checkout.dir).unfinished !== "fetch") throw error;
      // A checkout that never got its files leaves nothing behind.
      rmSync(join(checkout.dir, ".git"), { recursive: true, force: true });
      if (firstCreated !== undefined) removeIfNoFiles(firstCreated);
      throw error;
    }
    return checkout;
  }

  /** The same project over HTTP. */
  get project(): ProjectClient {
    if (!this.client) {
      const state = readState(this.dir);
      const cairn = this.options.cairn ?? connect({ url: process.env.CAIRN_URL || state.url });
      this.client = asSeenFrom(this.dir, cairn, state).project(state.project);
    }
    return this.client;
  }

  /** The checkout in one of this one's folders, opened with the same options. */
  inner(folder: string): Checkout {
    return Checkout.open(join(this.dir, folder), this.options);
  }

  /** The same checkout for `watch --sync`, which replaces files that an editor may have open. */
  watched(): Checkout {
    return Object.assign(new Checkout(this.dir, this.options), { isWatched: true });
  }

  /** Where the checkout stood when its last command ended. */
  position(): { seq: number; run: string } {
    const { head, run } = readState(this.dir);
    return { seq: head.seq, run };
  }

  /** The run for a change that this token's actor is about to make. No two actors share one. */
  claimRun(): Promise<string> {
    return this.withLock(claimRun);
  }

  /** Groups the changes from here on under another run. */
  startRun(run: string): Promise<void> {
    return this.withLock((workspace) => startRun(workspace, run));
  }

  /** Groups this token's changes under `run`, whatever sessions other agents begin here. */
  enterSession(run: string): Promise<void> {
    return this.withLock((workspace) => enterSession(workspace, run));
  }

  /** Needs no server, unless a submit was cut short. */
  status(): Promise<Status> {
    return this.withLock(async (workspace) => {
      const unsettled = await resumeSubmission(workspace).then(
        () => undefined,
        fallBackTo(true as const, "unavailable", "unauthorized", "forbidden", "not-found"),
      );
      const found = await scanToSave(workspace);
      const sorter = workspace.state.proposals && (await import("./proposals/sort-edits.ts"));
      const edits = sorter ? sorter.unproposed(await sorter.sortEdits(workspace, found)) : found.edits;
      await workspace.saveIndex({ forGit: false });
      const changed = edits.map(
        ({ path, base, mine }) =>
          ({ path, status: mine ? (base ? "modified" : "added") : "deleted" }) as const,
      );
      const { project, head } = workspace.state;
      return {
        project,
        seq: head.seq,
        run: knownRun(workspace),
        changed,
        skipped: found.skipped,
        ...reportOf(workspace.state),
        conflicts: listConflicts(workspace),
        unsettled,
        ...keptComments(this.dir),
        ...workspace.repairs.list(),
      };
    });
  }

  /** The edits that a submit would save. */
  async diff(bounds: DiffBounds = {}): Promise<Diff> {
    const { localDiff } = await import("./edits/diff.ts");
    return this.afterResume((workspace) => localDiff(workspace, bounds));
  }

  /** Saves local changes as one change, and ends in sync with the head. */
  submit(options: SubmitOptions): Promise<Submitted> {
    return this.afterResume((workspace, resumed) => submit(workspace, options, resumed));
  }

  /** Stores what could not land as proposals, so that it outlives this folder. Secrets are left out. Gives their ids. */
  async keepUnsaved(message: string): Promise<string[]> {
    const { keepUnsaved } = await import("./proposals/keep.ts");
    return this.afterResume((workspace) => keepUnsaved(workspace, message));
  }

  /** Leaves this checkout's proposals to the server. The next sync puts the head's files in place of theirs. */
  async leaveProposals(): Promise<void> {
    const { leaveProposals } = await import("./proposals/versions.ts");
    return this.afterResume(leaveProposals);
  }

  /** Brings in others' changes and keeps local edits. `waitText` returns once no document is pending. */
  sync(options: { waitText?: boolean } = {}): Promise<Synced> {
    return this.afterResume((workspace, resumed) => sync(workspace, options, resumed));
  }

  /** Settles the conflicts at or inside `paths`. A submit then saves the result. */
  async resolve(paths: string[], resolution: Resolution, options: ResolveOptions = {}): Promise<Resolved> {
    const { resolve } = await import("./conflicts/resolve.ts");
    return this.afterResume((workspace) => resolve(workspace, paths, resolution, options));
  }

  /** Replaces the pointers among these files and folders with their real bytes. A folder's later files arrive real too. */
  async download(paths: string[]): Promise<Downloaded> {
    const { download } = await import("./apply/download.ts");
    return this.afterResume((workspace) => download(workspace, paths));
  }

  /** Turns downloaded files back into pointers. Those with unsaved changes are `kept`. */
  async evict(paths: string[]): Promise<{ paths: string[]; kept: string[] }> {
    const { evict } = await import("./apply/download.ts");
    return this.afterResume((workspace) => evict(workspace, paths));
  }

  /** Takes the lock, and before `work` sends again any submission that got no reply. */
  private afterResume<T>(work: (workspace: Workspace, resumed?: Landed) => Promise<T>): Promise<T> {
    return this.withLock(async (workspace) => work(workspace, await resumeSubmission(workspace)));
  }

  private withLock<T>(work: Work<T>): Promise<T> {
    const { dir, isWatched, options } = this;
    const onUnlocked = (project?: string) => {
      // The project's id has become known, or its name has changed.
      if (project !== this.client?.name) this.client = undefined;
    };
    return withWorkspace(
      dir,
      { connect: () => this.project, onProgress: options.onProgress, isWatched, onUnlocked },
      work,
    );
  }
}

function occupied(dir: string, what: string): CairnError {
  return new CairnError("exists", `${dir} is ${what} already.`, {
    hint: "Name another folder: `cairn checkout NAME DIR`.",
  });
}
