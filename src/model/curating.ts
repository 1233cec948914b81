/** The agent whose changes the curator's are. */
export const CURATOR = "curator";

const MAX_PAUSE_MS = 3600_000;

/** Each further failure in a row doubles a source's pause, since a try costs the model's tokens. */
export function pauseAfter(failures: number, usualMs: number): number {
  return Math.max(usualMs, Math.min(usualMs * 2 ** (failures - 1), MAX_PAUSE_MS));
}
