import type { BigIntStats } from "node:fs";
import { bisect } from "../collections/bisect.ts";
import { joinPath } from "../model/paths.ts";
import type { Version } from "../model/version.ts";
import { HASH_BYTES, withChecksum } from "./object-formats.ts";

const HEADER_BYTES = 12;
const MODE_AT = 24;
const SIZE_AT = 36;
const OID_AT = 40;
const FLAGS_AT = 60;
const PATH_AT = 62;
const NANOSECONDS = 1_000_000_000n;

export interface IndexEntry {
  version: Version;
  /** The working file, if it is known to be this version. Without it Git looks at the file again. */
  stats?: BigIntStats;
}

/**
 * Git's index, version 2. We write it ourselves because no Git command can record that
 * a downloaded file stands for its pointer without reading the whole file through a filter.
 */
export class IndexFile {
  private foundStarts?: Uint32Array;

  constructor(readonly bytes: Buffer = Buffer.alloc(HEADER_BYTES)) {}

  get size(): number {
    return this.bytes.readUInt32BE(8);
  }

  paths(): string[] {
    return Array.from(this.starts.subarray(0, -1), (start) => this.pathAt(start));
  }

  /** The paths whose working file had such a size, in 32 bits. It is 0 for an entry without `stats`. */
  pathsWithSize(isWanted: (size: number) => boolean): string[] {
    const starts = this.starts
      .subarray(0, -1)
      .filter((start) => isWanted(this.bytes.readUInt32BE(start + SIZE_AT)));
    return Array.from(starts, (start) => this.pathAt(start));
  }

  /** The paths that hold this blob. */
  pathsOf(oid: string): string[] {
    const [wanted, paths] = [Buffer.from(oid, "hex"), [] as string[]];
    for (let at = this.bytes.indexOf(wanted); at !== -1; at = this.bytes.indexOf(wanted, at + 1)) {
      const start =
        this.starts[bisect(this.size, (position) => (this.starts[position] as number) < at - OID_AT)];
      if (start === at - OID_AT) paths.push(this.pathAt(start));
    }
    return paths;
  }

  /** The names directly in a folder. What lies deeper is skipped, not read. */
  list(folder: string): { files: string[]; folders: string[] } {
    const prefix = joinPath(folder, "");
    const prefixBytes = Buffer.byteLength(prefix);
    const names = { files: [] as string[], folders: [] as string[] };
    // "0" is the character after "/".
    const endOf = (path: string) => this.search(Buffer.from(`${path}0`)).position;
    const end = folder === "" ? this.size : endOf(folder);
    for (let { position } = this.search(Buffer.from(prefix)); position < end; ) {
      const rest = this.pathAt(this.starts[position] as number, prefixBytes);
      const slash = rest.indexOf("/");
      if (slash === -1) names.files.push(rest);
      else names.folders.push(rest.slice(0, slash));
      position = slash === -1 ? position + 1 : endOf(prefix + rest.slice(0, slash));
    }
    return names;
  }

  get(path: string): Version | undefined {
    const { position, found } = this.search(Buffer.from(path));
    if (!found) return undefined;
    const start = this.starts[position] as number;
    const mode = this.bytes.readUInt32BE(start + MODE_AT).toString(8);
    return { mode, oid: this.bytes.toString("hex", start + OID_AT, start + FLAGS_AT) };
  }

  /** The bytes of this index with entries set or removed. Extensions are caches, and are dropped. */
  with(changes: ReadonlyMap<string, IndexEntry | undefined>): Buffer {
    const sorted = [...changes].map(([path, entry]) => ({ path: Buffer.from(path), entry }));
    sorted.sort((a, b) => a.path.compare(b.path));
    const parts: Buffer[] = [];
    let count = this.size;
    let copied = 0;
    for (const { path, entry } of sorted) {
      const { position, found } = this.search(path);
      parts.push(this.bytes.subarray(this.starts[copied], this.starts[position]));
      if (entry) parts.push(encodeEntry(path, entry));
      copied = found ? position + 1 : position;
      count += Number(entry !== undefined) - Number(found);
    }
    parts.push(this.bytes.subarray(this.starts[copied], this.starts.at(-1)));
    return assemble(parts, count);
  }

