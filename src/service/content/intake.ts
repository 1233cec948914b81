import { createHash, type Hash } from "node:crypto";
import { eachInTurns, mapInTurns, slicesOf } from "../../collections/turns.ts";
import { textToEdit } from "../../merge/edit/replace.ts";
import type { HeavyWork } from "../../merge/files/blobs.ts";
import { SAMPLE_BYTES, type Slice, type SplicedFile } from "../../merge/large/splice.ts";
import { belongsInLfs } from "../../model/content.ts";
import { contractError, fileTooLarge } from "../../model/contract.ts";
import { fallBackTo } from "../../model/errors.ts";
import { holdsSecret } from "../../model/file-rules.ts";
import { isWorthSharing, MIN_SHARED_BYTES } from "../../model/parts.ts";
import { formatPointer, isDamagedPointer, type Pointer, parsePointer } from "../../model/pointer.ts";
import type { Contract } from "../../model/schemas/contract.ts";
import { BREAK, isTextStart, SecretScanner, secretInText } from "../../model/secrets.ts";
import { pooledWork } from "../accept/merge-jobs.ts";
import type { Project } from "../project.ts";
import { type AppendTarget, appendTargetOf, extendedTarget, piecesToAppend, requireText } from "./append.ts";
import type { LargeFile } from "./damage.ts";
import { secretInUpload } from "./secrets-in-upload.ts";
import { putParts } from "./sharing/put-parts.ts";
import { addedIn, overStored, partsOf, type StagedFile, sizeOf, sliceOf } from "./staged-file.ts";

const STORED_AT_ONCE = 16;
/** Anything longer is searched for secrets a piece at a time, and an upload before its change queues. */
const LONG_BYTES = 8 * 1024 ** 2;

