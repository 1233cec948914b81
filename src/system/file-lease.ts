import { rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { hasCode } from "../model/errors.ts";
import { quietly, readText, replaceFile } from "./files.ts";
import { isRunning, ownProcessMark } from "./process-mark.ts";

/** Well over the minute for which an NFS client may trust what it knows of a file. */
const LAPSE_MS = 5 * 60_000;
const RENEW_MS = 30_000;

/**
 * Runs `work` unless another process, on any machine that shares the folder, holds the lease at `path`.
 * A holder that freezes loses the lease, so `work` asks `isHeld` before it destroys anything.
 */
export async function withLease(path: string, work: (isHeld: () => boolean) => Promise<void>): Promise<void> {
  const holder = `${hostname()} ${ownProcessMark()}`;
  if (!take(path, holder)) return;
  const isHeld = () => readText(path) === holder;
  const renew = () => quietly(() => isHeld() && utimesSync(path, new Date(), new Date()));
  const renewal = setInterval(renew, RENEW_MS).unref();
  try {
    await work(isHeld);
  } finally {
    clearInterval(renewal);
    if (isHeld()) rmSync(path, { force: true });
  }
}

function take(path: string, holder: string): boolean {
  try {
    writeFileSync(path, holder, { flag: "wx" });
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error;
    if (!hasLapsed(path)) return false;
    replaceFile(path, holder);
  }
  return true;
}

function hasLapsed(path: string): boolean {
  const [host, mark = ""] = readText(path)?.split(" ") ?? [];
  if (host === hostname() && !isRunning(mark)) return true;
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats !== undefined && Date.now() - stats.mtimeMs > LAPSE_MS;
}
