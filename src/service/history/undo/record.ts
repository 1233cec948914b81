import { groupBy } from "../../../collections/group-by.ts";
import type { Timeline, UndoRow } from "../timeline.ts";

/** What a change makes of one ordinary change. An ordinary change has one effect: that it counts itself. */
export interface Effect {
  target: number;
  isUndone: boolean;
}

/**
 * What has been undone among some changes. Only ordinary changes have a state, and undos switch it. So a change
 * and the undo that brought it back are one edit, which can be taken back once, by either number.
 */
export class UndoRecord {
  private readonly undos: Map<number, UndoRow[]>;
  /** By ordinary change, the last undo that switched it. */
  private readonly latest = new Map<number, { seq: number; isUndone: boolean }>();

  private constructor(undos: UndoRow[], switches: UndoRow[]) {
    this.undos = groupBy(undos, ({ seq }) => seq);
    for (const { seq, effect, target } of switches)
      if (effect !== "step") this.latest.set(target, { seq, isUndone: effect === "undone" });
  }

  static async of(timeline: Timeline, seqs: number[]): Promise<UndoRecord> {
    const undos = await timeline.undoRows("seq", seqs);
    const targets = new Set([...seqs, ...undos.map(({ target }) => target)]);
    return new UndoRecord(undos, await timeline.undoRows("target", [...targets]));
  }

  /** The changes that an undo took back, newest first. Undefined for an ordinary change. */
  undoes(seq: number): number[] | undefined {
    const steps = this.undos.get(seq)?.filter(({ effect }) => effect === "step");
    return steps?.map(({ target }) => target).sort((a, b) => b - a);
  }

  /** Undefined while any of it still counts. */
  undoneBy(seq: number): number | undefined {
    return this.leftOf(seq).length > 0 ? undefined : this.overtakenBy(seq);
  }

  effectsOf(seq: number): Effect[] {
    const rows = this.undos.get(seq)?.filter(({ effect }) => effect !== "step");
    if (!rows) return [{ target: seq, isUndone: false }];
    return rows.map(({ target, effect }) => ({ target, isUndone: effect === "undone" }));
  }

  /** The effects that still hold. Where a part was undone again on its own, that is the later undo's doing. */
  leftOf(seq: number): Effect[] {
    const effects = this.effectsOf(seq);
    const holding = effects.filter((effect) => this.holds(effect));
    if (holding.length === effects.length) return holding;
    return holding.filter(({ target, isUndone }) => !isUndone || this.latest.get(target)?.seq === seq);
  }

  /** The last undo that reversed any of its effects. */
  overtakenBy(seq: number): number {
    const reversed = this.effectsOf(seq).filter((effect) => !this.holds(effect));
    return reversed.reduce((last, { target }) => Math.max(last, this.latest.get(target)?.seq ?? 0), 0);
  }

  /** Goes on as if these effects had been taken back. */
  reverse(effects: Effect[]): void {
    for (const { target, isUndone } of effects) this.latest.set(target, { seq: 0, isUndone: !isUndone });
  }

  private holds({ target, isUndone }: Effect): boolean {
    return (this.latest.get(target)?.isUndone ?? false) === isUndone;
  }
}
