// Content-defined chunks (FastCDC). A cut depends only on the bytes just before it, so an insertion changes the
// chunks around it and no others. Clients and servers must cut alike, or they find nothing in common.

import { hash } from "node:crypto";
import { CHUNK_RECORD_BYTES } from "./parts.ts";

const MIN_BYTES = 4 * 1024;
const USUAL_BYTES = 16 * 1024;
const MAX_BYTES = 64 * 1024;
/** A cut is unlikely before the usual size and likely after it, which keeps most chunks near that size. */
const EARLY_MASK = -1 << 16;
const LATE_MASK = -1 << 20;

/** A fixed random number for each value of a byte, made when first needed. */
let gear: Int32Array | undefined;

/** A file's chunk list: for each chunk, its length in 4 bytes and then the first 12 bytes of its SHA-256. */
export async function listChunks(pieces: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<Buffer> {
  const records: Buffer[] = [];
  let held: Uint8Array = new Uint8Array();
  const cutWhile = (leastBytes: number) => {
    const made = [];
    while (held.length >= leastBytes) {
      const length = firstCut(held);
      const record = Buffer.allocUnsafe(CHUNK_RECORD_BYTES);
      record.writeUInt32BE(length);
      record.write(hash("sha256", held.subarray(0, length)), 4, "hex");
      made.push(record);
      held = held.subarray(length);
    }
    records.push(Buffer.concat(made));
  };
  for await (const piece of pieces) {
    held = Buffer.concat([held, piece]);
    cutWhile(MAX_BYTES);
  }
  cutWhile(1);
  return Buffer.concat(records);
}

function firstCut(bytes: Uint8Array): number {
  gear ??= Int32Array.from({ length: 256 }, (_, byte) => hash("sha256", `${byte}`, "buffer").readInt32BE());
  const [table, end] = [gear, Math.min(bytes.length, MAX_BYTES)];
  let sum = 0;
  let at = MIN_BYTES;
  for (const usualEnd = Math.min(end, USUAL_BYTES); at < usualEnd; at++) {
    sum = ((sum << 1) + (table[bytes[at] as number] as number)) | 0;
    if ((sum & EARLY_MASK) === 0) return at + 1;
  }
  for (; at < end; at++) {
    sum = ((sum << 1) + (table[bytes[at] as number] as number)) | 0;
    if ((sum & LATE_MASK) === 0) return at + 1;
  }
  return end;
}
