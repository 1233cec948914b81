import { closeSync, constants, openSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { CAN_LEASE, grantsReadLease } from "../../system/fcntl.ts";
import { quietly } from "../../system/files.ts";
import { fingerprint, statInside } from "./disk.ts";
import type { LocalEdit } from "./local-edit.ts";

export type WriteMode = "append" | "rewrite";

/** A file that has not changed for this long is whole, even if a program still holds it open. */
const BUSY_MS = 2000;

/** File times come from a clock that runs a little behind. */
export const CLOCK_SLACK_MS = 20;

/** Tells which files in a folder some process holds open for writing. Only Linux tells; elsewhere none seems open. */
export class OpenFiles {
  private listed?: { time: number; open: Map<string, WriteMode> };

  constructor(private readonly root: string) {}

  /** Without leases each answer needs a look through all processes, which can be taken while Git is busy. */
  prepare(): void {
    if (!CAN_LEASE) this.list();
  }

  /** Forgets a look that was taken before `timeMs`. */
  requireAfter(timeMs: number): void {
    if (this.listed && this.listed.time <= timeMs) this.listed = undefined;
  }

  modeOf(path: string): WriteMode | undefined {
    return this.hasNoWriter(path) ? undefined : this.list().get(path);
  }

  private hasNoWriter(path: string): boolean {
    const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
    const descriptor = CAN_LEASE ? quietly(() => openSync(`${this.root}/${path}`, flags)) : undefined;
    if (descriptor === undefined) return false;
    const isGranted = grantsReadLease(descriptor);
    closeSync(descriptor);
    return isGranted;
  }

  private list(): Map<string, WriteMode> {
    this.listed ??= { time: Date.now() - CLOCK_SLACK_MS, open: openForWriting(this.root) };
    return this.listed.open;
  }
}

/** Those of `edits` that were read in the middle of a write: the file has changed since, or is still open. */
export function halfWritten(root: string, edits: LocalEdit[], openFiles = new OpenFiles(root)): Set<string> {
  const suspects = edits.filter(({ mine }) => !mine || Date.now() - Number(mine.stats.ctimeMs) < BUSY_MS);
  for (const { mine } of suspects) if (mine) openFiles.requireAfter(Number(mine.stats.ctimeMs));
  const isBusy = ({ path, mine }: LocalEdit) => {
    const mode = mine && openFiles.modeOf(path);
    const endsWithLine = mine?.large === undefined && mine?.blob.at(-1) === 0x0a;
    if (mode) return mode === "rewrite" || !endsWithLine;
    return fingerprint(statInside(root, path)) !== fingerprint(mine?.stats);
  };
  return new Set(suspects.filter(isBusy).map(({ path }) => path));
}

/** Looks through all processes. A file that has been replaced is named `PATH (deleted)`. */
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
