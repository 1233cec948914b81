import { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { LRUCache } from "lru-cache";
import { fallBackTo, hasCode } from "../../model/errors.ts";
import type { Pointer } from "../../model/pointer.ts";
import {
  type ByteRange,
  type Bytes,
  goneError,
  largeFileKey,
  type ObjectStore,
} from "../../storage/objects/object-store.ts";
import {
  BLOCK_BYTES,
  blocksAround,
  checkedByHash,
  checkedBySums,
  damagedError,
  formatSums,
  parseSums,
  summed,
} from "./blocks.ts";
import { DamageList } from "./damage-list.ts";

/** A smaller file is quickly read whole for its sums, so they are kept in memory only. */
const SUMS_STORED_FROM_BYTES = 32 * BLOCK_BYTES;

/** The way to a large file's bytes: they come back as they were stored, or the read fails as `damaged`. */
export class LargeFileStore {
  readonly damage: DamageList;
  private readonly store: ObjectStore;
  private readonly notes?: ObjectStore;
  private readonly sums = new LRUCache<string, number[]>({
    maxSize: 16 * 1024 ** 2,
    sizeCalculation: (sums) => 300 + 8 * sums.length,
  });
  private readonly checking = new Map<string, Promise<number[]>>();

  /** Without `takesNotes`, reading leaves no sums and no list of damage in the store. */
  constructor(store: ObjectStore, { takesNotes = true } = {}) {
    this.store = store;
    this.notes = takesNotes ? store : undefined;
    this.damage = new DamageList(this.notes);
  }

  /** Replaces a damaged copy too. With `isTrusted`, the caller has hashed these very bytes. */
  async put(project: string, file: Pointer, bytes: Bytes, { isTrusted = false } = {}): Promise<void> {
    const sums: number[] = [];
    await this.store.put(largeFileKey(project, file.oid), summed(bytes, sums), isTrusted ? undefined : file);
    await this.noteSound(project, file, sums);
  }

  /** Damage ends the stream before its last byte. Where it is known, or in the first block, this rejects instead. */
  async read(project: string, file: Pointer, range?: ByteRange): Promise<Readable> {
    const { start, end } = range ?? { start: 0, end: file.size - 1 };
    const isPart = start > 0 || end < file.size - 1;
    let sums = await this.knownSums(project, file);
    if (this.damage.has(project, file) || (isPart && !sums)) sums = await this.checkOnce(project, file);
    const blocks = this.blocks(project, file, sums && { sums, range: { start, end } });
    const first = await blocks.next();
    async function* all() {
      if (!first.done) yield first.value;
      yield* blocks;
    }
    return Readable.from(all(), { objectMode: false }).once("close", () => blocks.return().catch(() => {}));
  }

  /** The first bytes, unchecked: to tell what kind of file it is, and never to be served or saved. */
  async peek(project: string, { oid, size }: Pointer, length: number): Promise<Buffer> {
    const range = { start: 0, end: Math.min(size, length) - 1 };
    return buffer(await this.store.read(largeFileKey(project, oid), range));
  }

  /** Reads a file against its SHA-256, and rejects as `damaged` or `not-found`. `pace` may slow that down, or end it. */
  async check(project: string, file: Pointer, pace?: (bytes: number) => unknown): Promise<void> {
    for await (const block of this.blocks(project, file)) await pace?.(block.length);
  }

  async remove(project: string, oid: string): Promise<void> {
    await Promise.all([
      this.store.remove(largeFileKey(project, oid)),
      this.store.remove(sumsKey(project, oid)),
    ]);
    this.sums.delete(sumsKey(project, oid));
  }

  private async *blocks(
    project: string,
    file: Pointer,
    part?: { sums: number[]; range: ByteRange },
  ): AsyncGenerator<Buffer, void> {
    const key = largeFileKey(project, file.oid);
    try {
      const size = await this.store.size(key);
      if (size === undefined) throw goneError();
      if (size !== file.size) throw damagedError(file.oid);
      if (part && size > 0) {
        const bytes = await this.store.read(key, blocksAround(part.range, size));
        return yield* checkedBySums(bytes, file, part.sums, part.range);
      }
      const sums: number[] = [];
      yield* checkedByHash(summed(await this.store.read(key), sums), file);
      await this.noteSound(project, file, sums);
    } catch (error) {
      if (!hasCode(error, "damaged", "EIO", "EBADMSG")) throw error;
      await this.damage.add(project, file);
      throw damagedError(file.oid);
    }
  }

  /** A viewer asks for many ranges at once. */
  private checkOnce(project: string, file: Pointer): Promise<number[]> {
    const key = sumsKey(project, file.oid);
    const running =
      this.checking.get(key) ??
      this.check(project, file)
        .then(() => this.sums.get(key) as number[])
        .finally(() => this.checking.delete(key));
    this.checking.set(key, running);
    return running;
  }

  private async knownSums(project: string, { oid, size }: Pointer): Promise<number[] | undefined> {
    const key = sumsKey(project, oid);
    if (this.sums.has(key) || size < SUMS_STORED_FROM_BYTES) return this.sums.get(key);
    const sums = parseSums(await this.store.read(key).then(text, fallBackTo("", "not-found")));
    this.sums.set(key, sums);
    return sums;
  }

  private async noteSound(project: string, file: Pointer, sums: number[]): Promise<void> {
    const key = sumsKey(project, file.oid);
    // They can be made again, so a store that takes no more must not fail a read.
    if (file.size >= SUMS_STORED_FROM_BYTES && !(await this.knownSums(project, file)))
      await this.notes?.put(key, [formatSums(sums)]).catch(() => {});
    this.sums.set(key, sums);
    await this.damage.remove(project, file);
  }
}

function sumsKey(project: string, oid: string): string {
  return `${project}/sums/${oid}`;
}