/** All that a `ContentIntake` reads of the contract. */
export const CONTENT_RULES = ["maxTextBytes", "maxFileBytes", "secrets"] as const;
type ContentRules = Pick<Contract, (typeof CONTENT_RULES)[number]>;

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
    const { cell, id } = this.project;
    const sha256 = (await cell.largeFiles.digestOf(id, file)).hash;
    const target = await this.appendTarget(file);
    const added = await piecesToAppend(pool, path, target, text);
    // The start tells the encoding, and a secret may begin in the old end.
    await this.refuseSecrets(path, [start, BREAK, target.end, ...added]);
    const oid = await hashInTurns(sha256, added);
    cell.caches.appendTargets.set(`${id}/${oid}`, await extendedTarget(target, added));
    const parts = [{ file, start: 0, end: file.size }, ...added];
    return this.stage(path, { oid, size: sizeOf(parts), sample: sampleOf([start, ...added]), parts });
  }

  /** Reads what an append to a stored file needs, so that this is known by the time that its change has queued. */
  async readAhead(file: Pointer): Promise<void> {
    const start = await this.sampleIfHeld(file);
    if (!start || !isTextStart(start)) return;
    await this.project.cell.largeFiles
      .digestOf(this.project.id, file)
      .then(() => this.appendTarget(file))
      .catch(fallBackTo(undefined, "not-found", "damaged"));
  }

  /** The blob for a text that a worker has made from large files. */
  readonly blobOfParts = async (path: string, { secret, ...made }: SplicedFile): Promise<Buffer> => {
    const file = { ...made, parts: overStored(made.parts, this.staged) };
    if (file.size <= this.contract.maxTextBytes)
      return this.toBlob(path, await joined(this.bytesOf(file.parts)));
    const violation = this.contract.secrets === "refuse" && holdsSecret(path, secret);
    if (violation) throw contractError([violation]);
    const sources = [
      ...new Set(file.parts.flatMap((slice) => (Buffer.isBuffer(slice) ? [] : slice.file.oid))),
    ];
    const named = await this.project.cell.ledger.largeFiles(this.project.id, sources);
    return this.stage(path, { ...file, unnamed: new Set(sources.filter((oid) => !named.has(oid))) });
  };

  /** Writes those of `files` that are staged to the store. */
  async store(files: Pointer[]): Promise<void> {
    const { cell, id } = this.project;
    const put = async (file: StagedFile) => {
      // A project that has been deleted must get no more files.
      await this.project.head();
      const added = () => this.bytesOf(addedIn(file));
      if (isWorthSharing(partsOf(file))) await putParts(this.project, file, partsOf(file), added);
      else await cell.largeFiles.put(id, file, this.bytesOf(file.parts), { isTrusted: true });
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
      if (file.size < MIN_SHARED_BYTES) return file.size;
      const staged = this.staged.get(file.oid);
      if (staged) return isWorthSharing(partsOf(staged)) ? sizeOf(addedIn(staged)) : file.size;
      const stored = await cell.largeFiles.objectsOf(id).locate(file);
      return stored?.layout?.own?.size ?? file.size;
    };
    const sizes = await mapInTurns([...distinct.values()], ownBytes, STORED_AT_ONCE);
    return sizes.reduce((total, size) => total + size, 0);
  }

  /** The text that a blob holds or points to, if it can be edited. */
  editable(path: string, blob: Buffer): Promise<string> {
    const pointer = parsePointer(blob);
    return textToEdit(path, pointer?.size ?? blob.length, async () =>
      pointer ? joined(this.read({ ...pointer, path })) : blob,
    );
  }

  /** The first bytes of a large file. Undefined unless exactly this file is staged or stored. */
  sampleIfHeld(file: LargeFile): Promise<Buffer | undefined> {
    return this.sample(file).catch(fallBackTo(undefined, "not-found", "damaged"));
  }

  /** For a merge. An upload with a refused secret counts as missing, or a writer could read it back from a conflict. */
  readonly readLarge = async (
    pointer: Pointer,
    length = pointer.size,
    from = 0,
  ): Promise<Buffer | undefined> => {
    const start = await this.sampleIfHeld(pointer);
    const readIfAllowed = async () => {
      if (!start || (await this.secretIn(pointer, start))) return undefined;
      return this.readRange(pointer, from, length);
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
    const secret = await secretInUpload(this.project, file, start);
    cell.caches.secretScans.set(`${id}/${file.oid}`, { secret });
    return secret;
  }

  /** Searches an upload before its change queues, so that no other writer waits while it is read. */
  async searchAhead(file: LargeFile): Promise<void> {
    if (this.contract.secrets !== "refuse" || file.size < LONG_BYTES) return;
    const start = await this.sampleIfHeld(file);
    if (start) await this.secretIn(file, start);
  }

  /** Throws if the file is missing or damaged. */
  readRange(file: LargeFile, start: number, length: number): Promise<Buffer> {
    return joined(this.read(file, start, Math.min(start + length, file.size)));
  }

  /** The first bytes of a large file, unchecked. */
  async sample(file: LargeFile): Promise<Buffer> {
    const staged = this.staged.get(file.oid);
    if (staged?.size === file.size) return staged.sample;
    return this.project.cell.largeFiles.peek(this.project.id, file, SAMPLE_BYTES);
  }

  read(file: LargeFile, start = 0, end = file.size): AsyncIterable<Buffer> {
    const parts = this.staged.get(file.oid)?.parts;
    return this.bytesOf(parts ? sliceOf(parts, start, end) : [{ file, start, end }]);
  }

  private async *bytesOf(parts: Slice[]): AsyncGenerator<Buffer> {
    const { cell, id } = this.project;
    for (const part of parts) {
      if (Buffer.isBuffer(part)) yield* slicesOf(part);
      else yield* await cell.largeFiles.read(id, part.file, { start: part.start, end: part.end - 1 });
    }
  }

  /** It depends on the file's bytes alone, so what is kept under their hash cannot be out of date. */
  private async appendTarget(file: LargeFile): Promise<AppendTarget> {
    const [{ appendTargets }, key] = [this.project.cell.caches, `${this.project.id}/${file.oid}`];
    const target =
      appendTargets.get(key) ?? (await extendedTarget(appendTargetOf(Buffer.alloc(0)), this.read(file)));
    appendTargets.set(key, target);
    return target;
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
    return this.stage(path, { oid, size: sizeOf(pieces), sample: sampleOf(pieces), parts: pieces });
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

async function joined(chunks: AsyncIterable<Buffer>): Promise<Buffer> {
  const all = [];
  for await (const chunk of chunks) all.push(chunk);
  return Buffer.concat(all);
}

const sampleOf = (pieces: Buffer[]) => Buffer.concat(pieces, Math.min(sizeOf(pieces), SAMPLE_BYTES));
