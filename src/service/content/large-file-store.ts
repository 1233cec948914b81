import { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { finished } from "node:stream/promises";
import { LRUCache } from "lru-cache";
import type { Link } from "../../api/lfs.ts";
import { chain } from "../../collections/chain.ts";
import { getOrInsert } from "../../collections/get-or-insert.ts";
import { fallBackTo, hasCode } from "../../model/errors.ts";
import { MIN_SHARED_BYTES } from "../../model/parts.ts";
import type { Pointer } from "../../model/pointer.ts";
import type { Ledger } from "../../storage/ledger/ledger.ts";
import {
  type ByteRange,
  type Bytes,
  goneError,
  type ObjectStore,
  WrongSize,
} from "../../storage/objects/object-store.ts";
import { EndedEarly } from "../../system/byte-reader.ts";
import {
  BLOCK_BYTES,
  blocksAround,
  checkedByHash,
  checkedBySums,
  type Digest,
  emptyDigest,
  formatSums,
  parseSums,
  withBlockSums,
} from "./blocks.ts";
import { DamagedFile, DamageList, type LargeFile, type Problem } from "./damage.ts";
import { FileObjects, ObjectCaches, type Stored } from "./sharing/file-objects.ts";

/** Called with the size of each block that is read. It may slow the reading down, or end it by throwing. */
export type Pace = (bytes: number) => unknown;

/** A smaller file is quickly read whole for its sums, so they are kept in memory only. */
const SUMS_STORED_FROM_BYTES = 32 * BLOCK_BYTES;
/** A disk can lose bytes without a sign, so a log that keeps growing is read again this often. */
const DIGEST_MS = 10 * 60_000;

/**
 * The way to a project's large files, whether one is stored whole or shares its bytes. Bytes come back as they were
 * stored, or the read fails: as `damaged` if a change names the file, and as `not-found` if it was never stored or
 * has been collected.
 */
export class LargeFileStore {
  readonly damage: DamageList;
  private readonly isReadOnly: boolean;
  private readonly caches = new ObjectCaches();
  private readonly sums = new LRUCache<string, number[]>({
    maxSize: 16 * 1024 ** 2,
    sizeCalculation: (sums) => 300 + 8 * sums.length,
  });
  private readonly digests = new LRUCache<string, Digest & { revision?: string }>({ max: 1000 });
  private readonly checking = new Map<string, Promise<number[]>>();
  /** For each file that was hashed and found wrong, its revision then. */
  private readonly badRevisions = new LRUCache<string, string>({ max: 100_000 });

  /** With `isReadOnly`, reading leaves no sums and no list of damage in the store. */
  constructor(
    private readonly store: ObjectStore,
    private readonly ledger: Ledger,
    { isReadOnly = false } = {},
  ) {
    this.isReadOnly = isReadOnly;
    this.damage = new DamageList(isReadOnly ? undefined : store);
  }

  /** For the work that must know how files share their bytes. */
  objectsOf(project: string): FileObjects {
    return new FileObjects(this.store, project, this.caches);
  }

  /**
   * Stores a file whole, which mends a damaged one. With `isTrusted`, the caller has hashed these very bytes.
   * For `draft`, see `ObjectStore.put`.
   */
  async put(
    project: string,
    file: Pointer,
    bytes: Bytes,
    { isTrusted = false, draft }: { isTrusted?: boolean; draft?: string } = {},
  ): Promise<void> {
    const [key, sums] = [this.objectsOf(project).key("lfs", file.oid), [] as number[]];
    await this.store.put(key, withBlockSums(bytes, sums), isTrusted ? undefined : file, draft);
    await this.noteSound(project, file, sums);
  }

  /** For a layout that has just been written, so that the next append need not read it. */
  async noteLaidOut(project: string, file: Pointer, digest: Digest): Promise<void> {
    const revision = await this.objectsOf(project).revision(file);
    this.digests.set(`${project}/${file.oid}`, { ...digest, revision });
    await this.noteSound(project, file, digest.sums);
  }

  /** Damage ends the stream before its last byte. Where it is known, or in the first block, this rejects instead. */
  async read(project: string, file: LargeFile, range?: ByteRange): Promise<Readable> {
    const { start, end } = range ?? { start: 0, end: file.size - 1 };
    const isPart = start > 0 || end < file.size - 1;
    let sums = await this.knownSums(project, file);
    if (this.damage.has(project, file) || (isPart && !sums)) sums = await this.sumsByChecking(project, file);
    const blocks = this.blocks(project, file, sums && { sums, range: { start, end } });
    const first = await blocks.next();
    const all = chain(first.done ? [] : [first.value], blocks);
    return Readable.from(all, { objectMode: false }).once("close", () => blocks.return().catch(() => {}));
  }

  /** Some bytes, unchecked: to tell what kind of file it is, and never to be served as the file or saved. */
  async peek(project: string, file: LargeFile, length: number, start = 0): Promise<Buffer> {
    const span = { start, length: Math.min(file.size - start, length) };
    if (span.length <= 0) await this.requireStored(project, file);
    return buffer(this.objectsOf(project).read(file, span)).catch(async (error) => {
      throw await this.explain(project, file, error);
    });
  }

  /** A checked file on this machine's disk, for a program that reads in place. It may go at any time. */
  async localFile(project: string, file: LargeFile): Promise<string | undefined> {
    const path = this.store.localFile?.(this.objectsOf(project).key("lfs", file.oid));
    if (!path || (await this.requireStored(project, file)).layout) return undefined;
    await finished((await this.read(project, file)).resume());
    return path;
  }

  /** A signed address that moves a whole file without this service. Undefined where there is none. */
  async directLink(
    operation: "upload" | "download",
    project: string,
    file: Pointer,
    seconds: number,
  ): Promise<Link | undefined> {
    // Only this service can say that a file is damaged, and notice that it has been mended.
    if (!this.store.link || this.damage.has(project, file)) return undefined;
    const key = this.objectsOf(project).key("lfs", file.oid);
    const mayBeShared = operation === "download" && file.size >= MIN_SHARED_BYTES;
    if (mayBeShared && (await this.store.size(key)) === undefined) return undefined;
    return this.store.link(operation, key, file, seconds);
  }

  /** Whether something of the right size is stored. Its bytes are not looked at. */
  async has(project: string, file: Pointer): Promise<boolean> {
    return (await this.objectsOf(project).locate(file))?.size === file.size;
  }

  /** Reads the whole file against its SHA-256. */
  async check(project: string, file: LargeFile, pace?: Pace): Promise<Digest> {
    const digest = emptyDigest();
    for await (const block of this.blocks(project, file, undefined, digest)) await pace?.(block.length);
    return digest;
  }

  /** Like `check`, but a file that was found wrong is read again only once one of its objects has been rewritten. */
  async recheck(project: string, file: LargeFile, pace?: Pace): Promise<Digest> {
    const key = `${project}/${file.oid}`;
    const revision = await this.objectsOf(project).revision(file);
    if (revision !== undefined && revision === this.badRevisions.get(key))
      throw await this.noteDamaged(project, file);
    return this.check(project, file, pace).catch((error) => {
      // A disk that failed to read may do better next time.
      if (error instanceof DamagedFile && error.problem === "damaged" && !error.cause)
        this.badRevisions.set(key, revision);
      throw error;
    });
  }

  /** The caller may go on adding to the result. A file that was checked lately, and is untouched, is not read. */
  async digestOf(project: string, file: LargeFile): Promise<Digest> {
    const key = `${project}/${file.oid}`;
    const revision = await this.objectsOf(project).revision(file);
    let known = this.digests.get(key);
    if (!known || known.revision !== revision || Date.now() - known.checkedAtMs > DIGEST_MS) {
      known = { ...(await this.recheck(project, file)), revision };
      this.digests.set(key, known);
    }
    return { hash: known.hash.copy(), sums: [...known.sums], checkedAtMs: known.checkedAtMs };
  }

  /** Starts a file's grace period again. */
  async touch(project: string, oid: string): Promise<void> {
    const objects = this.objectsOf(project);
    await Promise.all([
      this.store.touch(objects.key("lfs", oid)),
      this.store.touch(objects.key("layouts", oid)),
    ]);
  }

  /** How the file is stored, or the error that a read of it gives. */
  async requireStored(project: string, file: LargeFile): Promise<Stored> {
    const stored = await this.objectsOf(project).locate(file);
    if (stored?.size === file.size) return stored;
    throw await this.lossOf(project, file, stored ? "damaged" : "missing");
  }

  private async *blocks(
    project: string,
    file: LargeFile,
    part?: { sums: number[]; range: ByteRange },
    { hash, sums } = emptyDigest(),
  ): AsyncGenerator<Buffer, void> {
    if (file.size === 0) await this.requireStored(project, file);
    const read = ({ start, end }: ByteRange) =>
      this.objectsOf(project).read(file, { start, length: end + 1 - start });
    try {
      if (part && file.size > 0)
        return yield* checkedBySums(read(blocksAround(part.range, file.size)), file, part.sums, part.range);
      yield* checkedByHash(withBlockSums(read({ start: 0, end: file.size - 1 }), sums), file, hash);
      await this.noteSound(project, file, sums);
    } catch (error) {
      throw await this.explain(project, file, error);
    }
  }

  /** What to throw for an error that reading the file's objects gave. */
  private async explain(project: string, file: LargeFile, error: unknown): Promise<unknown> {
    if (hasCode(error, "EIO", "EBADMSG")) return this.noteDamaged(project, file, "damaged", error);
    if (hasCode(error, "not-found")) return this.lossOf(project, file, "missing");
    if (error instanceof WrongSize) return this.lossOf(project, file, "damaged");
    if (error instanceof DamagedFile || error instanceof EndedEarly) return this.noteDamaged(project, file);
    return error;
  }

  private async lossOf(project: string, file: LargeFile, problem: Problem): Promise<Error> {
    // A purge removes its files before the ledger forgets them, so the head must be read first.
    const isPurging = (await this.ledger.head(project))?.maintenance?.unswept === "purged";
    const isNamed = (await this.ledger.largeFiles(project, [file.oid])).get(file.oid) === file.size;
    if (!isNamed || (isPurging && problem === "missing")) return goneError();
    return this.noteDamaged(project, file, problem);
  }

  /** A viewer asks for many ranges at once, and they share one check. */
  private sumsByChecking(project: string, file: LargeFile): Promise<number[]> {
    const key = `${project}/${file.oid}`;
    return getOrInsert(this.checking, key, () =>
      this.recheck(project, file)
        .then(({ sums }) => sums)
        .finally(() => this.checking.delete(key)),
    );
  }

  private async knownSums(project: string, { oid, size }: Pointer): Promise<number[] | undefined> {
    const key = this.objectsOf(project).key("sums", oid);
    if (this.sums.has(key) || size < SUMS_STORED_FROM_BYTES) return this.sums.get(key);
    const sums = parseSums(await this.store.read(key).then(text, fallBackTo("", "not-found")));
    this.sums.set(key, sums);
    return sums;
  }

  private async noteDamaged(project: string, file: LargeFile, problem?: Problem, cause?: unknown) {
    await this.damage.add(project, file);
    return new DamagedFile(file, problem, cause);
  }

  private async noteSound(project: string, file: Pointer, sums: number[]): Promise<void> {
    const key = this.objectsOf(project).key("sums", file.oid);
    // The sums can be made again, so a store that takes no more writes must not fail a read.
    if (!this.isReadOnly && file.size >= SUMS_STORED_FROM_BYTES && !(await this.knownSums(project, file)))
      await this.store.put(key, [formatSums(sums)]).catch(() => {});
    this.sums.set(key, [...sums]);
    this.badRevisions.delete(`${project}/${file.oid}`);
    await this.damage.remove(project, file);
  }
}
