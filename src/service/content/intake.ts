import { createHash, type Hash } from "node:crypto";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { eachInTurns, mapInTurns, slicesOf } from "../../collections/turns.ts";
import { textToEdit } from "../../merge/edit/replace.ts";
import type { HeavyWork } from "../../merge/files/blobs.ts";
import { belongsInLfs } from "../../model/content.ts";
import { contractError, fileTooLarge } from "../../model/contract.ts";
import { fallBackTo } from "../../model/errors.ts";
import { holdsSecret } from "../../model/file-rules.ts";
import { MIN_SHARED_BYTES } from "../../model/parts.ts";
import { formatPointer, isDamagedPointer, type Pointer, parsePointer } from "../../model/pointer.ts";
import type { Contract } from "../../model/schemas/contract.ts";
import { isTextStart, SecretScanner, secretInChunks, secretInText } from "../../model/secrets.ts";
import type { ByteRange, Bytes } from "../../storage/objects/object-store.ts";
import { pooledWork } from "../accept/merge-jobs.ts";
import type { Project } from "../project.ts";
import { appendTargetOf, piecesToAppend, requireText, streamedAppendTarget } from "./append.ts";
import type { LargeFile } from "./damage.ts";

const STORED_AT_ONCE = 16;
const SAMPLE_BYTES = 8000;
/** Anything longer is searched for secrets a piece at a time, and an upload before its change queues. */
const LONG_BYTES = 8 * 1024 ** 2;

/** All that a `ContentIntake` reads of the contract. */
export const CONTENT_RULES = ["maxTextBytes", "maxFileBytes", "secrets"] as const;
type ContentRules = Pick<Contract, (typeof CONTENT_RULES)[number]>;

/** A new large file that has been hashed and searched for secrets, but is not in the store yet. */
export interface StagedFile extends Pointer {
  sample: Buffer;
  open(): Bytes;
}

/** Turns what writers send into the blobs that Git holds. New large files are only staged, until `store` is called. */
export class ContentIntake {
  /** By hash. */
  readonly staged: Map<string, StagedFile>;
  readonly heavyWork: HeavyWork;

  constructor(
    readonly project: Project,
    private readonly contract: ContentRules,
    staged?: Map<string, StagedFile>,
  ) {
    this.staged = new Map(staged);
    this.heavyWork = pooledWork(project.cell.pool);
  }

  /** A pointer, whole or damaged, stays as it is: the contract judges it. */
  async toBlob(path: string, bytes: Buffer): Promise<Buffer> {
    const isPointer = parsePointer(bytes) !== undefined || isDamagedPointer(bytes);
    if (isPointer || !belongsInLfs(path, bytes, this.contract.maxTextBytes)) return bytes;
    return this.stagePieces(path, slicesOf(bytes));
  }

  /** The blob for a file with the UTF-8 `text` at its end. A large file is streamed, never held. */
  async append(path: string, blob: Buffer, text: Buffer): Promise<Buffer> {
    const [pointer, { pool }] = [parsePointer(blob), this.project.cell];
    if (!pointer) {
      const pieces = [...slicesOf(blob), ...(await piecesToAppend(pool, path, appendTargetOf(blob), text))];
      const isLong = sizeOf(pieces) > Math.max(LONG_BYTES, this.contract.maxTextBytes);
      return isLong ? this.stagePieces(path, pieces) : this.toBlob(path, Buffer.concat(pieces));
    }
    const file = { ...pointer, path };
    const start = await this.sample(file);
    requireText(path, { start, size: file.size });
    await this.refuseSecrets(path, slicesOf(text));
    const read = () => this.read(file);
    const sha256 = createHash("sha256");
    const target = await streamedAppendTarget(await read(), (chunk) => sha256.update(chunk));
    const added = await piecesToAppend(pool, path, target, text);
    async function* open() {
      yield* await read();
      yield* added;
    }
    const oid = await hashInTurns(sha256, added);
    const size = file.size + sizeOf(added);
    return this.stage(path, { oid, size, sample: sampleOf([start, ...added]), open });
  }

  /** Writes those of `files` that are staged to the store. */
  async store(files: Pointer[]): Promise<void> {
    const { cell, id } = this.project;
    const put = async (file: StagedFile) => {
      // A project that has been deleted must get no more files.
      await this.project.head();
      await cell.largeFiles.put(id, file, file.open(), { isTrusted: true });
      if (this.contract.secrets === "refuse") cell.caches.secretScans.set(`${id}/${file.oid}`, {});
      this.staged.delete(file.oid);
    };
    const staged = new Set(files.flatMap(({ oid }) => this.staged.get(oid) ?? []));
    await mapInTurns([...staged], put, STORED_AT_ONCE);
  }

