import { getOrInsert } from "../../../collections/get-or-insert.ts";
import { sameVersion, type Version } from "../../../model/version.ts";
import { ifFreed } from "../past.ts";
import type { Timeline } from "../timeline.ts";
import { type FileAt, FileHistory, type Step } from "./file-history.ts";
import { netEffects, UndoRecord } from "./record.ts";

/**
 * One way to go through a file's history again. Two versions cannot tell one `done` from another, nor a line that was
 * replaced from one that was removed before the next was added. The changes in between can.
 */
export interface Replay {
  /** The changes to leave out, oldest first. */
  steps: Step[];
  /** Versions to pass through. Once an edit is gone from one, the same edit later is someone else's. */
  stops?: Stop[];
  /** It keeps edits that were undone for a time, and others may have made the same meanwhile. */
  hasRedone?: boolean;
}

interface Stop {
  seq: number;
  version?: Version;
}

/** A "mend" is a later edit that reversed a step by hand. All of those become stops, but only this many other changes. */
const MAX_PLAIN_CHANGES = 100;
/** Each stop costs a merge. */
const MAX_STOP_BYTES = 4 * 1024 ** 2;
const MAX_STEPS_ADDED = 500;

/** Works out the ways to try for one file. */
export class Replays {
  private loaded?: { first: number; history: FileHistory; record: UndoRecord };

  constructor(
    private readonly timeline: Timeline,
    private readonly finder: RelatedChangeFinder,
    private readonly file: FileAt,
  ) {}

  /** Each is for when the one before it clashes. `steps` run oldest first. */
  async toUndo(steps: Step[]): Promise<Replay[]> {
    const near = (await this.without(await this.finder.with([]), { steps })) ?? { steps };
    const wide = await this.withoutOtherUndos(near);
    const { mends, all } = await this.stopsAfter(near.steps, steps);
    const replays = (wide ? [wide, near] : [near]).map((replay) => ({ ...replay, stops: mends }));
    return all.length > mends.length ? [...replays, { ...near, stops: all }] : replays;
  }

  /** Undefined if some of it lay in an archive that has been freed. */
  private async without({ dropped, redone }: RelatedChanges, replay: Replay): Promise<Replay | undefined> {
    const { history } = await this.from([...dropped, ...redone].reduce((a, b) => Math.min(a, b)));
    const known = new Set(replay.steps.map(({ seq }) => seq));
    const more = await history
      .steps(dropped.filter((seq) => history.has(seq) && !known.has(seq)))
      .catch(ifFreed(undefined));
    const hasRedone = replay.hasRedone || redone.some((seq) => history.has(seq));
    return more && { steps: [...replay.steps, ...more].sort((a, b) => a.seq - b.seq), hasRedone };
  }

  /**
   * Also leaves out the later undos of earlier changes, with those changes, since the undo of an equal edit would pass
   * for a mend of this one. That may take in further undos.
   */
  private async withoutOtherUndos(near: Replay): Promise<Replay | undefined> {
    for (let replay: Replay | undefined = near; replay; ) {
      const last = (replay.steps.at(-1) as Step).seq;
      const { others, record } = await this.othersAfter(replay.steps);
      const undos = others.filter((seq) =>
        record.effectsOf(seq).some(({ target }) => target < Math.min(seq, last)),
      );
      if (undos.length === 0) return replay === near ? undefined : replay;
      replay = await this.without(await this.finder.with(undos), replay);
      if (replay && replay.steps.length > near.steps.length + MAX_STEPS_ADDED) break;
    }
    return undefined;
  }

  /** Before and after others' next changes. A mend is one that may have reversed a step, to judge by its size. */
  private async stopsAfter(steps: Step[], own: Step[]) {
    const { history, others, record } = await this.othersAfter(steps);
    const standing = others.filter((seq) => !record.undoneBy(seq) && !record.undoes(seq));
    if (others.length < 2) return { mends: [], all: [] };
    const changes = await history.steps(standing);
    const [growths, ownGrowths] = [await this.growthsOf(changes), new Set(await this.growthsOf(own))];
    const maxStops = Math.max(MAX_STOP_BYTES / (await this.timeline.past.size(steps.at(-1)?.after)), 2);
    const [mends, all]: [Stop[], Stop[]] = [[], []];
    for (const [index, { seq, before, after }] of changes.entries()) {
      const stops = [
        { seq: seq - 1, version: before },
        { seq, version: after },
      ];
      const mayMend = sameVersion(after, steps[0]?.before) || ownGrowths.has(-(growths[index] as number));
      const isMend = mayMend && mends.length < maxStops;
      if (isMend) mends.push(...stops);
      if (isMend || (index < MAX_PLAIN_CHANGES && all.length < maxStops)) all.push(...stops);
    }
    return { mends, all };
  }

  /** How many bytes each added. The reversal of a change has the opposite. */
  private growthsOf(steps: Step[]): Promise<number[]> {
    const { past } = this.timeline;
    return Promise.all(
      steps.map(async ({ before, after }) => (await past.size(after)) - (await past.size(before))),
    );
  }

  private async othersAfter(steps: Step[]) {
    const first = (steps[0] as Step).seq;
    const { history, record } = await this.from(first);
    const own = new Set(steps.map(({ seq }) => seq));
    return { history, record, others: history.seqs.filter((seq) => seq > first && !own.has(seq)) };
  }

  private async from(first: number) {
    if (this.loaded && this.loaded.first <= first) return this.loaded;
    const history = await FileHistory.of(this.timeline, this.file, first);
    this.loaded = { first, history, record: await UndoRecord.of(this.timeline, history.seqs) };
    return this.loaded;
  }
}

/** Changes that undos tie together, as they are to be once some steps are taken back. */
export interface RelatedChanges {
  /** The undos, and the ordinary changes that are to end undone. History without these is what should remain. */
  dropped: number[];
  /** The ordinary changes that have been undone, and are to count. */
  redone: number[];
}

/** Finds the changes that are related to one undo's steps. It caches them, since every file needs the same. */
export class RelatedChangeFinder {
  private readonly found = new Map<string, Promise<RelatedChanges>>();

  constructor(
    private readonly timeline: Timeline,
    private readonly steps: number[],
  ) {}

  /** Of the steps, and of these other undos. */
  with(undos: number[]): Promise<RelatedChanges> {
    return getOrInsert(this.found, undos.join(), () => this.find([...this.steps, ...undos]));
  }

  private async find(seeds: number[]): Promise<RelatedChanges> {
    const { timeline } = this;
    const members = new Set(seeds);
    for (let fresh = seeds; fresh.length > 0; ) {
      const rows = (await timeline.undoRows("seq", fresh)).concat(await timeline.undoRows("target", fresh));
      const known = members.size;
      for (const { seq, target } of rows) members.add(seq).add(target);
      fresh = [...members].slice(known);
    }
    const record = await UndoRecord.of(timeline, [...members]);
    const ends = new Map(netEffects(record, this.steps).map(({ target, isUndone }) => [target, isUndone]));
    const related: RelatedChanges = { dropped: [], redone: [] };
    for (const seq of members) {
      const isDropped = record.undoes(seq) || (ends.get(seq) ?? record.undoneBy(seq));
      related[isDropped ? "dropped" : "redone"].push(seq);
    }
    return related;
  }
}
