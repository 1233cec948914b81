import { createHash, randomUUID } from "node:crypto";
import { closeSync, openSync, renameSync, rmSync, writeFile, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { crc32, deflate, deflateSync } from "node:zlib";
import { eachInTurns, sortInTurns, turnTaker } from "../collections/turns.ts";
import { syncToDisk } from "../system/files.ts";
import { type HeldBytes, load } from "../system/spool.ts";
import { deflateLong } from "./deflate-long.ts";
import { deltaBetween, sevenBitsAtATime } from "./delta.ts";
import { compression, HASH_BYTES, withChecksum } from "./object-formats.ts";

const TYPE_CODES = { commit: 1, tree: 2, blob: 3, delta: 7 };
/** Git's own limit on how many deltas lead to one object. */
const MAX_DEPTH = 50;
/** Anything larger is compressed, or written, off the main thread. */
const MAX_INLINE_BLOB_BYTES = 64 * 1024;
const MAX_INLINE_PACK_BYTES = 1024 ** 2;
const MAX_SEGMENTED_BYTES = 8 * 1024 ** 2;

type Type = "commit" | "tree" | "blob";

interface PackObject {
  type: Type;
  /** The object, or the delta that makes it from `base`. */
  bytes: HeldBytes;
  base?: string;
  depth: number;
  isEdit?: boolean;
}

interface IndexedObject {
  oid: string;
  offset: number;
  checksum: number;
}

/** A pack and its index, written without starting Git: see gitformat-pack(5). */
export class NewPack {
  private readonly objects = new Map<string, PackObject>();

  /** `previous` is the object's version before. If this pack has that, only the difference is stored. */
  add(oid: string, type: Type, bytes: HeldBytes, previous?: { oid: string; bytes?: Buffer }): void {
    if (this.objects.has(oid)) return;
    const depth = (previous && this.objects.get(previous.oid)?.depth) ?? MAX_DEPTH;
    const delta = depth < MAX_DEPTH && previous?.bytes && deltaBetween(previous.bytes, load(bytes));
    this.objects.set(
      oid,
      delta
        ? { type, bytes: delta, base: previous.oid, depth: depth + 1 }
        : { type, bytes, depth: 0, isEdit: previous !== undefined },
    );
  }

  /** Both files are synced before they get their names, and Git finds a pack by its index, so that goes last. */
  async saveIn(packDir: string): Promise<void> {
    const draftOf = (ending: string) => join(packDir, `tmp_${ending}_${randomUUID()}`);
    const drafts = { pack: draftOf("pack"), idx: draftOf("idx") };
    try {
      const fd = openSync(drafts.pack, "wx", 0o444);
      const { packId, indexed } = await this.writeTo(fd).finally(() => closeSync(fd));
      writeFileSync(drafts.idx, await encodeIndex(indexed, packId), { mode: 0o444 });
      await Promise.all(Object.values(drafts).map((draft) => syncToDisk(draft)));
      for (const [ending, draft] of Object.entries(drafts))
        renameSync(draft, join(packDir, `pack-${packId.toString("hex")}.${ending}`));
    } catch (error) {
      // Half a pack would keep a full disk full.
      for (const draft of Object.values(drafts)) rmSync(draft, { force: true });
      throw error;
    }
  }

  /** A large pack is written in parts, so that it is never in memory whole and does not hold the main thread. */
  private async writeTo(fd: number): Promise<{ packId: Buffer; indexed: IndexedObject[] }> {
    const header = Buffer.from("PACK\0\0\0\x02\0\0\0\0");
    header.writeUInt32BE(this.objects.size, 8);
    const records: Buffer[] = [header];
    const sha1 = createHash("sha1").update(header);
    const takeTurns = turnTaker();
    const indexed: IndexedObject[] = [];
    let [offset, written] = [header.length, 0];
    for (const [oid, { type, bytes: held, base, isEdit }] of this.objects) {
      const bytes = load(held);
      const mayBeAppended = isEdit && bytes.length <= MAX_SEGMENTED_BYTES;
      const options = compression(type, bytes);
      const record = Buffer.concat([
        recordHeader(TYPE_CODES[base ? "delta" : type], bytes.length),
        Buffer.from(base ?? "", "hex"),
        bytes.length > MAX_INLINE_BLOB_BYTES && type === "blob"
          ? await (mayBeAppended ? deflateLong(bytes) : promisify(deflate)(bytes, options))
          : deflateSync(bytes, options),
      ]);
      records.push(record);
      sha1.update(record);
      indexed.push({ oid, offset, checksum: crc32(record) });
      offset += record.length;
      if (offset > written + MAX_INLINE_PACK_BYTES) {
        await promisify(writeFile)(fd, Buffer.concat(records.splice(0)));
        written = offset;
      }
      await takeTurns();
    }
    const packId = sha1.digest();
    writeFileSync(fd, Buffer.concat([...records, packId]));
    return { packId, indexed };
  }
}

/** The type goes between the size's fourth and fifth bit. */
function recordHeader(typeCode: number, size: number): Buffer {
  return Buffer.from(sevenBitsAtATime(Math.floor(size / 16) * 128 + typeCode * 16 + (size % 16)));
}

/** Version 2: how many ids lie up to each first byte, then the ids, their checksums and their offsets. */
async function encodeIndex(indexed: IndexedObject[], packId: Buffer): Promise<Buffer> {
  const count = indexed.length;
  const idsAt = 8 + 256 * 4;
  const checksumsAt = idsAt + count * HASH_BYTES;
  const offsetsAt = checksumsAt + count * 4;
  const packIdAt = offsetsAt + count * 4;
  const index = Buffer.alloc(packIdAt + 2 * HASH_BYTES);
  index.write("\xfftOc\0\0\0\x02", "latin1");
  await eachInTurns(
    await sortInTurns(indexed, (a, b) => (a.oid < b.oid ? -1 : 1)),
    ({ oid, checksum, offset }, position) => {
      index.write(oid, idsAt + position * HASH_BYTES, "hex");
      index.writeUInt32BE(checksum, checksumsAt + position * 4);
      index.writeInt32BE(offset, offsetsAt + position * 4);
    },
  );
  for (let byte = 0, upTo = 0; byte < 256; byte++) {
    while (upTo < count && index[idsAt + upTo * HASH_BYTES] === byte) upTo++;
    index.writeUInt32BE(upTo, 8 + byte * 4);
  }
  packId.copy(index, packIdAt);
  return withChecksum(index);
}
