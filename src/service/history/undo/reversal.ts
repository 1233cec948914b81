import { groupBy } from "../../../collections/group-by.ts";
import { Budget } from "../../../merge/budget.ts";
import { doubtfulMoves } from "../../../merge/diff/renames.ts";
import { nameClash } from "../../../merge/files/whole-file.ts";
import { firstFew } from "../../../model/errors.ts";
import { type Difference, sameVersion } from "../../../model/version.ts";
import type { Past } from "../past.ts";
import type { Timeline } from "../timeline.ts";
import type { Step } from "./file-history.ts";
import type { MergedVersion } from "./merge-back.ts";
import { placeFiles } from "./place-files.ts";
import { Refusal } from "./refusal.ts";
import { RelatedChangeFinder, type Replay, Replays } from "./replays.ts";
import { type TrackedFile, Tracking } from "./tracking.ts";
import { undoFile } from "./undo-file.ts";

const MAX_MERGE_STEPS = 2_000_000_000;

/** What must change at the head to take back `seqs`, which run newest first. Throws a conflict if others are in the way. */
export async function reverse(timeline: Timeline, seqs: number[]): Promise<Difference[]> {
  return new Reversal(timeline, seqs, await Tracking.of(timeline, seqs)).differences();
}

class Reversal {
  private readonly past: Past;
  private readonly refusal: Refusal;
  private readonly related: RelatedChangeFinder;
  private readonly results = new Map<TrackedFile, MergedVersion | undefined>();
  /** By the seq of the change that made them. */
  private readonly doubtfulMoves = new Map<number, Map<string, string[]>>();
  private readonly budget = new Budget(MAX_MERGE_STEPS);

  constructor(
    private readonly timeline: Timeline,
    seqs: number[],
    private readonly tracking: Tracking,
  ) {
    this.related = new RelatedChangeFinder(timeline, seqs);
    this.past = timeline.past;
    this.refusal = new Refusal(timeline);
  }

  async differences(): Promise<Difference[]> {
    const { atHead, deleted, displaced } = this.tracking;
    for (const file of [...atHead.values(), ...deleted, ...displaced]) await this.undo(file);
    const revived = deleted.filter((file) => this.results.get(file));
    for (const [seq, files] of groupBy(revived, ({ at }) => at)) {
      const paths = files.map(({ path }) => path);
      const returns = await this.timeline.nextChanges(paths, seq);
      for (const file of files) await this.joinIfBack(file, returns.get(file.path));
    }
    const differences = await placeFiles(this.timeline, this.results, [...atHead.keys()], this.refusal);
    const error = await this.refusal.error();
    if (error) throw error;
    return differences;
  }

  private async undo(file: TrackedFile): Promise<void> {
    const steps = file.steps.toReversed();
    const [first] = steps;
    if (!first) return;
    if (!first.before && !file.now && steps.at(-1)?.after) return this.refuseIfMoved(file, first.seq);
    const replays = file.hasOthersEdits
      ? await new Replays(this.timeline, this.related, file).toUndo(steps)
      : undefined;
    await this.merge(file, file.now, steps, replays);
  }

  private async merge(
    file: TrackedFile,
    now: MergedVersion | undefined,
    steps: Step[],
    replays: Replay[] = [{ steps }],
  ) {
    const context = { past: this.past, path: file.path, budget: this.budget };
    const { version, obstacles } = await undoFile(context, now, steps, replays);
    if (obstacles.length > 0) await this.refusal.addObstacles(file, obstacles);
    this.results.set(file, obstacles.length > 0 ? undefined : version);
  }

  /** If change `seq` brought this deleted file back, the two are one file, and the remaining edits are undone in that one. */
  private async joinIfBack(file: TrackedFile, seq: number | undefined): Promise<void> {
    const before = this.results.get(file);
    const after = seq === undefined ? undefined : await this.past.file(file.path, seq);
    const known = [before, ...file.steps.map((step) => step.before)];
    if (seq === undefined || !after || !known.some((version) => sameVersion(version, after))) return;
    if ((await this.related.with([])).dropped.includes(seq)) return;
    const back = await this.tracking.fileAt(file.path, seq);
    this.results.delete(file);
    if (back.name === file.path) back.name = file.name;
    const now = this.results.has(back) ? this.results.get(back) : back.now;
    await this.merge(back, now, [{ seq, before, after }]);
  }

  /** A file that was added and is gone needs no undoing, unless it lives on where it could not be followed. */
  private async refuseIfMoved({ path, at }: TrackedFile, addedAt: number): Promise<void> {
    const [{ seq } = { seq: addedAt }] = await this.timeline.find({ path, at, since: addedAt }, 1);
    const moves =
      this.doubtfulMoves.get(seq) ??
      (await doubtfulMoves(await this.past.differences(seq - 1, seq), this.past));
    this.doubtfulMoves.set(seq, moves);
    const names = moves.get(path);
    if (!names) return;
    const action = `deleted it, or moved it to ${firstFew(names.map((name) => JSON.stringify(name)))}`;
    const clash = { ...nameClash(path, firstFew(names), path), mine: null };
    this.refusal.add({ path, action, clashes: [clash], blockers: [seq] });
  }
}
