// A SHA-256 can check only a whole file. A CRC-32 for each block lets any part be checked before it is sent.

import { createHash, type Hash } from "node:crypto";
import { crc32 } from "node:zlib";
import type { ByteRange, Bytes } from "../../storage/objects/object-store.ts";
import { DamagedFile, type LargeFile } from "./damage.ts";

export const BLOCK_BYTES = 1024 ** 2;

/** The state of a SHA-256 that has taken in a whole file, and the sums of that file's blocks. */
export interface Digest {
  hash: Hash;
  sums: number[];
  /** When the stored bytes were last read against the hash. */
  checkedAtMs: number;
}

export function emptyDigest(): Digest {
  return { hash: createHash("sha256"), sums: [], checkedAtMs: Date.now() };
}

/** Passes bytes on, and leaves the CRC-32 of each block in `sums`, which may cover `done` earlier bytes. */
export async function* withBlockSums(bytes: Bytes, sums: number[], done = 0): AsyncGenerator<Buffer> {
  for await (const chunk of bytes) {
    for (let at = 0; at < chunk.length; ) {
      const block = Math.floor(done / BLOCK_BYTES);
      const piece = chunk.subarray(at, at + BLOCK_BYTES - (done % BLOCK_BYTES));
      sums[block] = crc32(piece, sums[block]);
      at += piece.length;
      done += piece.length;
    }
    yield chunk;
  }
}

/** A whole file. Its last block comes only once the hash is known to be right. */
export async function* checkedByHash(bytes: Bytes, file: LargeFile, hash: Hash): AsyncGenerator<Buffer> {
  let done = 0;
  let last: Buffer | undefined;
  for await (const block of inBlocks(bytes)) {
    hash.update(block);
    done += block.length;
    if (done < file.size) yield block;
    else last = block;
  }
  if (done !== file.size || hash.copy().digest("hex") !== file.oid) throw new DamagedFile(file);
  if (last) yield last;
}

/** The blocks that hold a range. */
export function blocksAround({ start, end }: ByteRange, size: number): ByteRange {
  const after = end - (end % BLOCK_BYTES) + BLOCK_BYTES;
  return { start: start - (start % BLOCK_BYTES), end: Math.min(after, size) - 1 };
}

/** A range, cut from the bytes of `blocksAround` it. No wrong byte comes out. */
export async function* checkedBySums(
  bytes: Bytes,
  file: LargeFile,
  sums: number[],
  range: ByteRange,
): AsyncGenerator<Buffer> {
  let at = blocksAround(range, file.size).start;
  for await (const block of inBlocks(bytes)) {
    if (crc32(block) !== sums[at / BLOCK_BYTES]) throw new DamagedFile(file);
    yield block.subarray(Math.max(range.start - at, 0), range.end + 1 - at);
    at += block.length;
  }
  if (at <= range.end) throw new DamagedFile(file);
}

/** The list starts with its own checksum, so that damage to the list is not taken for damage to the file. */
export function formatSums(sums: number[]): Buffer {
  return Buffer.from([crc32(sums.join()), ...sums].join());
}

export function parseSums(text: string): number[] | undefined {
  const [own, ...sums] = text.split(",").map(Number);
  return sums.length > 0 && own === crc32(sums.join()) ? sums : undefined;
}

async function* inBlocks(bytes: Bytes): AsyncGenerator<Buffer> {
  let pieces: Buffer[] = [];
  let held = 0;
  const joined = () => (pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces));
  for await (let chunk of bytes) {
    while (held + chunk.length >= BLOCK_BYTES) {
      pieces.push(chunk.subarray(0, BLOCK_BYTES - held));
      chunk = chunk.subarray(BLOCK_BYTES - held);
      yield joined();
      [pieces, held] = [[], 0];
    }
    if (chunk.length > 0) pieces.push(chunk);
    held += chunk.length;
  }
  if (held > 0) yield joined();
}
