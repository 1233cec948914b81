import { groupBy } from "../../../collections/group-by.ts";
import type { Timeline, UndoRow } from "../timeline.ts";

/** An undo leaves each `target` undone or redone. An ordinary change has one effect: itself, not undone. */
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

interface Steps {
  /** The changes whose edits must be reversed, newest first. */
  steps: number[];
  /** When there are none: the undo that left none. */
  undoneBy?: number;
  /** An undo that can be reversed only whole, and the later one that has reversed a part of it. */
  overtaken?: { seq: number; by: number };
}

/** What is left to take back of `seqs`, which run newest first. */
export async function stepsLeft(timeline: Timeline, seqs: number[]): Promise<Steps> {
  const record = await UndoRecord.of(timeline, seqs);
  const undoneBy = seqs.reduce((last, seq) => Math.max(last, record.undoneBy(seq) ?? 0), 0) || undefined;
  const asked = new Set(seqs);
  const steps: number[] = [];
  for (const seq of seqs) {
    const left = record.leftOf(seq);
    // A run's undo of its own change needs no step: that change is to end undone anyway.
    const wanted = left.filter(({ target }) => target === seq || !asked.has(target));
    if (wanted.length === 0) continue;
    const isWhole = left.length === record.effectsOf(seq).length;
    if (!isWhole && wanted.some(({ isUndone }) => isUndone))
      return { steps: [], overtaken: { seq, by: record.overtakenBy(seq) } };
    steps.push(...(isWhole ? [seq] : wanted.map(({ target }) => target)));
    record.reverse(isWhole ? left : wanted);
  }
  if (netEffects(record, steps).length === 0) return { steps: [], undoneBy };
  return { steps: steps.sort((a, b) => b - a) };
}

/** What taking back `steps` does in the end. An undo and the undo of it cancel out. */
export function netEffects(record: UndoRecord, steps: number[]): Effect[] {
  const net = new Map<number, Effect>();
  for (const { target, isUndone } of steps.flatMap((step) => record.effectsOf(step)))
    if (!net.delete(target)) net.set(target, { target, isUndone: !isUndone });
  return [...net.values()];
}
