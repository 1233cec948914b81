import { constants, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { quietly } from "../../system/files.ts";
import { fingerprint, statInside } from "./disk.ts";
import type { LocalEdit } from "./local-edit.ts";

export type WriteMode = "append" | "rewrite";

/** A file that has not changed for this long is whole, even if a program still holds it open. */
const BUSY_MS = 2000;

/** File times come from a clock that runs a little behind. */
export const CLOCK_SLACK_MS = 20;

/** The files that were open for writing at one moment. */
interface OpenFiles {
  time: number;
  open: Map<string, WriteMode>;
}

export function listOpenFiles(root: string): OpenFiles {
  return { time: Date.now() - CLOCK_SLACK_MS, open: openForWriting(root) };
}

/**
 * Those of `edits` that were read in the middle of a write: the file has changed since, or is still open.
 * An `earlier` list of open files is used if it was made after each file's last write.
 */
export function halfWritten(root: string, edits: LocalEdit[], earlier?: OpenFiles): Set<string> {
  const suspects = edits.filter(({ mine }) => !mine || Date.now() - Number(mine.stats.ctimeMs) < BUSY_MS);
  const serves = earlier && suspects.every(({ mine }) => !mine || mine.stats.ctimeMs < earlier.time);
  const { open } = serves ? earlier : listOpenFiles(root);
  const isBusy = ({ path, mine }: LocalEdit) => {
    const mode = open.get(path);
    const endsWithLine = mine?.large === undefined && mine?.blob.at(-1) === 0x0a;
    if (mode) return mode === "rewrite" || !endsWithLine;
    return fingerprint(statInside(root, path)) !== fingerprint(mine?.stats);
  };
  return new Set(suspects.filter(isBusy).map(({ path }) => path));
}

/** The files below `root` that a process holds open for writing. Only Linux tells; elsewhere it is empty. */
export function openForWriting(root: string): Map<string, WriteMode> {
  const open = new Map<string, WriteMode>();
  const prefix = `${root}/`;
  // Processes end while we look, and others' are closed to us.
  for (const pid of programs()) {
    for (const descriptor of quietly(() => readdirSync(`/proc/${pid}/fd`)) ?? []) {
      const file = quietly(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`));
      if (!file?.startsWith(prefix)) continue;
      const info = quietly(() => readFileSync(`/proc/${pid}/fdinfo/${descriptor}`, "utf8"));
      const flags = Number.parseInt(/flags:\s*(\d+)/.exec(info ?? "")?.[1] ?? "0", 8);
      if (flags & (constants.O_WRONLY | constants.O_RDWR)) {
        open.set(file.slice(prefix.length), flags & constants.O_APPEND ? "append" : "rewrite");
      }
    }
  }
  return open;
}

/** On a quiet machine most processes are the kernel's own threads, the children of `kthreadd`. */
function programs(): string[] {
  const read = (path: string) => quietly(() => readFileSync(`/proc/2/${path}`, "utf8"));
  const kernel = new Set(read("comm") === "kthreadd\n" ? read("task/2/children")?.split(" ") : []);
  return quietly(() => readdirSync("/proc"))?.filter((pid) => /^\d/.test(pid) && !kernel.has(pid)) ?? [];
}
