import { randomUUID } from "node:crypto";
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate as letOthersWork } from "node:timers/promises";
import { promisify } from "node:util";
import { crc32, deflate, deflateSync } from "node:zlib";
import { syncToDisk } from "../system/files.ts";
import { deltaBetween, sevenBitsAtATime } from "./delta.ts";
import { compression, HASH_BYTES, sealed } from "./object-formats.ts";

const TYPE_CODES = { commit: 1, tree: 2, blob: 3, delta: 7 };
/** Git's own limit on how many deltas lead to one object. */
const MAX_DEPTH = 50;
/** Anything larger is compressed, or written, off the main thread. */
const MAX_INLINE_BLOB_BYTES = 64 * 1024;
const MAX_INLINE_PACK_BYTES = 1024 ** 2;
const OBJECTS_AT_A_STRETCH = 200;

type Type = "commit" | "tree" | "blob";

interface Entry {
  type: Type;
  /** The object, or the delta that makes it from `base`. */
  bytes: Buffer;
  base?: string;
  depth: number;
}

interface Placed {
  oid: string;
  offset: number;
  checksum: number;
}

/** A pack and its index, written without starting Git: see gitformat-pack(5). */
export class NewPack {
  private readonly entries = new Map<string, Entry>();

  /** `like` is the object's version before. If this pack has that, only the difference is stored. */
  add(oid: string, type: Type, bytes: Buffer, like?: { oid: string; bytes?: Buffer }): void {
    if (this.entries.has(oid)) return;
    const depth = (like && this.entries.get(like.oid)?.depth) ?? MAX_DEPTH;
    const delta = depth < MAX_DEPTH && like?.bytes && deltaBetween(like.bytes, bytes);
    this.entries.set(
      oid,
      delta ? { type, bytes: delta, base: like.oid, depth: depth + 1 } : { type, bytes, depth: 0 },
    );
  }

  /** Both files are synced before they get their names, and Git finds a pack by its index, so that goes last. */
  async saveIn(packDir: string): Promise<void> {
    const { pack, placed } = await this.encode();
    const packId = pack.subarray(-HASH_BYTES);
    const files = Object.entries({ pack, idx: encodeIndex(placed, packId) }).map(([ending, bytes]) => ({
      bytes,
      draft: join(packDir, `tmp_${ending}_${randomUUID()}`),
      path: join(packDir, `pack-${packId.toString("hex")}.${ending}`),
    }));
    try {
      const write = pack.length > MAX_INLINE_PACK_BYTES ? writeFile : writeFileSync;
      for (const { draft, bytes } of files) await write(draft, bytes, { mode: 0o444 });
      await Promise.all(files.map(({ draft }) => syncToDisk(draft)));
      for (const { draft, path } of files) renameSync(draft, path);
    } catch (error) {
      // Half a pack would keep a full disk full.
      for (const { draft } of files) rmSync(draft, { force: true });
      throw error;
    }
  }

  private async encode(): Promise<{ pack: Buffer; placed: Placed[] }> {
    const header = Buffer.from("PACK\0\0\0\x02\0\0\0\0");
    header.writeUInt32BE(this.entries.size, 8);
    const parts: Buffer[] = [header];
    const placed: Placed[] = [];
    let offset = header.length;
    for (const [oid, { type, bytes, base }] of this.entries) {
      const options = compression(type, bytes);
      const record = Buffer.concat([
        recordHeader(TYPE_CODES[base ? "delta" : type], bytes.length),
        Buffer.from(base ?? "", "hex"),
        bytes.length > MAX_INLINE_BLOB_BYTES && type === "blob"
          ? await promisify(deflate)(bytes, options)
          : deflateSync(bytes, options),
      ]);
      parts.push(record);
      placed.push({ oid, offset, checksum: crc32(record) });
      offset += record.length;
      if (placed.length % OBJECTS_AT_A_STRETCH === 0) await letOthersWork();
    }
    return { pack: sealed(Buffer.concat(parts, offset + HASH_BYTES)), placed };
  }
}

/** The type goes between the size's fourth and fifth bit. */
function recordHeader(typeCode: number, size: number): Buffer {
  return Buffer.from(sevenBitsAtATime(Math.floor(size / 16) * 128 + typeCode * 16 + (size % 16)));
}

/** Version 2: how many ids lie up to each first byte, then the ids, their checksums and their offsets. */
function encodeIndex(placed: Placed[], packId: Buffer): Buffer {
  const count = placed.length;
  const idsAt = 8 + 256 * 4;
  const checksumsAt = idsAt + count * HASH_BYTES;
  const offsetsAt = checksumsAt + count * 4;
  const packIdAt = offsetsAt + count * 4;
  const index = Buffer.alloc(packIdAt + 2 * HASH_BYTES);
  index.write("\xfftOc\0\0\0\x02", "latin1");
  placed.sort((a, b) => (a.oid < b.oid ? -1 : 1));
  for (const [position, { oid, checksum, offset }] of placed.entries()) {
    index.write(oid, idsAt + position * HASH_BYTES, "hex");
    index.writeUInt32BE(checksum, checksumsAt + position * 4);
    index.writeInt32BE(offset, offsetsAt + position * 4);
  }
  for (let byte = 0, upTo = 0; byte < 256; byte++) {
    while (upTo < count && index[idsAt + upTo * HASH_BYTES] === byte) upTo++;
    index.writeUInt32BE(upTo, 8 + byte * 4);
  }
  packId.copy(index, packIdAt);
  return sealed(index);
}
