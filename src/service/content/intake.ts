import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { eachInTurns, slicesOf } from "../../collections/turns.ts";
import { textToEdit } from "../../merge/edit/replace.ts";
import { belongsInLfs } from "../../model/content.ts";
import { contractError, fileTooLarge } from "../../model/contract.ts";
import { fallBackTo } from "../../model/errors.ts";
import { holdsSecret, secretViolation } from "../../model/file-rules.ts";
import { formatPointer, isDamagedPointer, type Pointer, parsePointer } from "../../model/pointer.ts";
import type { Contract } from "../../model/schemas/contract.ts";
import { SecretScanner } from "../../model/secrets.ts";
import { noteNoSecret, secretInLarge } from "../accept/large-secrets.ts";
import type { Project } from "../project.ts";
import { additionTo, appendTargetOf, requireText, streamedAppendTarget } from "./append.ts";
import type { LargeFile } from "./damage.ts";

const SAMPLE_BYTES = 8000;
/** A smaller file is searched sooner than the store is asked twice. */
const SEARCHED_AHEAD_BYTES = 8 * 1024 ** 2;

/** All that a `ContentIntake` reads of the contract. */
export const CONTENT_RULES = ["maxTextBytes", "maxFileBytes", "secrets"] as const;
type ContentRules = Pick<Contract, (typeof CONTENT_RULES)[number]>;

/** Turns what writers send into the blobs that Git holds, putting large and binary files in the object store. */
export class ContentIntake {
  private readonly project: Project;
  private readonly contract: ContentRules;

  constructor(project: Project, contract: ContentRules) {
    this.project = project;
    this.contract = contract;
  }

  /** A pointer, whole or damaged, stays as it is: the contract judges it. */
  async toBlob(path: string, bytes: Buffer): Promise<Buffer> {
    const isPointer = parsePointer(bytes) !== undefined || isDamagedPointer(bytes);
    if (isPointer || !belongsInLfs(path, bytes, this.contract.maxTextBytes)) return bytes;
    const slices = slicesOf(bytes);
    const sha256 = createHash("sha256");
    await eachInTurns(slices, (slice) => sha256.update(slice));
    await this.refuseSecrets(path, bytes);
    return this.store(path, { oid: sha256.digest("hex"), size: bytes.length }, slices);
  }

  /** The blob for a file with `text` at its end. A large file is streamed, never held. */
  async append(path: string, blob: Buffer, text: string): Promise<Buffer> {
    const named = parsePointer(blob);
    const pointer = named && { ...named, path };
    if (!pointer)
      return this.toBlob(path, Buffer.concat([blob, await additionTo(path, appendTargetOf(blob), text)]));
    requireText(path, { start: await this.sample(pointer), size: pointer.size });
    await this.refuseSecrets(path, Buffer.from(text));
    const read = () => this.read(pointer);
    const sha256 = createHash("sha256");
    const file = await streamedAppendTarget(await read(), (chunk) => sha256.update(chunk));
    const addition = await additionTo(path, file, text);
    async function* joined() {
      yield* await read();
      yield addition;
    }
    const oid = sha256.update(addition).digest("hex");
    return this.store(path, { oid, size: pointer.size + addition.length }, joined());
  }

  /** The text that a blob holds or points to, if it can be edited. */
  editable(path: string, blob: Buffer): Promise<string> {
    const pointer = parsePointer(blob);
    return textToEdit(path, pointer?.size ?? blob.length, async () =>
      pointer ? buffer(await this.read({ ...pointer, path })) : blob,
    );
  }

  /** Undefined unless the object store holds exactly this file. An unnamed one may be collected at any moment. */
  async sampleIfHeld(pointer: Pointer): Promise<Buffer | undefined> {
    return this.sample(pointer).catch(fallBackTo(undefined, "not-found", "damaged"));
  }

  /** For a merge. A writer can name any upload as a version, so one that the contract refuses counts as gone, like a damaged one. */
  async readLarge(pointer: Pointer, length = pointer.size): Promise<Buffer | undefined> {
    const start = await this.sampleIfHeld(pointer);
    const readIfAllowed = async () => {
      if (!start || (await this.secretIn(pointer, start))) return undefined;
      return buffer(await this.read(pointer, { start: 0, end: Math.min(length, pointer.size) - 1 }));
    };
    return readIfAllowed().catch(fallBackTo(undefined, "not-found", "damaged"));
  }

  /** The secret that the contract refuses in a stored file, given its `sample`. */
  async secretIn(pointer: Pointer, start: Buffer): Promise<string | undefined> {
    if (this.contract.secrets !== "refuse") return undefined;
    return secretInLarge(this.project, pointer, start, () => this.read(pointer));
  }

  /** Searches an upload before its change queues, so that no other writer waits while it is read. */
  async searchAhead(pointer: Pointer): Promise<void> {
    if (this.contract.secrets !== "refuse" || pointer.size < SEARCHED_AHEAD_BYTES) return;
    const start = await this.sampleIfHeld(pointer);
    if (start) await this.secretIn(pointer, start);
  }

  /** The first bytes of a large file. */
  sample(pointer: Pointer): Promise<Buffer> {
    return this.project.cell.largeFiles.peek(this.project.id, pointer, SAMPLE_BYTES);
  }

  private read(pointer: LargeFile, range?: { start: number; end: number }) {
    return this.project.cell.largeFiles.read(this.project.id, pointer, range);
  }

  /** Very long bytes are searched as an upload is, a piece at a time. */
  private async refuseSecrets(path: string, bytes: Buffer): Promise<void> {
    const isLong = this.contract.secrets === "refuse" && bytes.length > SEARCHED_AHEAD_BYTES;
    const scanner = new SecretScanner();
    if (isLong) await eachInTurns(slicesOf(bytes), (slice) => scanner.add(slice));
    const violation = isLong ? holdsSecret(path, scanner.found) : secretViolation(path, bytes, this.contract);
    if (violation) throw contractError([violation]);
  }

  private async store(
    path: string,
    pointer: Pointer,
    bytes: Buffer[] | AsyncIterable<Buffer>,
  ): Promise<Buffer> {
    if (pointer.size > this.contract.maxFileBytes)
      throw contractError([fileTooLarge(path, pointer.size, this.contract)]);
    // A project that has been deleted must get no more files.
    await this.project.head();
    await this.project.cell.largeFiles.put(this.project.id, pointer, bytes, { isTrusted: true });
    if (this.contract.secrets === "refuse") noteNoSecret(this.project, pointer);
    return formatPointer(pointer);
  }
}
