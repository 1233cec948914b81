import { setImmediate as letOthersWork } from "node:timers/promises";
import { getOrInsert } from "../../../collections/get-or-insert.ts";
import { groupBy } from "../../../collections/group-by.ts";
import type { Version } from "../../../model/version.ts";
import type { RenamesByOldPath, Timeline } from "../timeline.ts";
import type { Step } from "./file-history.ts";

/** One file through all its names, with what the changes to take back did to it. */
export interface TrackedFile {
  /** Its last name, which it had after change `at`. That is the head, unless one of those changes ended it. */
  path: string;
  at: number;
  /** The name to give it. */
  name: string;
  now?: Version;
  /** Newest first. */
  steps: Step[];
  /** Whether a change that is no step has touched it after one. */
  hasOthersEdits?: boolean;
}

/** Sorts the edits of some changes by file, whatever each was called at the time. */
export class Tracking {
  readonly atHead = new Map<string, TrackedFile>();
  /** Those that a step deleted. */
  readonly deleted: TrackedFile[] = [];
  /** What had a name before a step moved another file there. */
  readonly displaced: TrackedFile[] = [];
  /** By path, which file had that name just before each step. */
  private readonly met = new Map<string, { seq: number; file: TrackedFile }[]>();

  private constructor(private readonly timeline: Timeline) {}

  /** `seqs` run newest first. */
  static async of(timeline: Timeline, seqs: number[]): Promise<Tracking> {
    const tracking = new Tracking(timeline);
    for (const seq of seqs) {
      await tracking.add(seq);
      await letOthersWork();
    }
    return tracking;
  }

  /** The file that was at `path` after change `seq`. */
  async fileAt(path: string, seq: number): Promise<TrackedFile> {
    return this.follow(path, seq, await this.timeline.renamesOf([path], seq));
  }

  private async add(seq: number): Promise<void> {
    const alterations = await this.timeline.past.alterations(seq - 1, seq);
    const paths = alterations.map(({ path }) => path);
    const touchedByOthers = await this.touchedByOthers(paths, seq);
    const renames = await this.timeline.renamesOf(paths, seq);
    for (const { path, from, before, after } of alterations) {
      const ended = (): TrackedFile => ({ path, at: seq, name: path, steps: [] });
      const file = after ? await this.follow(path, seq, renames) : ended();
      if (!after) this.deleted.push(file);
      file.hasOthersEdits ||= touchedByOthers.has(path);
      file.steps.push({ seq, before, after });
      // A name that someone gave it later is their edit, and stays.
      if (from !== undefined && file.name === path) file.name = from;
      if (from !== undefined) {
        const displaced = { ...ended(), at: seq - 1 };
        this.displaced.push(displaced);
        this.meet(path, seq, displaced);
      }
      this.meet(from ?? path, seq, file);
    }
  }

  /** Those of `paths` that a change touched after `seq`, and before the next step did. */
  private async touchedByOthers(paths: string[], seq: number): Promise<Set<string>> {
    const touched = new Set<string>();
    for (const [nextStep, some] of groupBy(paths, (path) => this.met.get(path)?.at(-1)?.seq))
      for (const path of (await this.timeline.nextChanges(some, seq, nextStep)).keys()) touched.add(path);
    return touched;
  }

  private async follow(path: string, seq: number, renames: RenamesByOldPath): Promise<TrackedFile> {
    const rename = renames.get(path)?.find((later) => later.seq > seq);
    const met = this.met.get(path)?.findLast((later) => later.seq > seq);
    if (met && (!rename || met.seq <= rename.seq)) return met.file;
    if (rename) return this.follow(rename.to, rename.seq, renames);
    const { past } = this.timeline;
    const at = past.view.seq;
    const file = this.atHead.get(path) ?? { path, at, name: path, now: await past.file(path, at), steps: [] };
    this.atHead.set(path, file);
    return file;
  }

  private meet(path: string, seq: number, file: TrackedFile): void {
    getOrInsert(this.met, path, () => []).push({ seq, file });
  }
}
