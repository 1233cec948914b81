import { createHash, hash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import type { Contract } from "../../model/api/projects.ts";
import { belongsInLfs, isBinary } from "../../model/content.ts";
import { contractError, fileTooLarge } from "../../model/contract.ts";
import { CairnError, fallBackTo } from "../../model/errors.ts";
import { secretViolation } from "../../model/file-rules.ts";
import { formatPointer, isDamagedPointer, type Pointer, parsePointer } from "../../model/pointer.ts";
import { largeFileKey } from "../../storage/objects/object-store.ts";
import type { Project } from "../project.ts";

const SAMPLE_BYTES = 8000;

/** All that a `ContentStore` reads of the contract. */
export const CONTENT_RULES = ["maxTextBytes", "maxFileBytes", "secrets"] as const;
type ContentRules = Pick<Contract, (typeof CONTENT_RULES)[number]>;

/** Turns what writers send into the blobs that Git holds, putting large and binary files in the object store. */
export class ContentStore {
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
    this.refuseSecrets(path, bytes);
    return this.store(path, { oid: hash("sha256", bytes), size: bytes.length }, [bytes]);
  }

  /** The blob for a file with `addition` at its end. A large file is streamed, never held. */
  async append(path: string, blob: Buffer, addition: Buffer): Promise<Buffer> {
    const pointer = parsePointer(blob);
    if (!pointer) return this.toBlob(path, Buffer.concat([blob, addition]));
    if (isBinary(await this.sample(pointer))) {
      throw new CairnError(
        "invalid",
        `${JSON.stringify(path)} is not text, so nothing can be appended to it.`,
        {
          hint: "Download the file, edit it and send it whole.",
        },
      );
    }
    this.refuseSecrets(path, addition);
    const { cell, id } = this.project;
    async function* joined() {
      yield* await cell.store.read(largeFileKey(id, (pointer as Pointer).oid));
      yield addition;
    }
    const sha256 = createHash("sha256");
    for await (const chunk of joined()) sha256.update(chunk);
    return this.store(path, { oid: sha256.digest("hex"), size: pointer.size + addition.length }, joined());
  }

  /** Undefined unless the object store holds exactly this file. An unnamed one may be collected at any moment. */
  async sampleIfHeld(pointer: Pointer): Promise<Buffer | undefined> {
    const size = await this.project.cell.store.size(largeFileKey(this.project.id, pointer.oid));
    if (size !== pointer.size) return undefined;
    return this.sample(pointer).catch(fallBackTo(undefined, "not-found"));
  }

  /** The first bytes of a large file. */
  async sample({ oid, size }: Pointer): Promise<Buffer> {
    const range = { start: 0, end: Math.min(size, SAMPLE_BYTES) - 1 };
    return buffer(await this.project.cell.store.read(largeFileKey(this.project.id, oid), range));
  }

  /** Once the bytes are in the store, the contract sees only their start. */
  private refuseSecrets(path: string, bytes: Buffer): void {
    const violation = secretViolation(path, bytes, this.contract);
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
    await this.project.cell.store.put(largeFileKey(this.project.id, pointer.oid), bytes);
    return formatPointer(pointer);
  }
}
