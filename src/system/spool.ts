import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeSync } from "node:fs";
import { join } from "node:path";

const IN_MEMORY_BYTES = 16 * 1024 ** 2;
const COLLECT_BYTES = 16 * 1024 ** 2;

/** As in Node's `FileHandle`, `fd` is -1 once it is closed, so a late read cannot reach another file. */
interface OpenFile {
  readonly fd: number;
}

/** Bytes that wait in an open file. Each read makes a new copy. */
export class FileSlice {
  constructor(
    private readonly file: OpenFile,
    private readonly start: number,
    readonly length: number,
  ) {}

  read(): Buffer {
    const bytes = Buffer.allocUnsafe(this.length);
    for (let filled = 0; filled < bytes.length; ) {
      const count = readSync(this.file.fd, bytes, filled, bytes.length - filled, this.start + filled);
      if (count === 0) throw new Error("A temporary file has been cut short.");
      filled += count;
    }
    return bytes;
  }
}

/** Bytes in memory, or on disk. */
export type HeldBytes = Buffer | FileSlice;

export function load(held: HeldBytes): Buffer;
export function load(held: HeldBytes | undefined): Buffer | undefined;
export function load(held: HeldBytes | undefined): Buffer | undefined {
  return held instanceof FileSlice ? held.read() : held;
}

/** Writes all of `bytes`, and returns where they end. */
export function writeAt({ fd }: OpenFile, bytes: Buffer, start: number): number {
  for (let done = 0; done < bytes.length; )
    done += writeSync(fd, bytes, done, bytes.length - done, start + done);
  return start + bytes.length;
}

/** Holds any amount of bytes until it is closed: the first few MiB in memory, the rest in a file that has no name. */
export class Spool {
  private file?: { fd: number };
  private memoryBytes = 0;
  private fileBytes = 0;

  constructor(private readonly dir: string) {}

  hold(bytes: Buffer): HeldBytes {
    if (this.memoryBytes + bytes.length <= IN_MEMORY_BYTES) {
      this.memoryBytes += bytes.length;
      return bytes;
    }
    this.file ??= this.open();
    const start = this.fileBytes;
    this.fileBytes = writeAt(this.file, bytes, start);
    // Bun would let some hundred MB of these buffers pile up.
    if (Math.floor(this.fileBytes / COLLECT_BYTES) > Math.floor(start / COLLECT_BYTES))
      (globalThis as { Bun?: { gc(isSync: boolean): void } }).Bun?.gc(true);
    return new FileSlice(this.file, start, bytes.length);
  }

  close(): void {
    if (!this.file) return;
    closeSync(this.file.fd);
    this.file.fd = -1;
    this.file = undefined;
  }

  private open(): { fd: number } {
    const path = join(this.dir, `cairn-spool-${randomUUID()}`);
    const fd = openSync(path, "wx+", 0o600);
    unlinkSync(path);
    return { fd };
  }
}
