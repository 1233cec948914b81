import { basename } from "node:path";
import { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { finished } from "node:stream/promises";
import { LRUCache } from "lru-cache";
import type { Link } from "../../api/lfs.ts";
import { chain } from "../../collections/chain.ts";
import { getOrInsert } from "../../collections/get-or-insert.ts";
import { fallBackTo, hasCode } from "../../model/errors.ts";
import type { Pointer } from "../../model/pointer.ts";
import type { Ledger } from "../../storage/ledger/ledger.ts";
import {
  type ByteRange,
  type Bytes,
  goneError,
  type ObjectStore,
} from "../../storage/objects/object-store.ts";
import {
  BLOCK_BYTES,
  blocksAround,
  checkedByHash,
  checkedBySums,
  formatSums,
  parseSums,
  withBlockSums,
} from "./blocks.ts";
import { DamagedFile, DamageList, type LargeFile, type Problem } from "./damage.ts";

/** Called with the size of each block that is read. It may slow the reading down, or end it by throwing. */
type Pace = (bytes: number) => unknown;

/** A smaller file is quickly read whole for its sums, so they are kept in memory only. */
const SUMS_STORED_FROM_BYTES = 32 * BLOCK_BYTES;

const fileKey = (project: string, oid: string) => `${project}/lfs/${oid}`;
const sumsKey = (project: string, oid: string) => `${project}/sums/${oid}`;

/**
 * The only code that knows how large files lie in the object store. Bytes come back as they were stored, or the read
 * fails: as `damaged` if a change names the file, and as `not-found` if it was never stored or has been collected.
 */
export class LargeFileStore {
  readonly damage: DamageList;
  private readonly isReadOnly: boolean;
  private readonly sums = new LRUCache<string, number[]>({
    maxSize: 16 * 1024 ** 2,
    sizeCalculation: (sums) => 300 + 8 * sums.length,
  });
  private readonly checking = new Map<string, Promise<number[]>>();
  /** For each object that was hashed and found wrong, its revision then. */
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

  /** Replaces a damaged copy too. With `isTrusted`, the caller has hashed these very bytes. */
  async put(project: string, file: Pointer, bytes: Bytes, { isTrusted = false } = {}): Promise<void> {
    const sums: number[] = [];
    const expected = isTrusted ? undefined : file;
    await this.store.put(fileKey(project, file.oid), withBlockSums(bytes, sums), expected);
    await this.noteSound(project, file, sums);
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

  /** The first bytes, unchecked: to tell what kind of file it is, and never to be served or saved. */
  async peek(project: string, file: LargeFile, length: number): Promise<Buffer> {
    await this.requireStored(project, file);
    const range = { start: 0, end: Math.min(file.size, length) - 1 };
    return buffer(await this.store.read(fileKey(project, file.oid), range));
  }

  /** A checked file on this machine's disk, for a program that reads in place. Undefined where there is none. */
  async localFile(project: string, file: LargeFile): Promise<string | undefined> {
    const path = this.store.localFile?.(fileKey(project, file.oid));
    if (path) await finished((await this.read(project, file)).resume());
    return path;
  }

  /** A signed address that moves the file without this service. Undefined where the store has none. */
  async directLink(
    operation: "upload" | "download",
    project: string,
    file: Pointer,
    seconds: number,
  ): Promise<Link | undefined> {
    // Only this service can say that a file is damaged, and notice that it has been mended.
    if (this.damage.has(project, file)) return undefined;
    return this.store.link?.(operation, fileKey(project, file.oid), file, seconds);
  }

  /** Copies a file to another project, which may be in other storage. */
  async copy(project: string, file: LargeFile, target: LargeFileStore, targetProject: string): Promise<void> {
    const bytes = await this.read(project, file);
    await target.put(targetProject, file, bytes, { isTrusted: true }).finally(() => bytes.destroy());
  }

  /** Whether something of the right size is stored. Its bytes are not looked at. */
  async has(project: string, file: Pointer): Promise<boolean> {
    return (await this.store.size(fileKey(project, file.oid))) === file.size;
  }

  /** Reads the whole file against its SHA-256. */
  async check(project: string, file: LargeFile, pace?: Pace): Promise<void> {
    for await (const block of this.blocks(project, file)) await pace?.(block.length);
  }

  /** Like `check`, but a file that was found wrong is read again only once its object has been rewritten. */
  async recheck(project: string, file: LargeFile, pace?: Pace): Promise<void> {
    const key = fileKey(project, file.oid);
    const revision = await this.store.revision(key);
    if (revision !== undefined && revision === this.badRevisions.get(key))
      throw await this.noteDamaged(project, file);
    await this.check(project, file, pace).catch((error) => {
      // A disk that failed to read may do better next time.
      if (error instanceof DamagedFile && !error.cause) this.badRevisions.set(key, revision);
      throw error;
    });
  }

  /** By hash, when each of a project's files was last written or touched. */
  async list(project: string): Promise<Map<string, number>> {
    const listed = await this.store.list(fileKey(project, ""));
    return new Map(listed.map(({ key, modifiedMs }) => [basename(key), modifiedMs]));
  }

  /** Starts a file's grace period again. */
  touch(project: string, oid: string): Promise<void> {
    return this.store.touch(fileKey(project, oid));
  }

  async remove(project: string, oid: string): Promise<void> {
    await Promise.all([this.store.remove(fileKey(project, oid)), this.store.remove(sumsKey(project, oid))]);
    this.sums.delete(sumsKey(project, oid));
  }

  private async *blocks(
    project: string,
    file: LargeFile,
    part?: { sums: number[]; range: ByteRange },
  ): AsyncGenerator<Buffer, void> {
    const key = fileKey(project, file.oid);
    try {
      await this.requireStored(project, file);
      if (part && file.size > 0) {
        const bytes = await this.store.read(key, blocksAround(part.range, file.size));
        return yield* checkedBySums(bytes, file, part.sums, part.range);
      }
      const sums: number[] = [];
      yield* checkedByHash(withBlockSums(await this.store.read(key), sums), file);
      await this.noteSound(project, file, sums);
    } catch (error) {
      if (hasCode(error, "EIO", "EBADMSG")) throw await this.noteDamaged(project, file, "damaged", error);
      if (error instanceof DamagedFile) await this.damage.add(project, file);
      throw error;
    }
  }

  private async requireStored(project: string, file: LargeFile): Promise<void> {
    const size = await this.store.size(fileKey(project, file.oid));
    if (size === file.size) return;
    // A purge removes its files before the ledger forgets them, so the head must be read first.
    const isPurging = (await this.ledger.head(project))?.maintenance?.unswept === "purged";
    const isNamed = (await this.ledger.largeFiles(project, [file.oid])).get(file.oid) === file.size;
    if (!isNamed || (isPurging && size === undefined)) throw goneError();
    throw await this.noteDamaged(project, file, size === undefined ? "missing" : "damaged");
  }

  /** A viewer asks for many ranges at once, and they share one check. */
  private sumsByChecking(project: string, file: LargeFile): Promise<number[]> {
    const key = sumsKey(project, file.oid);
    return getOrInsert(this.checking, key, () =>
      this.recheck(project, file)
        .then(() => this.sums.get(key) as number[])
        .finally(() => this.checking.delete(key)),
    );
  }

  private async knownSums(project: string, { oid, size }: Pointer): Promise<number[] | undefined> {
    const key = sumsKey(project, oid);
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
    const key = sumsKey(project, file.oid);
    // The sums can be made again, so a store that takes no more writes must not fail a read.
    if (!this.isReadOnly && file.size >= SUMS_STORED_FROM_BYTES && !(await this.knownSums(project, file)))
      await this.store.put(key, [formatSums(sums)]).catch(() => {});
    this.sums.set(key, sums);
    this.badRevisions.delete(fileKey(project, file.oid));
    await this.damage.remove(project, file);
  }
}
