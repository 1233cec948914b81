import type { BlobFacts } from "../../git/objects.ts";
import type { Blobs } from "../../merge/files/rebase.ts";
import { parsePointer } from "../../model/pointer.ts";
import { blobId } from "../../model/version.ts";

export interface BlobSource {
  read(oid: string): Promise<Buffer>;
  blobFacts(oid: string): Promise<BlobFacts>;
}

/** New blobs in memory, with reads falling through to `below`. Nothing reaches the repository before it is accepted. */
export class StagedBlobs implements Blobs, BlobSource {
  readonly held: Map<string, Buffer>;
  readonly readLarge: Blobs["readLarge"];
  readonly heavyWork: Blobs["heavyWork"];

  constructor(
    private readonly below: BlobSource,
    held: Iterable<[string, Buffer]> = [],
    forMerges?: Omit<Blobs, "read" | "write">,
  ) {
    this.held = new Map(held);
    this.readLarge = forMerges?.readLarge;
    this.heavyWork = forMerges?.heavyWork;
  }

  async read(oid: string): Promise<Buffer> {
    return this.held.get(oid) ?? this.below.read(oid);
  }

  async blobFacts(oid: string): Promise<BlobFacts> {
    const bytes = this.held.get(oid);
    return bytes ? { size: bytes.length, pointer: parsePointer(bytes) } : this.below.blobFacts(oid);
  }

  write(bytes: Buffer): string {
    const oid = blobId(bytes);
    this.held.set(oid, bytes);
    return oid;
  }
}
