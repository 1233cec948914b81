import { getOrInsert } from "../../../collections/get-or-insert.ts";
import type { Timeline } from "../timeline.ts";
import { UndoRecord } from "./record.ts";
import { netEffects } from "./steps.ts";

/** Changes that undos tie together, as they are to be once some steps are taken back. */
export interface RelatedChanges {
  /** The undos, and the ordinary changes that are to end undone. History without these is what should remain. */
  dropped: number[];
  /** The ordinary changes that have been undone, and are to count. */
  redone: number[];
}

/** Finds the related of one undo's steps. Many files ask the same. */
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
      const rows = [
        ...(await timeline.undoRows("seq", fresh)),
        ...(await timeline.undoRows("target", fresh)),
      ];
      fresh = [...new Set(rows.flatMap(({ seq, target }) => [seq, target]))].filter(
        (seq) => !members.has(seq),
      );
      for (const seq of fresh) members.add(seq);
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
