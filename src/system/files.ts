import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  fsync,
  fsyncSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  promises,
  readFileSync,
  readSync,
  renameSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { hasCode } from "../model/errors.ts";
import { emptyDriveCache } from "./fcntl.ts";

/** Makes the names of drafts unique. The process id would not: containers that share a folder often have the same. */
const WRITER = Math.random().toString(36).slice(2);

/** Makes a file's bytes, or a folder's list of names, survive a power cut. */
export async function syncToDisk(path: string, flags = constants.O_RDONLY): Promise<void> {
  const descriptor = openSync(path, flags);
  try {
    await new Promise<void>((resolve, reject) =>
      fsync(descriptor, (error) => (error ? reject(error) : resolve())),
    );
    emptyDriveCache(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Creates a folder and those above it, so that they survive a power cut. Callers that may make the same folder
 * at once share `syncing`, so that none returns while another still syncs it.
 */
export async function makeDurableFolder(path: string, syncing = new Set<Promise<void>>()): Promise<void> {
  const firstCreated = mkdirSync(path, { recursive: true });
  for (let folder = path; firstCreated && folder !== dirname(firstCreated); folder = dirname(folder)) {
    const one: Promise<void> = syncToDisk(dirname(folder)).finally(() => syncing.delete(one));
    syncing.add(one);
  }
  await Promise.all(syncing);
}

export function removeFolder(dir: string): Promise<void> {
  return promises.rm(dir, { recursive: true, force: true, maxRetries: 3 });
}

/** Quicker than `rmSync`, which loads a module for folders, and than an `unlink` that fails. */
export function removeFile(path: string): void {
  if (existsSync(path)) unlessMissing(() => unlinkSync(path));
}

/** A reader sees the old content or the new, never a part. */
export function replaceFile(
  path: string,
  content: string | Buffer,
  options: { mode?: number; sync?: boolean } = {},
): void {
  const draft = `${path}.${WRITER}.lock`;
  const descriptor = openSync(draft, "w", options.mode);
  try {
    writeFileSync(descriptor, content);
    if (options.sync) {
      fsyncSync(descriptor);
      emptyDriveCache(descriptor);
    }
  } finally {
    closeSync(descriptor);
  }
  renameSync(draft, path);
}

/** Appends after the last whole line: what a power cut left of another would spoil this one too. */
export function appendLine(path: string, line: string): void {
  const descriptor = openSync(path, "a+");
  try {
    const { size } = fstatSync(descriptor);
    const last = Buffer.from("\n");
    if (size > 0) readSync(descriptor, last, 0, 1, size - 1);
    if (last.toString() !== "\n") ftruncateSync(descriptor, readFileSync(path).lastIndexOf("\n") + 1);
    writeFileSync(descriptor, line);
  } finally {
    closeSync(descriptor);
  }
}

/** Blocks on each write, which in a short command is quicker than a stream. */
export async function writeChunks(path: string, chunks: AsyncIterable<Buffer>): Promise<void> {
  const descriptor = openSync(path, "w");
  try {
    for await (const chunk of chunks) writeFileSync(descriptor, chunk);
  } finally {
    closeSync(descriptor);
  }
}

/** Undefined if `use` fails with one of these codes. */
export function ignoring<T>(codes: string[], use: () => T): T | undefined {
  try {
    return use();
  } catch (error) {
    if (hasCode(error, ...codes)) return undefined;
    throw error;
  }
}

/** Undefined when the path, or a folder on the way to it, is not there. */
export function unlessMissing<T>(use: () => T): T | undefined {
  return ignoring(["ENOENT", "ENOTDIR"], use);
}

/** Ignores any error. For what may fail without harm. */
export function quietly<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

export function readText(path: string): string | undefined {
  return unlessMissing(() =>
    statSync(path, { throwIfNoEntry: false }) ? readFileSync(path, "utf8") : undefined,
  );
}

/** The first `length` bytes of a file, or all of a shorter one. */
export function readStart(path: string, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  const descriptor = openSync(path, "r");
  try {
    return bytes.subarray(0, readSync(descriptor, bytes));
  } finally {
    closeSync(descriptor);
  }
}

/** Undefined for a file that is missing, or that is not JSON, as after a power cut. */
export function readWholeJson<T>(path: string): T | undefined {
  const text = readText(path);
  return text === undefined ? undefined : quietly(() => JSON.parse(text));
}

export function readJson<T>(path: string): T | undefined {
  const text = readText(path);
  return text === undefined ? undefined : JSON.parse(text);
}
