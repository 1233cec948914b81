import type { Progress } from "../client/sdk/large-files.ts";
import { byteSize } from "./format.ts";

const WIDTH = 24;
const REDRAW_MS = 80;
const CLEAR_LINE = "\r\x1b[K";
let drawnAt = 0;

/** Draws a bar on a terminal, and nothing elsewhere. */
export function showProgress({ action, doneBytes, totalBytes }: Progress): void {
  if (doneBytes >= totalBytes) clearProgress();
  if (doneBytes >= totalBytes || !process.stderr.isTTY || Date.now() - drawnAt < REDRAW_MS) return;
  drawnAt = Date.now();
  const bar = "█".repeat(Math.round((WIDTH * doneBytes) / totalBytes)).padEnd(WIDTH, "░");
  const verb = action === "upload" ? "Uploading" : "Downloading";
  process.stderr.write(`${CLEAR_LINE}${verb} ${bar} ${byteSize(doneBytes)} of ${byteSize(totalBytes)}`);
}

export function clearProgress(): void {
  if (drawnAt !== 0) process.stderr.write(CLEAR_LINE);
  drawnAt = 0;
}
