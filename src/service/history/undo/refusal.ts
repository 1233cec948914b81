import { Budget, ifOverBudget } from "../../../merge/budget.ts";
import { conflictError } from "../../../model/change.ts";
import { describeSeqs, subjectOf } from "../../../model/describe.ts";
import { type Blocker, type CairnError, type Clash, type Conflict, firstFew } from "../../../model/errors.ts";
import type { Timeline } from "../timeline.ts";
import { findBlockers } from "./blockers.ts";
import { type FileAt, FileHistory } from "./file-history.ts";
import { UndoRecord } from "./record.ts";
import type { Obstacle } from "./undo-file.ts";

/** Why one file cannot be undone. */
export interface BlockedFile {
  path: string;
  /** What the changes in the way did, as the end of a sentence. */
  action: string;
  clashes: Clash[];
  blockers: number[];
}

const MAX_SEARCH_STEPS = 1_000_000_000;
const MAX_BLOCKERS_LISTED = 100;

/** Gathers what is in the way of one undo, and words it. */
export class Refusal {
  private readonly blockedFiles = new Map<string, BlockedFile>();
  private readonly budget = new Budget(MAX_SEARCH_STEPS);

  constructor(private readonly timeline: Timeline) {}

  add(blocked: BlockedFile): void {
    if (!this.blockedFiles.has(blocked.path)) this.blockedFiles.set(blocked.path, blocked);
  }

  async addObstacles(file: FileAt, obstacles: Obstacle[]): Promise<void> {
    const { path } = file;
    const { since } = obstacles[0] as Obstacle;
    const history = await FileHistory.of(this.timeline, file, since);
    const record = await UndoRecord.of(this.timeline, history.seqs);
    const context = { past: this.timeline.past, path, budget: this.budget };
    const found: number[] = [];
    for (const obstacle of obstacles)
      found.push(
        ...(await findBlockers(context, history, record, obstacle).catch((error) => ifOverBudget(error, []))),
      );
    // A change and its undo may both have touched a place, and yet have left nothing there.
    const counts = (seq: number) =>
      !record.undoneBy(seq) &&
      !record.effectsOf(seq).every(({ target, isUndone }) => isUndone && target > since);
    const blockers = found.some(counts) ? found.filter(counts) : found;
    const clashes = new Map(
      obstacles.flatMap(({ clashes }) => clashes).map((clash) => [`${clash.where} ${clash.mine}`, clash]),
    );
    const places = firstFew([...new Set([...clashes.values()].map(({ where }) => where))]);
    const action = obstacles.at(-1)?.versions.theirs ? `changed ${places}` : "deleted it";
    this.add({ path, action, clashes: [...clashes.values()], blockers });
  }

  /** Undefined when nothing is in the way. */
  async error(): Promise<CairnError | undefined> {
    if (this.blockedFiles.size === 0) return undefined;
    const blockedFiles = [...this.blockedFiles.values()];
    const seqs = newestFirst(
      blockedFiles.flatMap(({ blockers }) => newestFirst(blockers).slice(0, MAX_BLOCKERS_LISTED)),
    );
    const named = new Map<number, Blocker>();
    for (const { seq, actor, message } of await this.timeline.past.changes(seqs))
      named.set(seq, { seq, actor: actor.name, message: subjectOf(message) });
    const conflicts = blockedFiles.map(({ path, action, clashes, blockers }): Conflict => {
      const blockedBy = newestFirst(blockers).flatMap((seq) => named.get(seq) ?? []);
      return { path, reason: `${inWords(blockedBy)} since ${action}.`, clashes, blockedBy };
    });
    const first = seqs.length === 0 ? "the later edit" : describeSeqs(seqs);
    return conflictError(
      conflicts,
      `Nothing was changed. First undo ${first}, or put those places back by hand.`,
    );
  }
}

function newestFirst(seqs: number[]): number[] {
  return [...new Set(seqs)].sort((a, b) => b - a);
}

function inWords(blockers: Blocker[]): string {
  if (blockers.length === 0) return "Someone has";
  const list = firstFew(blockers.map(({ seq, actor }) => `${seq} (${actor})`));
  return blockers.length === 1 ? `Change ${list} has` : `Changes ${list} have`;
}
