import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ObjectReader } from "../../git/object-reader.ts";
import type { GitPlace } from "../../git/run.ts";
import type { Blobs } from "../../merge/files/rebase.ts";
import type { Pointer } from "../../model/pointer.ts";
import { blobId } from "../../model/version.ts";
import { replaceFile } from "../../system/files.ts";
import type { LargeContents } from "./large-contents.ts";

/** The blobs that a checkout can read: those just seen, those kept as bases, and Git's. */
export class CheckoutBlobs implements Blobs {
  readonly large: LargeContents;
  private readonly seen = new Map<string, Buffer>();
  private readonly keptDir: string;
  private readonly reader: ObjectReader;

  constructor(place: GitPlace, keptDir: string, large: LargeContents) {
    this.large = large;
    this.reader = new ObjectReader(place);
    this.keptDir = keptDir;
  }

  async read(oid: string): Promise<Buffer> {
    const kept = join(this.keptDir, oid);
    return this.seen.get(oid) ?? (existsSync(kept) ? readFileSync(kept) : this.reader.read(oid));
  }

  readLarge(pointer: Pointer, length?: number): Promise<Buffer | undefined> {
    return this.large.read(pointer, length);
  }

  write(bytes: Buffer): string {
    const oid = blobId(bytes);
    this.remember(oid, bytes);
    return oid;
  }

  remember(oid: string, bytes: Buffer): void {
    this.seen.set(oid, bytes);
  }

  /** Puts blobs where the agent's `git gc` cannot take them. */
  async keep(oids: Iterable<string>): Promise<void> {
    for (const oid of oids) {
      if (existsSync(join(this.keptDir, oid))) continue;
      mkdirSync(this.keptDir, { recursive: true });
      replaceFile(join(this.keptDir, oid), await this.read(oid));
    }
  }

  keepOnly(oids: ReadonlySet<string>): void {
    if (!existsSync(this.keptDir)) return;
    for (const oid of readdirSync(this.keptDir)) if (!oids.has(oid)) rmSync(join(this.keptDir, oid));
  }

  close(): Promise<void> {
    return this.reader.retire();
  }
}
