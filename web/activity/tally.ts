import type { Actor, Change } from "../../src/client/browser.ts";

const MINUTE_MS = 60_000;
const STEPS_MS = [1, 5, 15, 30, 60, 180, 360, 720, 1440, 7 * 1440].map((minutes) => minutes * MINUTE_MS);
export const COLUMNS = 48;

interface Tally {
  startMs: number;
  stepMs: number;
  /** The busiest first. */
  rows: { actor: Actor; total: number; counts: number[] }[];
}

/** Counts each actor's changes in columns of time, the last of which holds `nowMs`. */
export function tally(changes: Pick<Change, "actor" | "time">[], nowMs: number): Tally {
  const times = changes.map(({ time }) => Date.parse(time));
  // The server's clock may run ahead of this one.
  const lastMs = times.reduce((a, b) => Math.max(a, b), nowMs);
  const leastStepMs = (lastMs - times.reduce((a, b) => Math.min(a, b), lastMs)) / (COLUMNS - 1);
  const stepMs = STEPS_MS.find((step) => step >= leastStepMs) ?? Math.ceil(leastStepMs);
  const startMs = (Math.floor(lastMs / stepMs) - COLUMNS + 1) * stepMs;
  const rows = new Map<string, Tally["rows"][number]>();
  for (const [index, { actor }] of changes.entries()) {
    const row = rows.get(actor.name) ?? { actor, total: 0, counts: Array(COLUMNS).fill(0) };
    rows.set(actor.name, row);
    row.total++;
    row.counts[Math.floor(((times[index] as number) - startMs) / stepMs)]++;
  }
  return { startMs, stepMs, rows: [...rows.values()].sort((a, b) => b.total - a.total) };
}
