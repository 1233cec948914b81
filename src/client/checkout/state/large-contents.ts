import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { fallBackTo } from "../../../model/errors.ts";
import type { Pointer } from "../../../model/pointer.ts";
import { removeFile } from "../../../system/files.ts";
import { type LargeFiles, readChunks } from "../../sdk/large-files.ts";

/** The real bytes of large files, for merging: from a file that has them, or else from the server. */
export class LargeContents {
  private readonly onDisk = new Map<string, string>();
  private readonly fetched = new Set<string>();
  private readonly downloadsDir: string;
  private readonly server: () => LargeFiles;

  constructor(downloadsDir: string, server: () => LargeFiles) {
    this.downloadsDir = downloadsDir;
    this.server = server;
  }

  foundIn(file: string, { oid }: Pointer): void {
    this.onDisk.set(oid, file);
  }

  async read(pointer: Pointer, length = pointer.size): Promise<Buffer | undefined> {
    const file = this.onDisk.get(pointer.oid);
    const bytes = file && (await buffer(readChunks(file, length)).catch(() => undefined));
    // The file may have been written to since.
    if (bytes && (length < pointer.size || hash("sha256", bytes) === pointer.oid)) return bytes;
    return this.fetch(pointer, length).catch(fallBackTo(undefined, "not-found", "damaged"));
  }

  /** Until then, what was fetched also serves to show a conflict. */
  forgetFetched(): void {
    for (const file of this.fetched) removeFile(file);
  }

  private async fetch(pointer: Pointer, length: number): Promise<Buffer> {
    if (length < pointer.size) return this.server().start(pointer, length);
    const file = join(this.downloadsDir, pointer.oid);
    await this.server().download([pointer], this.downloadsDir);
    this.fetched.add(file);
    this.foundIn(file, pointer);
    return readFileSync(file);
  }
}