  /** Cuts it into at most `most` indexes of about equal length, and at least `least` entries where it has that many. */
  split(most: number, least: number): { bytes: Buffer; firstPath: string }[] {
    const total = this.size;
    const length = Math.ceil(total / Math.max(1, Math.min(most, Math.floor(total / least))));
    const pieces = [];
    for (let first = 0; first < total; first += length) {
      const end = Math.min(first + length, total);
      const start = this.starts[first] as number;
      const bytes = assemble([this.bytes.subarray(start, this.starts[end])], end - first);
      pieces.push({ bytes, firstPath: this.pathAt(start) });
    }
    return pieces;
  }

  static join(pieces: IndexFile[]): Buffer {
    const entries = pieces.map(({ bytes, starts }) => bytes.subarray(HEADER_BYTES, starts.at(-1)));
    return assemble(
      entries,
      pieces.reduce((count, { size }) => count + size, 0),
    );
  }

  /** Where each entry starts, in Git's order, and where the last one ends. */
  private get starts(): Uint32Array {
    this.foundStarts ??= findStarts(this.bytes);
    return this.foundStarts;
  }

  private pathAt(start: number, skip = 0): string {
    return this.bytes.toString("utf8", start + PATH_AT + skip, this.pathEnd(start));
  }

  private pathEnd(start: number): number {
    return start + PATH_AT + (this.bytes.readUInt16BE(start + FLAGS_AT) & 0xfff);
  }

  private search(path: Buffer): { position: number; found: boolean } {
    const orderAt = (position: number) => {
      const start = this.starts[position] as number;
      return path.compare(this.bytes, start + PATH_AT, this.pathEnd(start));
    };
    const position = bisect(this.size, (at) => orderAt(at) > 0);
    return { position, found: position < this.size && orderAt(position) === 0 };
  }
}

/** This runs before V8 has compiled it, where a call for each entry would take most of the time. */
function findStarts(bytes: Buffer): Uint32Array {
  const starts = new Uint32Array(bytes.readUInt32BE(8) + 1);
  for (let position = 0, start = HEADER_BYTES, count = starts.length; position < count; position++) {
    starts[position] = start;
    const pathBytes =
      (((bytes[start + FLAGS_AT] as number) & 0x0f) << 8) | (bytes[start + FLAGS_AT + 1] as number);
    start += (PATH_AT + pathBytes + 8) & ~7;
  }
  return starts;
}

function assemble(entries: Buffer[], count: number): Buffer {
  const bytes = Buffer.concat([Buffer.from("DIRC\0\0\0\x02\0\0\0\0"), ...entries, Buffer.alloc(HASH_BYTES)]);
  bytes.writeUInt32BE(count, 8);
  return withChecksum(bytes);
}

/** The path is followed by one to eight NULs. */
function entryLength(pathBytes: number): number {
  return (PATH_AT + pathBytes + 8) & ~7;
}

function encodeEntry(path: Buffer, { version, stats }: IndexEntry): Buffer {
  const entry = Buffer.alloc(entryLength(path.length));
  if (stats) {
    const times = [stats.ctimeNs, stats.mtimeNs].flatMap((time) => [time / NANOSECONDS, time % NANOSECONDS]);
    const fields = [...times, stats.dev, stats.ino, 0n, stats.uid, stats.gid, stats.size];
    for (const [position, field] of fields.entries())
      entry.writeUInt32BE(Number(BigInt.asUintN(32, field)), position * 4);
  }
  entry.writeUInt32BE(Number.parseInt(version.mode, 8), MODE_AT);
  entry.write(version.oid, OID_AT, "hex");
  entry.writeUInt16BE(path.length, FLAGS_AT);
  path.copy(entry, PATH_AT);
  return entry;
}
