import { existsSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { type FSWatcher, watch } from "chokidar";
import { IndexFile } from "../../git/index-file.ts";
import { CairnError, type Conflict, hasCode, isAbsent } from "../../model/errors.ts";
import { REGENERABLE } from "../../model/litter.ts";
import { KNOWLEDGE_FOLDER, PARSED_FOLDER } from "../../model/paths.ts";
import { quietly } from "../../system/files.ts";
import type { Checkout } from "../checkout/checkout.ts";
import { ownFolder } from "../checkout/state/state.ts";
import { fingerprint, statOf } from "../folder/disk.ts";
import { OBSTACLES } from "../folder/local-edit.ts";
import { isOfficeLock } from "../folder/office-locks.ts";
import { type Skipped, SkipRules } from "../folder/skip-rules.ts";
import { editMessage, submitUnattended } from "../unattended-submit.ts";
import { Debouncer } from "./debouncer.ts";

export type SyncEvent =
  | { event: "submitted" | "synced"; seq: number; paths: string[] }
  | { event: "proposed"; proposal: string }
  | { event: "behind"; paths: string[] }
  | { event: "conflict"; conflicts: Conflict[] }
  | { event: "repaired"; repaired: string[]; discarded: string[] }
  | { event: "skipped"; skipped: Skipped[] }
  | { event: "error"; code: string; detail: string; hint: string };

interface KeepInSyncOptions {
  /** How long the folder must have been left alone. */
  quietMs: number;
  /** Ends it, after a last submit. */
  signal: AbortSignal;
  onEvent(event: SyncEvent): void;
}

const RETRY_MS = 2000;
const UNWATCHED = [".git", PARSED_FOLDER, KNOWLEDGE_FOLDER];

/** Submits and syncs a checkout by itself. While nothing changes here or there, it does nothing. */
export class KeepInSync {
  private readonly checkout: Checkout;
  private readonly debouncer: Debouncer;
  /** The last event of each kind of trouble, so that it is not reported again. */
  private readonly reported = new Map<string, string>();
  private head = 0;
  private leftOut = new Set<string>();
  private indexCache?: { stamp: string | null; index: IndexFile };
  private conflictCount = 0;
  private polling?: NodeJS.Timeout;
  /** False until a sync has left nothing to wait for. */
  private isInSync = false;
  /** Office has closed a file, which may be behind. */
  private hasFileClosed = false;
  /** If that happens quickly, the watcher stays with the old folder, and misses all in the new one. */
  private hasFolderBeenReplaced = false;

  constructor(
    checkout: Checkout,
    private readonly options: KeepInSyncOptions,
  ) {
    this.checkout = checkout.watched();
    this.debouncer = new Debouncer(options.quietMs);
  }

  /** To be told of each change that lands. */
  onChange(seq: number): void {
    this.head = seq;
    this.debouncer.trigger();
  }

  async run(): Promise<void> {
    let watcher = await this.watchFiles();
    this.debouncer.trigger();
    try {
      for (let isLast = false; !isLast; ) {
        isLast = !(await this.debouncer.next(this.options.signal));
        if (this.hasFolderBeenReplaced && !isLast) {
          this.hasFolderBeenReplaced = false;
          await watcher.close();
          watcher = await this.watchFiles();
        }
        const isDone = await this.round().catch((error) => this.reportError(error, isLast));
        if (!isDone) this.debouncer.triggerAfter(RETRY_MS);
      }
    } finally {
      clearInterval(this.polling);
      await watcher.close();
    }
  }

  private async watchFiles() {
    const { dir } = this.checkout;
    const rules = new SkipRules(dir);
    const ignored = (file: string) => {
      const path = relative(dir, file);
      if (UNWATCHED.includes(path)) return true;
      return path !== "" && rules.litter(path, false) === REGENERABLE && !this.isTracked(path);
    };
    const options = { ignored, ignoreInitial: true, followSymlinks: false, ignorePermissionErrors: true };
    const watcher = watch(dir, options)
      .on("all", (event, file) => {
        // A leftover is listed once. An editor may go on writing to it all day.
        const path = relative(dir, file);
        this.hasFileClosed ||= event === "unlink" && isOfficeLock(path);
        if (!rules.litter(path, false) || this.isTracked(path)) this.debouncer.triggerWhenQuiet();
        else if (!this.leftOut.has(path) || this.hasFileClosed) this.debouncer.trigger();
      })
      .on("error", () => {
        // The system has run out of watches, so some edits would go unseen.
        this.polling ??= setInterval(() => this.debouncer.trigger(), 5 * RETRY_MS);
      });
    await new Promise<void>((ready) => watcher.once("ready", ready));
    onFolderReplaced(watcher, () => {
      this.hasFolderBeenReplaced = true;
      this.debouncer.triggerWhenQuiet();
    });
    return watcher;
  }

  private isTracked(path: string): boolean {
    // Read afresh after each command, anybody's, since that may have saved the path.
    const file = join(ownFolder(this.checkout.dir), "index");
    const stamp = fingerprint(statOf(file));
    if (this.indexCache?.stamp !== stamp)
      this.indexCache = { stamp, index: new IndexFile(quietly(() => readFileSync(file))) };
    const { index } = this.indexCache;
    return index.get(path) !== undefined || Object.values(index.list(path)).flat().length > 0;
  }

  /** Submits and syncs once. Returns false if it should be tried again soon. */
  private async round(): Promise<boolean> {
    const { checkout } = this;
    const status = await checkout.status();
    const { skipped } = status;
    this.leftOut = new Set(skipped.map(({ path }) => path));
    // Only a sync shows a conflict that this status has found, or a repair that it has made.
    if (status.conflicts.length !== this.conflictCount || status.repaired.length > 0) this.isInSync = false;
    if (this.hasFileClosed) this.isInSync = false;
    this.hasFileClosed = false;
    this.reportOnce("skipped", skipped.length > 0 && { event: "skipped", skipped });
    const inConflict = new Set(status.conflicts.map(({ path }) => path));
    const changed = status.changed.filter(({ path }) => !inConflict.has(path));
    let refusal: CairnError | undefined;
    if (changed.length > 0) {
      const { submitted, obstacles } = await submitUnattended(checkout, editMessage({ ...status, changed }));
      refusal = obstacles.find(({ code }) => code !== "conflict");
      this.reportMoved("submitted", submitted?.paths, submitted?.seq);
      if (submitted?.proposal) this.options.onEvent({ event: "proposed", proposal: submitted.proposal });
      this.reportMoved(
        "synced",
        [...obstacles, submitted].flatMap((step) => step?.incoming ?? []),
      );
      this.isInSync = false;
    }
    if (!this.isInSync || this.head > checkout.position().seq) await this.sync();
    this.reportOnce("error", refusal && errorEvent(refusal));
    return this.isInSync && !skipped.some(({ reason }) => reason === OBSTACLES["being-written"]);
  }

  private async sync(): Promise<void> {
    this.isInSync = false;
    const {
      incoming,
      behind = [],
      pending = 0,
      conflicts = [],
      repaired = [],
      discarded = [],
    } = await this.checkout
      .sync()
      .catch((error) => (error.conflicts?.length ? error : Promise.reject(error)));
    this.isInSync = pending === 0;
    this.conflictCount = conflicts.length;
    this.reportMoved("synced", incoming);
    this.reportOnce("behind", behind.length > 0 && { event: "behind", paths: behind });
    if (repaired.length + discarded.length > 0)
      this.options.onEvent({ event: "repaired", repaired, discarded });
    this.reportOnce("conflict", conflicts.length > 0 && { event: "conflict", conflicts });
  }

  /** The watch goes on, unless no later try can succeed. */
  private reportError(thrown: unknown, isLast: boolean): boolean {
    if (isLast || isAbsent(thrown) || hasCode(thrown, "unauthorized", "diverged")) throw thrown;
    const error = CairnError.from(thrown);
    this.reportOnce("error", errorEvent(error));
    return false;
  }

  private reportMoved(event: "submitted" | "synced", paths: string[] = [], seq?: number): void {
    if (paths.length > 0) this.options.onEvent({ event, seq: seq ?? this.checkout.position().seq, paths });
  }

  private reportOnce(kind: string, event: SyncEvent | false | undefined): void {
    if (event && this.reported.get(kind) !== JSON.stringify(event)) this.options.onEvent(event);
    this.reported.set(kind, JSON.stringify(event ?? false));
  }
}

/** Tells when a folder appears under the name of one that `watcher` still takes to be there. */
function onFolderReplaced(watcher: FSWatcher, listener: () => void): void {
  const folders = new Set(Object.keys(watcher.getWatched()));
  watcher
    .on("addDir", (folder) => folders.add(folder))
    .on("unlinkDir", (folder) => folders.delete(folder))
    .on("raw", (event, name, details) => {
      const path = join((details as { watchedPath: string }).watchedPath, name ?? "");
      if (event === "rename" && folders.has(path) && existsSync(path)) listener();
    });
}

function errorEvent({ code, message, hint }: CairnError): SyncEvent {
  return { event: "error", code, detail: message, hint };
}