  /** How much more the project stores for good once a change names these files. */
  async newBytes(files: Pointer[]): Promise<number> {
    if (files.length === 0) return 0;
    const { cell, id } = this.project;
    const distinct = new Map(files.map((file) => [file.oid, file]));
    const named = await cell.ledger.largeFiles(id, [...distinct.keys()]);
    const ownBytes = async (file: Pointer) => {
      if (named.has(file.oid)) return 0;
      const mayShare = file.size >= MIN_SHARED_BYTES && !this.staged.has(file.oid);
      const stored = mayShare ? await cell.largeFiles.objectsOf(id).locate(file) : undefined;
      return stored?.layout?.own?.size ?? file.size;
    };
    const sizes = await mapInTurns([...distinct.values()], ownBytes, STORED_AT_ONCE);
    return sizes.reduce((total, size) => total + size, 0);
  }

  /** The text that a blob holds or points to, if it can be edited. */
  editable(path: string, blob: Buffer): Promise<string> {
    const pointer = parsePointer(blob);
    return textToEdit(path, pointer?.size ?? blob.length, async () =>
      pointer ? buffer(await this.read({ ...pointer, path })) : blob,
    );
  }

  /** The first bytes of a large file. Undefined unless exactly this file is staged or stored. */
  sampleIfHeld(file: LargeFile): Promise<Buffer | undefined> {
    return this.sample(file).catch(fallBackTo(undefined, "not-found", "damaged"));
  }

  /** For a merge. An upload with a refused secret counts as missing, or a writer could read it back from a conflict. */
  readonly readLarge = async (pointer: Pointer, length = pointer.size): Promise<Buffer | undefined> => {
    const start = await this.sampleIfHeld(pointer);
    const readIfAllowed = async () => {
      if (!start || (await this.secretIn(pointer, start))) return undefined;
      const range = { start: 0, end: Math.min(length, pointer.size) - 1 };
      return (await buffer(await this.read(pointer, range))).subarray(0, length);
    };
    return readIfAllowed().catch(fallBackTo(undefined, "not-found", "damaged"));
  };

  /** The secret that the contract refuses in a large file that begins with `start`. Only text is read to its end. */
  async secretIn(file: LargeFile, start: Buffer): Promise<string | undefined> {
    if (this.contract.secrets !== "refuse") return undefined;
    const early = secretInText(start);
    if (early || start.length >= file.size || !isTextStart(start) || this.staged.has(file.oid)) return early;
    const { cell, id } = this.project;
    const known = cell.caches.secretScans.get(`${id}/${file.oid}`);
    if (known) return known.secret;
    // A file that is in the history already, as in a move or an undo, exposes no new secret.
    if ((await cell.ledger.largeFiles(id, [file.oid])).has(file.oid)) return undefined;
    const secret = await secretInChunks(await cell.largeFiles.read(id, file));
    cell.caches.secretScans.set(`${id}/${file.oid}`, { secret });
    return secret;
  }

  /** Searches an upload before its change queues, so that no other writer waits while it is read. */
  async searchAhead(file: LargeFile): Promise<void> {
    if (this.contract.secrets !== "refuse" || file.size < LONG_BYTES) return;
    const start = await this.sampleIfHeld(file);
    if (start) await this.secretIn(file, start);
  }

  private async sample(file: LargeFile): Promise<Buffer> {
    const staged = this.staged.get(file.oid);
    if (staged?.size === file.size) return staged.sample;
    return this.project.cell.largeFiles.peek(this.project.id, file, SAMPLE_BYTES);
  }

  /** A staged file comes whole, whatever the range. */
  private async read(file: LargeFile, range?: ByteRange): Promise<AsyncIterable<Buffer>> {
    const staged = this.staged.get(file.oid);
    return staged
      ? Readable.from(staged.open())
      : this.project.cell.largeFiles.read(this.project.id, file, range);
  }

  private async refuseSecrets(path: string, pieces: Buffer[]): Promise<void> {
    if (this.contract.secrets !== "refuse") return;
    const scanner = sizeOf(pieces) > LONG_BYTES ? new SecretScanner() : undefined;
    if (scanner) await eachInTurns(pieces, (piece) => scanner.add(piece));
    const violation = holdsSecret(path, scanner ? scanner.found : secretInText(Buffer.concat(pieces)));
    if (violation) throw contractError([violation]);
  }

  private async stagePieces(path: string, pieces: Buffer[]): Promise<Buffer> {
    const oid = await hashInTurns(createHash("sha256"), pieces);
    await this.refuseSecrets(path, pieces);
    return this.stage(path, { oid, size: sizeOf(pieces), sample: sampleOf(pieces), open: () => pieces });
  }

  private stage(path: string, file: StagedFile): Buffer {
    if (file.size > this.contract.maxFileBytes)
      throw contractError([fileTooLarge(path, file.size, this.contract)]);
    this.staged.set(file.oid, file);
    return formatPointer(file);
  }
}

/** Finishes a hash, and lets other requests in between the pieces. */
export async function hashInTurns(hash: Hash, pieces: Buffer[]): Promise<string> {
  await eachInTurns(pieces, (piece) => hash.update(piece));
  return hash.digest("hex");
}

const sizeOf = (pieces: Buffer[]) => pieces.reduce((size, { length }) => size + length, 0);
const sampleOf = (pieces: Buffer[]) => Buffer.concat(pieces, Math.min(sizeOf(pieces), SAMPLE_BYTES));
