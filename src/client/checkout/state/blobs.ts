import { hash } from "node:crypto";
import { constants, copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { getOrInsert } from "../../../collections/get-or-insert.ts";
import { ObjectReader } from "../../../git/object-reader.ts";
import type { WorkRepository } from "../../../git/work-repository.ts";
import type { Blobs } from "../../../merge/files/rebase.ts";
import { fallBackTo } from "../../../model/errors.ts";
import { formatPointer, type Pointer } from "../../../model/pointer.ts";
import { blobId, type Version } from "../../../model/version.ts";
import { quietly, removeFile, replaceFile } from "../../../system/files.ts";
import { type HeldBytes, load, Spool } from "../../../system/spool.ts";
import { statOf } from "../../folder/disk.ts";
import { HeldFile, type LocalFile } from "../../folder/local-file.ts";
import { readChunks } from "../../sdk/files/disk-file.ts";
import type { LargeFiles } from "../../sdk/large-files.ts";

interface Sources {
  git: WorkRepository;
  largeFiles: LargeFiles;
  own(name: string): string;
}

/** The blobs that a checkout can read: those just seen, those kept as bases, and Git's. */
export class CheckoutBlobs implements Blobs {
  /** For whatever the command must hold on to, until it ends. */
  readonly spool: Spool;
  private readonly keptDir: string;
  private readonly largeDir: string;
  private readonly reader: ObjectReader;
  private readonly seen = new Map<string, HeldBytes>();
  /** The files that hold large files' real bytes, by the hash of those. */
  private readonly largeOnDisk = new Map<string, string>();
  private readonly downloaded = new Set<string>();

  constructor(private readonly workspace: Sources) {
    this.spool = new Spool(workspace.own(""));
    this.keptDir = workspace.own("bases");
    this.largeDir = workspace.own("large-bases");
    this.reader = new ObjectReader(workspace.git.context);
  }

  async read(oid: string): Promise<Buffer> {
    return load(this.seen.get(oid)) ?? this.readKept(oid) ?? this.reader.read(oid);
  }

  /** No file counts as an empty one. */
  async bytesOf(version: Version | undefined): Promise<Buffer> {
    return version ? this.read(version.oid) : Buffer.alloc(0);
  }

  /** A large file's real bytes: from a file that has them, or else from the server. */
  async readLarge(pointer: Pointer, length = pointer.size): Promise<Buffer | undefined> {
    for (const file of [this.largeOnDisk.get(pointer.oid), this.largeCopy(blobId(formatPointer(pointer)))]) {
      const bytes =
        file &&
        (length < pointer.size
          ? await buffer(readChunks(file, length)).catch(() => undefined)
          : quietly(() => readFileSync(file)));
      // The file may have been written to since, or torn. One that was only appended to still starts with this version.
      const start = bytes ? bytes.subarray(0, length) : undefined;
      if (start && (length < pointer.size || hash("sha256", start) === pointer.oid)) return start;
    }
    return this.download(pointer, length).catch(fallBackTo(undefined, "not-found", "damaged"));
  }

  rememberLarge({ oid }: Pointer, file: string): void {
    this.largeOnDisk.set(oid, file);
  }

  write(bytes: Buffer): string {
    const oid = blobId(bytes);
    this.remember(oid, bytes);
    return oid;
  }

  remember(oid: string, bytes: Buffer): HeldBytes {
    return getOrInsert(this.seen, oid, () => this.spool.hold(bytes));
  }

  remembers(oid: string): boolean {
    return this.seen.has(oid);
  }

  /** Remembers a working file's blob. Keep the result in place of `file`: its bytes may have left the memory. */
  hold(file: LocalFile): LocalFile {
    const blob = this.remember(file.version.oid, file.blob);
    return new HeldFile(file, blob, file.large ? this.spool.hold(file.start) : blob);
  }

  /** Puts blobs where the agent's `git gc` cannot take them. */
  async keep(oids: Iterable<string>): Promise<void> {
    for (const oid of oids) {
      if (existsSync(join(this.keptDir, oid))) continue;
      mkdirSync(this.keptDir, { recursive: true });
      replaceFile(join(this.keptDir, oid), await this.read(oid));
      this.workspace.git.unflushed.addWithName(dirname(this.keptDir), `bases/${oid}`);
    }
  }

  /**
   * Keeps the real bytes of a large file that is being submitted, for as long as that version is a base. If the server
   * merges it, no change names it, so it cannot be downloaded. Without the copy, the next merge is merely a conflict.
   */
  keepLarge({ oid }: Version, file: string): void {
    mkdirSync(this.largeDir, { recursive: true });
    quietly(() => copyFileSync(file, join(this.largeDir, oid), constants.COPYFILE_FICLONE));
  }

  /** The file that `keepLarge` made for a pointer's blob. */
  largeCopy(oid: string): string | undefined {
    const file = join(this.largeDir, oid);
    return existsSync(file) ? file : undefined;
  }

  keptIds(): string[] {
    return namesIn(this.keptDir);
  }

  keepOnly(oids: ReadonlySet<string>): void {
    for (const dir of [this.keptDir, this.largeDir])
      for (const oid of namesIn(dir)) if (!oids.has(oid)) rmSync(join(dir, oid));
  }

  /** Removes the kept blobs that are torn, so that `keep` writes them again. */
  dropTorn(): void {
    for (const oid of this.keptIds()) this.readKept(oid);
  }

  /** For the end of a command: what it downloaded for a merge also serves to show a conflict. */
  removeDownloads(): void {
    for (const file of this.downloaded) removeFile(file);
  }

  close(): Promise<void> {
    this.spool.close();
    return this.reader.stopReader();
  }

  private async download(pointer: Pointer, length: number): Promise<Buffer> {
    if (length < pointer.size) return this.workspace.largeFiles.start(pointer, length);
    const file = this.workspace.own(`downloads/${pointer.oid}`);
    await this.workspace.largeFiles.download(
      [{ ...pointer, similar: this.closestInSize(pointer) }],
      dirname(file),
    );
    this.downloaded.add(file);
    this.rememberLarge(pointer, file);
    return readFileSync(file);
  }

  /** Among the large files that this command has read, the likeliest to be another version of this one. */
  private closestInSize({ size }: Pointer): string | undefined {
    const distance = (file: string) => Math.abs(Number(statOf(file)?.size ?? 0) - size);
    const files = [...new Set(this.largeOnDisk.values())].map((file) => ({ file, distance: distance(file) }));
    return files.sort((a, b) => a.distance - b.distance)[0]?.file;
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

function namesIn(dir: string): string[] {
  return existsSync(dir) ? readdirSync(dir) : [];
}
