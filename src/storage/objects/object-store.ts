import { createHash } from "node:crypto";
import type { Readable } from "node:stream";
import type { Link } from "../../api/lfs.ts";
import { CairnError } from "../../model/errors.ts";
import type { Pointer } from "../../model/pointer.ts";

export type Bytes = AsyncIterable<Buffer> | Iterable<Buffer>;

/** Both ends are included, as in HTTP. */
export interface ByteRange {
  start: number;
  end: number;
}

export interface Sized {
  key: string;
  size: number;
}

export interface Listed extends Sized {
  modifiedMs: number;
  revision: string;
}

/** This many small objects may be in memory together. */
export const SMALL_OBJECTS_AT_ONCE = 500;

export function isSmall({ size }: { size: number }): boolean {
  return size <= 64 * 1024;
}

/** Large files and parsed text. Keys look like paths, and start with the project's id. */
export interface ObjectStore {
  /**
   * Durable when it returns. Nothing is stored unless the bytes have the `expected` hash and size.
   * If it fails, the bytes that arrived are left in the file `draft`, which lies beside any `localFile`.
   */
  put(key: string, bytes: Bytes, expected?: Pointer, draft?: string): Promise<void>;
  /** Undefined when there is no such object. */
  size(key: string): Promise<number | undefined>;
  /** Changes whenever the object is rewritten. Undefined when there is no such object. */
  revision(key: string): Promise<string | undefined>;
  /**
   * Rejects with `not-found` when there is no such object. A range may end past its end.
   * With the `size` that it must have, which saves asking for that first, it may reject with `WrongSize`.
   */
  read(key: string, range?: ByteRange, size?: number): Promise<Readable>;
  /** Many small objects at once. Undefined for each that is missing, unreadable or of another size. */
  readSmall(objects: Sized[]): Promise<(Buffer | undefined)[]>;
  /** Like `put` for each, under keys that nobody else is writing. */
  putSmall(objects: { key: string; bytes: Buffer }[]): Promise<void>;
  /** The file that holds an object, where the store is a local disk. */
  localFile?(key: string): string;
  /** A signed address that moves a large file without the Git service, where the store can check it. */
  link?(
    operation: "upload" | "download",
    key: string,
    file: Pointer,
    seconds: number,
  ): Promise<Link | undefined>;
  /** What lies directly in a folder of keys, which ends in "/". That may include what an unfinished `put` left. */
  list(folder: string): Promise<Listed[]>;
  /** Makes an object count as just written. Nothing happens when there is none. */
  touch(key: string): Promise<void>;
  /** Removes an object, or everything under a folder of keys. */
  remove(key: string): Promise<void>;
}

export class WrongSize extends Error {}

export function goneError(): CairnError {
  return new CairnError("not-found", "The stored file is gone.", {
    hint: "Run `cairn sync`, then try again.",
  });
}

/** Passes bytes on, and fails as soon as they cannot be the expected ones. */
export async function* verified(bytes: Bytes, expected: Pointer): AsyncGenerator<Buffer> {
  const hash = createHash("sha256");
  let size = 0;
  for await (const chunk of bytes) {
    size += chunk.length;
    if (size > expected.size) break;
    hash.update(chunk);
    yield chunk;
  }
  if (size !== expected.size || hash.digest("hex") !== expected.oid) throw wrongUpload();
}

export function wrongUpload(): CairnError {
  return new CairnError("invalid", "The upload does not have the hash and size that were announced.", {
    hint: "If the file changed meanwhile, upload it again.",
  });
}
