import {
  appendFileSync,
  type BigIntStats,
  closeSync,
  cpSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { dirname, extname, join, relative } from "node:path";
import type { WorkRepository } from "../../../git/work-repository.ts";
import { joinPath, MAX_NAME_BYTES, splitPath } from "../../../model/paths.ts";
import { grantsReadLease } from "../../../system/fcntl.ts";
import {
  blockerAbove,
  fingerprint,
  pruneAbove,
  removeIfNoFiles,
  statInside,
  statOf,
} from "../../folder/disk.ts";
import { OpenFiles, openForWriting } from "../../folder/open-files.ts";

/** `changed`: someone has touched the file since it was read. `blocked`: a file and a folder want one name. */
export type SwapResult = "done" | "changed" | "blocked";

/** A file that was written this recently is watched for a write that races with its replacement. */
const WATCH_MS = 60_000;
const MAX_WATCHED = 200;
/** A file that was written this recently may be a log in use. Its bytes are kept, to tell an append from a rewrite. */
const HOT_MS = 2000;
const MAX_HOT_BYTES = 1024 ** 2;
/** A letter has up to four bytes, so this leaves room for the file's own name. */
const MAX_LABEL_LETTERS = 40;

/** Replaces and removes working files, each by one rename, and only while it is what the caller saw. */
export class Swapper {
  private readonly root: string;
  private readonly isOpenInOffice: (path: string) => boolean;
  private readonly openFiles: OpenFiles;
  private readonly watched: { path: string; descriptor: number; stats: BigIntStats; bytes?: Buffer }[] = [];

  constructor({ root, isOpenInOffice }: { root: string; isOpenInOffice(path: string): boolean }) {
    this.root = root;
    this.openFiles = new OpenFiles(root);
    this.isOpenInOffice = isOpenInOffice;
  }

  /** `expected` is the working file's fingerprint. */
  put(path: string, expected: string | null, staged: string): SwapResult {
    const file = join(this.root, path);
    if (blockerAbove(this.root, path) !== undefined) return "blocked";
    if (statOf(file)?.isDirectory() && !removeIfNoFiles(file))
      return expected === null ? "blocked" : "changed";
    if (expected === null) mkdirSync(dirname(file), { recursive: true });
    if (!this.mayReplace(path, expected)) return "changed";
    renameSync(staged, file);
    return "done";
  }

  remove(path: string, expected: string | null, movedTo: string): SwapResult {
    if (expected === null || !this.mayReplace(path, expected)) return "changed";
    renameSync(join(this.root, path), movedTo);
    pruneAbove(this.root, path);
    return "done";
  }

  /** Undoes `remove`. If the name has been taken, the file comes back as a copy. */
  putBack(path: string, movedTo: string): void {
    const taken = statInside(this.root, path) ? path : blockerAbove(this.root, path);
    const to = taken === undefined ? path : copyName(this.root, taken);
    setAside(this.root, relative(this.root, movedTo), to);
  }

  /** Saves any write that slipped into a file as it was replaced: an append at its end, anything else as a copy. */
  async finish(): Promise<void> {
    await this.waitForWriters();
    for (const { path, descriptor, stats, bytes } of this.watched.splice(0)) {
      const now = fstatSync(descriptor, { bigint: true });
      const written =
        now.size !== stats.size || now.mtimeNs !== stats.mtimeNs ? readFileSync(descriptor) : undefined;
      closeSync(descriptor);
      if (!written) continue;
      const file = join(this.root, path);
      if (bytes?.equals(written.subarray(0, bytes.length)) && statOf(file)?.isFile()) {
        appendFileSync(file, written.subarray(bytes.length));
      } else {
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(join(this.root, copyName(this.root, path)), written);
      }
    }
  }

  /** A program may have opened a file just before it was replaced, and not have written yet. */
  private async waitForWriters(): Promise<void> {
    // A file whose two times differ was last renamed, as by a sync, and not written to.
    const names = this.watched.flatMap(({ path, descriptor, bytes, stats }) =>
      bytes && stats.ctimeNs === stats.mtimeNs && !grantsReadLease(descriptor) ? [`${path} (deleted)`] : [],
    );
    for (let waits = 0; names.length > 0 && waits < 100; waits++) {
      const open = openForWriting(this.root);
      if (!names.some((name) => open.has(name))) return;
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  }

  /** Whether the file is as expected, and no program holds it open: its later writes would go to the replaced file. */
  private mayReplace(path: string, expected: string | null): boolean {
    const file = join(this.root, path);
    if (expected !== null && this.openFiles.modeOf(path)) return false;
    const stats = statInside(this.root, path);
    if (fingerprint(stats) !== expected) return false;
    if (stats && this.isOpenInOffice(path)) return false;
    const ageMs = Date.now() - Number(stats?.mtimeMs);
    if (!stats?.isFile() || ageMs > WATCH_MS || this.watched.length === MAX_WATCHED) return true;
    const bytes = ageMs < HOT_MS && stats.size < MAX_HOT_BYTES ? readFileSync(file) : undefined;
    const descriptor = openSync(file, "r");
    const isSame = fingerprint(statOf(file)) === expected;
    if (isSame) this.watched.push({ path, descriptor, stats, bytes });
    else closeSync(descriptor);
    return isSame;
  }
}

/** Moves a file or folder out of the way. It does nothing if `to` exists, so a journal may repeat it. */
export function setAside(root: string, from: string, to: string): void {
  if (statOf(join(root, to)) || !statInside(root, from)) return;
  mkdirSync(dirname(join(root, to)), { recursive: true });
  renameSync(join(root, from), join(root, to));
  pruneAbove(root, from);
}

/** Copies a working file before it is replaced. */
export function keepCopy({ root, unflushed }: WorkRepository, path: string, copy: string): void {
  cpSync(join(root, path), join(root, copy), { verbatimSymlinks: true });
  unflushed.addWithName(root, copy);
}

/** A new folder, outside the project, for versions that are given up. They can be fetched back from there. */
export function discardedFolder(): string {
  return `.git/cairn/discarded/${Date.now()}-${Math.random().toString(36).slice(2, 8)}`;
}

export function discardedName(path: string): string {
  return `${discardedFolder()}/${splitPath(path)[1]}`;
}

/** A free name beside `path` for another version of it: `report (ada).pdf`. */
export function copyName(root: string, path: string, label = "mine"): string {
  const [folder, name] = splitPath(path);
  const extension = extname(name).length <= 16 ? extname(name) : "";
  for (let count = 1; ; count++) {
    const ending = ` (${[...label].slice(0, MAX_LABEL_LETTERS).join("")}${count > 1 ? ` ${count}` : ""})${extension}`;
    const letters = [...name.slice(0, name.length - extension.length)];
    while (Buffer.byteLength(letters.join("") + ending) > MAX_NAME_BYTES) letters.pop();
    const copy = joinPath(folder, letters.join("") + ending);
    if (!statOf(join(root, copy))) return copy;
  }
}
