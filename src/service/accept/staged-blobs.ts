import type { BlobFacts } from "../../git/objects.ts";
import type { Blobs } from "../../merge/files/rebase.ts";
import { couldBePointer, parsePointer } from "../../model/pointer.ts";
import { blobId } from "../../model/version.ts";
import { type HeldBytes, load } from "../../system/spool.ts";

export interface BlobSource {
  read(oid: string): Promise<Buffer>;
  blobFacts(oid: string): Promise<BlobFacts>;
}

/** New blobs, in memory or in their request's spool, with reads falling through to `below`. Nothing reaches the repository before it is accepted. */
export class StagedBlobs implements Blobs, BlobSource {
  readonly held: Map<string, HeldBytes>;
  readonly readLarge: Blobs["readLarge"];
  readonly blobOfParts: Blobs["blobOfParts"];
  readonly heavyWork: Blobs["heavyWork"];

  constructor(
    private readonly below: BlobSource,
    held: Iterable<[string, HeldBytes]> = [],
    forMerges?: Omit<Blobs, "read" | "write">,
  ) {
    this.held = new Map(held);
    this.readLarge = forMerges?.readLarge;
    this.blobOfParts = forMerges?.blobOfParts;
    this.heavyWork = forMerges?.heavyWork;
  }

  async read(oid: string): Promise<Buffer> {
    return load(this.held.get(oid)) ?? this.below.read(oid);
  }

  async blobFacts(oid: string): Promise<BlobFacts> {
    const bytes = this.held.get(oid);
    if (!bytes) return this.below.blobFacts(oid);
    return {
      size: bytes.length,
      pointer: couldBePointer(bytes.length) ? parsePointer(load(bytes)) : undefined,
    };
  }

  write(bytes: Buffer): string {
    const oid = blobId(bytes);
    this.held.set(oid, bytes);
    return oid;
  }
}
