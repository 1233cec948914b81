import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { watch } from "chokidar";
import { IndexFile } from "../../git/index-file.ts";
import { CairnError, type Conflict, hasCode, isAbsent } from "../../model/errors.ts";
import { REBUILT } from "../../model/litter.ts";
import { KNOWLEDGE_FOLDER, PARSED_FOLDER } from "../../model/paths.ts";
import { quietly } from "../../system/files.ts";
import type { Checkout } from "../checkout/checkout.ts";
import { ownFolder } from "../checkout/state/state.ts";
import { fingerprint, statOf } from "../folder/disk.ts";
import { OBSTACLES } from "../folder/local-edit.ts";
import { type Skipped, SkipRules } from "../folder/skip-rules.ts";
import { editMessage, saveWhatCan } from "../save.ts";
import { Lull } from "./lull.ts";
import { OldBuffers } from "./old-buffers.ts";

export type SyncEvent =
  | { event: "submitted" | "synced"; seq: number; paths: string[] }
  | { event: "conflict"; conflicts: Conflict[] }
  | { event: "repaired"; repaired: string[]; discarded: string[] }
  | { event: "skipped"; skipped: Skipped[] }
  | { event: "error"; code: string; detail: string; hint: string };

interface KeepOptions {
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
  private readonly options: KeepOptions;
  private readonly lull: Lull;
  /** What was last said of each kind of trouble, so that it is said once. */
  private readonly said = new Map<string, string>();
  private head = 0;
  private leftOut = new Set<string>();
  private held?: { stamp: string | null; index: IndexFile };
  private conflictCount = 0;
  private polling?: NodeJS.Timeout;
  /** False until a sync has left nothing to wait for. */
  private isWhole = false;

  constructor(checkout: Checkout, options: KeepOptions) {
    this.checkout = checkout.observed(OldBuffers.open);
    this.options = options;
    this.lull = new Lull(options.quietMs);
  }

  /** To be told of each change that lands. */
  heard(seq: number): void {
    this.head = seq;
    this.lull.ask();
  }

  async run(): Promise<void> {
    const watcher = this.watchFiles();
    await new Promise<void>((ready) => watcher.once("ready", ready));
    this.lull.ask();
    try {
      for (let isLast = false; !isLast; ) {
        isLast = !(await this.lull.next(this.options.signal));
        const isDone = await this.round().catch((error) => this.survive(error, isLast));
        if (!isDone) this.lull.askAfter(RETRY_MS);
      }
    } finally {
      clearInterval(this.polling);
      await watcher.close();
    }
  }

  private watchFiles() {
    const { dir } = this.checkout;
    const rules = new SkipRules(dir);
    const ignored = (file: string) => {
      const path = relative(dir, file);
      if (UNWATCHED.includes(path)) return true;
      return path !== "" && rules.litter(path, false) === REBUILT && !this.isHeld(path);
    };
    return watch(dir, { ignored, ignoreInitial: true, followSymlinks: false, ignorePermissionErrors: true })
      .on("all", (_, file) => {
        // A leftover is listed once. An editor may go on writing to it all day.
        const path = relative(dir, file);
        if (!rules.litter(path, false) || this.isHeld(path)) this.lull.disturb();
        else if (!this.leftOut.has(path)) this.lull.ask();
      })
      .on("error", () => {
        // The system has run out of watches, so some edits would go unseen.
        this.polling ??= setInterval(() => this.lull.ask(), 5 * RETRY_MS);
      });
  }

  private isHeld(path: string): boolean {
    // Read afresh after each command, anybody's, since that may have saved the path.
    const file = join(ownFolder(this.checkout.dir), "index");
    const stamp = fingerprint(statOf(file));
    if (this.held?.stamp !== stamp)
      this.held = { stamp, index: new IndexFile(quietly(() => readFileSync(file))) };
    const { index } = this.held;
    return index.get(path) !== undefined || Object.values(index.list(path)).flat().length > 0;
  }

  /** Returns whether there is nothing to come back for. */
  private async round(): Promise<boolean> {
    const { checkout } = this;
    const status = await checkout.status();
    const { skipped } = status;
    this.leftOut = new Set(skipped.map(({ path }) => path));
    // Only a sync shows a conflict that this look has found, or a repair that it has made.
    if (status.conflicts.length !== this.conflictCount || status.repaired.length > 0) this.isWhole = false;
    this.sayOnce("skipped", skipped.length > 0 && { event: "skipped", skipped });
    const inConflict = new Set(status.conflicts.map(({ path }) => path));
    const changed = status.changed.filter(({ path }) => !inConflict.has(path));
    let refusal: CairnError | undefined;
    if (changed.length > 0) {
      const { submitted, obstacles } = await saveWhatCan(checkout, editMessage({ ...status, changed }));
      refusal = obstacles.find(({ code }) => code !== "conflict");
      this.sayMoved("submitted", submitted?.paths, submitted?.seq);
      this.sayMoved(
        "synced",
        [...obstacles, submitted].flatMap((step) => step?.incoming ?? []),
      );
      this.isWhole = false;
    }
    if (!this.isWhole || this.head > checkout.position().seq) await this.sync();
    this.sayOnce("error", refusal && errorEvent(refusal));
    return this.isWhole && !skipped.some(({ reason }) => reason === OBSTACLES["being-written"]);
  }

  private async sync(): Promise<void> {
    this.isWhole = false;
    const {
      incoming,
      pending = 0,
      conflicts = [],
      repaired = [],
      discarded = [],
    } = await this.checkout
      .sync()
      .catch((error) => (error.conflicts?.length ? error : Promise.reject(error)));
    this.isWhole = pending === 0;
    this.conflictCount = conflicts.length;
    this.sayMoved("synced", incoming);
    if (repaired.length + discarded.length > 0)
      this.options.onEvent({ event: "repaired", repaired, discarded });
    this.sayOnce("conflict", conflicts.length > 0 && { event: "conflict", conflicts });
  }

  /** Only what no later try can mend ends the watch. */
  private survive(thrown: unknown, isLast: boolean): boolean {
    if (isLast || isAbsent(thrown) || hasCode(thrown, "unauthorized", "diverged")) throw thrown;
    const error = CairnError.from(thrown);
    this.sayOnce("error", errorEvent(error));
    return false;
  }

  private sayMoved(event: "submitted" | "synced", paths: string[] = [], seq?: number): void {
    if (paths.length > 0) this.options.onEvent({ event, seq: seq ?? this.checkout.position().seq, paths });
  }

  private sayOnce(kind: string, event: SyncEvent | false | undefined): void {
    if (event && this.said.get(kind) !== JSON.stringify(event)) this.options.onEvent(event);
    this.said.set(kind, JSON.stringify(event ?? false));
  }
}

function errorEvent({ code, message, hint }: CairnError): SyncEvent {
  return { event: "error", code, detail: message, hint };
}
