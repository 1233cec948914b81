import type { Timeline } from "../timeline.ts";
import { type Effect, UndoRecord } from "./record.ts";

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
