import { hash } from "node:crypto";
import { promisify } from "node:util";
import { constants, deflateRaw, deflateSync } from "node:zlib";
import { LRUCache } from "lru-cache";

const SEGMENT_BYTES = 128 * 1024;
const OPTIONS = { level: 1, finishFlush: constants.Z_SYNC_FLUSH, chunkSize: SEGMENT_BYTES };
const ZLIB_HEADER = Buffer.from([0x78, 0x01]);
const LAST_BLOCK = Buffer.from([0x03, 0x00]);

/** By the hash of their bytes. */
const segments = new LRUCache<string, Buffer>({
  maxSize: 8 * 1024 ** 2,
  sizeCalculation: ({ length }) => length + 200,
});

/**
 * A zlib stream of segments that are compressed each on its own. A pack on disk can hold no delta against another pack,
 * so each append writes its file whole, but only the last segment needs compressing again.
 */
export async function deflateLong(bytes: Buffer): Promise<Buffer> {
  const pieces: Buffer[] = [ZLIB_HEADER];
  for (let at = 0; at < bytes.length; at += SEGMENT_BYTES) {
    const segment = bytes.subarray(at, at + SEGMENT_BYTES);
    const key = hash("sha256", segment, "base64");
    const piece = segments.get(key) ?? Buffer.from(await promisify(deflateRaw)(segment, OPTIONS));
    if (segment.length === SEGMENT_BYTES) segments.set(key, piece);
    pieces.push(piece);
  }
  // Node gives an Adler-32 only as the end of a stream.
  const checksum = deflateSync(bytes, { level: 0, chunkSize: bytes.length + SEGMENT_BYTES }).subarray(-4);
  return Buffer.concat([...pieces, LAST_BLOCK, checksum]);
}
