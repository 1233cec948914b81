import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ObjectReader } from "../../../git/object-reader.ts";
import type { WorkRepository } from "../../../git/work-repository.ts";
import type { Blobs } from "../../../merge/files/rebase.ts";
import type { Pointer } from "../../../model/pointer.ts";
import { blobId } from "../../../model/version.ts";
import { replaceFile } from "../../../system/files.ts";
import type { Unflushed } from "../../../system/unflushed.ts";
import type { LargeContents } from "./large-contents.ts";

/** The blobs that a checkout can read: those just seen, those kept as bases, and Git's. */
export class CheckoutBlobs implements Blobs {
  readonly large: LargeContents;
  private readonly seen = new Map<string, Buffer>();
  private readonly keptDir: string;
  private readonly reader: ObjectReader;
  private readonly unflushed: Unflushed;

  constructor({ context, unflushed }: WorkRepository, keptDir: string, large: LargeContents) {
    this.large = large;
    this.reader = new ObjectReader(context);
    this.keptDir = keptDir;
    this.unflushed = unflushed;
  }

  async read(oid: string): Promise<Buffer> {
    return this.seen.get(oid) ?? this.readKept(oid) ?? this.reader.read(oid);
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
      this.unflushed.addWithName(dirname(this.keptDir), join(basename(this.keptDir), oid));
    }
  }

  keepOnly(oids: ReadonlySet<string>): void {
    if (!existsSync(this.keptDir)) return;
    for (const oid of readdirSync(this.keptDir)) if (!oids.has(oid)) rmSync(join(this.keptDir, oid));
  }

  /** Removes the kept blobs that are torn, so that `keep` writes them again. */
  dropTorn(): void {
    if (existsSync(this.keptDir)) for (const oid of readdirSync(this.keptDir)) this.readKept(oid);
  }

  close(): Promise<void> {
    return this.reader.stopReader();
  }

  /** A merge from a torn base would say what nobody wrote, so such a copy is dropped. */
  private readKept(oid: string): Buffer | undefined {
    const file = join(this.keptDir, oid);
    if (!existsSync(file)) return undefined;
    const bytes = readFileSync(file);
    if (blobId(bytes) === oid) return bytes;
    rmSync(file);
    return undefined;
  }
}
