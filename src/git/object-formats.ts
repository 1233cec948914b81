import { hash } from "node:crypto";
import type { ZlibOptions } from "node:zlib";
import type { ObjectType } from "../model/version.ts";

export interface Commit {
  tree: string;
  parents: string[];
  message: string;
}

export const HASH_BYTES = 20;

export function parseCommit(bytes: Buffer): Commit {
  const text = bytes.toString();
  const blank = text.indexOf("\n\n");
  const [, tree = "", parents = ""] = /^tree (\w+)\n((?:parent \w+\n)*)/.exec(text) ?? [];
  return {
    tree,
    parents: parents.match(/[0-9a-f]{40}/g) ?? [],
    message: blank === -1 ? "" : text.slice(blank + 2),
  };
}

/** Git's packs and indexes end with the hash of all before it. This fills that in. */
export function withChecksum(file: Buffer): Buffer {
  hash("sha1", file.subarray(0, -HASH_BYTES), "buffer").copy(file, file.length - HASH_BYTES);
  return file;
}

export function hasValidChecksum(file: Buffer): boolean {
  return hash("sha1", file.subarray(0, -HASH_BYTES), "buffer").equals(file.subarray(-HASH_BYTES));
}

/** Only blobs are worth compressing: a tree is mostly hashes. Small buffers are much quicker to set up. */
export function compression(type: ObjectType, { length }: Buffer): ZlibOptions {
  const chunkSize = Math.min(length + 1024, 1024 ** 2);
  return type === "blob" ? { level: 1, chunkSize } : { level: 0, chunkSize, memLevel: 1, windowBits: 9 };
}
