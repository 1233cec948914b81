import { spawn } from "node:child_process";
import { constants, existsSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { hasCode } from "../model/errors.ts";
import { syncToDisk } from "./files.ts";

/** Beyond this, flushing the whole file system is quicker than flushing each. */
const MAX_ONE_BY_ONE = 100;
/** That is slow if other programs have left much to write, so after this long each file is flushed as well. */
const HEAD_START_MS = 1000;
const AT_ONCE = 16;

/**
 * What has been written, but would not yet survive a power cut. Each wait for the disk is slow, so writes are
 * gathered and flushed together. Only one writer at a time may use it for any one file.
 */
export class Unflushed {
  private readonly paths = new Set<string>();
  private readonly replaced = new Set<string>();

  /** A file's bytes, or a folder's list of names. */
  add(...paths: string[]): void {
    for (const path of paths) this.paths.add(path);
  }

  /** The name of `path`, and those of the folders that lead to it from `root`. */
  addName(root: string, path: string): void {
    for (let folder = dirname(path); folder !== "."; folder = dirname(folder))
      this.paths.add(join(root, folder));
    this.paths.add(root);
  }

  addWithName(root: string, path: string): void {
    this.paths.add(join(root, path));
    this.addName(root, path);
  }

  /** Writes a draft. The next flush renames it to `path`, once all else is on the disk. */
  replace(path: string, content: string | Buffer, modifiedAt?: Date): void {
    writeFileSync(draftOf(path), content);
    if (modifiedAt) utimesSync(draftOf(path), modifiedAt, modifiedAt);
    this.replaced.add(path);
  }

  /** With `mayRevert`, a power cut may still bring a replaced file's old content back. That saves one wait. */
  async flush({ mayRevert = false } = {}): Promise<void> {
    const replaced = [...this.replaced];
    const paths = [...this.paths, ...replaced.map(draftOf)];
    this.paths.clear();
    this.replaced.clear();
    await flushAll(paths);
    for (const path of replaced) renameSync(draftOf(path), path);
    if (!mayRevert) await flushAll([...new Set(replaced.map((path) => dirname(path)))]);
  }
}

/** Git ignores a name that ends in `.lock`, even among its refs. */
function draftOf(path: string): string {
  return `${path}.cairn.lock`;
}

async function flushAll(paths: string[]): Promise<void> {
  const left = [...paths];
  const flushLeft = async () => {
    for (let path = left.pop(); path !== undefined; path = left.pop()) await flushOne(path);
  };
  const oneByOne = () => Promise.all(Array.from({ length: AT_ONCE }, flushLeft));
  if (paths.length <= MAX_ONE_BY_ONE) return void (await oneByOne());

  const last = paths.findLast((path) => existsSync(path));
  if (last === undefined) return;
  const child = spawn("sync", process.platform === "linux" ? ["-f", last] : [], { stdio: "ignore" });
  const hasFlushed = new Promise<boolean>((resolve) =>
    child.on("error", () => resolve(false)).on("exit", (code) => resolve(code === 0)),
  );
  const isLate = new Promise<false>((resolve) => setTimeout(resolve, HEAD_START_MS, false).unref());
  if (!(await Promise.race([hasFlushed, isLate]))) {
    const each = oneByOne();
    await Promise.race([each, hasFlushed.then((isDone) => (isDone ? undefined : each))]);
    left.length = 0;
    child.unref();
  }
  // Elsewhere `sync` leaves the bytes in the drive's own cache.
  if (process.platform !== "linux") await flushOne(last);
}

async function flushOne(path: string): Promise<void> {
  try {
    await syncToDisk(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch (error) {
    // It is gone, a link or closed to us, or its file system knows no flush.
    if (!hasCode(error, "ENOENT", "ENOTDIR", "ELOOP", "EACCES", "EPERM", "EINVAL", "ENOTSUP", "EROFS"))
      throw error;
  }
}
