import type { OnProgress } from "../client/sdk/large-files.ts";
import { byteSize } from "./format.ts";

const WIDTH = 24;
const REDRAW_MS = 80;
const CLEAR_LINE = "\r\x1b[K";

/** Draws a bar on a terminal, and nothing elsewhere. */
export function progressBar(): OnProgress {
  let drawnAt = 0;
  return ({ action, doneBytes, totalBytes }) => {
    if (doneBytes >= totalBytes) return clearProgress();
    if (!process.stderr.isTTY || Date.now() - drawnAt < REDRAW_MS) return;
    drawnAt = Date.now();
    const bar = "█".repeat(Math.round((WIDTH * doneBytes) / totalBytes)).padEnd(WIDTH, "░");
    const verb = action === "upload" ? "Uploading" : "Downloading";
    process.stderr.write(`${CLEAR_LINE}${verb} ${bar} ${byteSize(doneBytes)} of ${byteSize(totalBytes)}`);
  };
}

export function clearProgress(): void {
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
}
