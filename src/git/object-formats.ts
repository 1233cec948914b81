import { hash } from "node:crypto";
import { deflateSync, type ZlibOptions } from "node:zlib";
import type { ObjectType } from "../model/version.ts";
import { bun } from "../system/bun-api.ts";

export interface Commit {
  tree: string;
  parents: string[];
  message: string;
}

export const HASH_BYTES = 20;
const ZLIB_HEADER = [0x78, 0x01];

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

/** The file that holds an object outside a pack. */
export function looseObject(type: ObjectType, bytes: Buffer): Buffer {
  const object = Buffer.concat([Buffer.from(`${type} ${bytes.length}\0`), bytes]);
  const options = compression(type, object);
  if (!bun) return deflateSync(object, options);
  const checksum = Buffer.alloc(4);
  checksum.writeUInt32BE(bun.hash.adler32(object));
  return Buffer.concat([
    Buffer.from(ZLIB_HEADER),
    bun.deflateSync(object, { level: options.level }),
    checksum,
  ]);
}
