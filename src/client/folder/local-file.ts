import { createHash, hash } from "node:crypto";
import { type BigIntStats, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { mayHaveMarkers } from "../../merge/files/markers.ts";
import { belongsInLfs } from "../../model/content.ts";
import { utf16Of } from "../../model/encoding.ts";
import { hasCode } from "../../model/errors.ts";
import { formatPointer, isDamagedPointer, type Pointer, parsePointer } from "../../model/pointer.ts";
import { isTextStart, SecretScanner, secretInText } from "../../model/secrets.ts";
import { blobId, EXECUTABLE, FILE, SYMLINK, type Version } from "../../model/version.ts";
import { type HeldBytes, load } from "../../system/spool.ts";
import { readChunks } from "../sdk/files/disk-file.ts";
import { fingerprint, statInside } from "./disk.ts";
import { needsSideFile } from "./sqlite.ts";

/** A working file, as it would be stored. */
export interface LocalFile {
  stats: BigIntStats;
  version: Version;
  /** What Git holds for it: its bytes, or a pointer. */
  blob: Buffer;
  /** Set when the real bytes of a large file are on disk. */
  large?: Pointer;
  /** Its first bytes: all of them, if it is small. */
  start: Buffer;
  /** The kind of secret in a large file, whose bytes are not kept. */
  secret?: string;
  /** For a file that is too large to read whole: it has something like a conflict marker. */
  mayBeMarked?: boolean;
}

/** A `LocalFile` that reads its bytes from where they are held, each time that they are asked for. */
export class HeldFile implements LocalFile {
  readonly stats: BigIntStats;
  readonly version: Version;
  readonly large?: Pointer;
  readonly secret?: string;
  readonly mayBeMarked?: boolean;

  constructor(
    file: LocalFile,
    private readonly heldBlob: HeldBytes,
    private readonly heldStart: HeldBytes,
  ) {
    this.stats = file.stats;
    this.version = file.version;
    this.large = file.large;
    this.secret = file.secret;
    this.mayBeMarked = file.mayBeMarked;
  }

  get blob(): Buffer {
    return load(this.heldBlob);
  }

  get start(): Buffer {
    return load(this.heldStart);
  }
}

/** Why a file that is there cannot be read now. */
export type Obstacle = "being-written" | "unreadable" | "special-file" | "database-in-use";

export const START_BYTES = 64 * 1024;
/** The most that `maxTextBytes` can be. */
export const MAX_WHOLE_BYTES = 32 * 1024 ** 2;
/** A file this fresh may be half written, or may change again without its time changing: Linux's clock ticks at least every 10 ms. */
const SETTLE_MS = 12;
/** An emptied file, and one that the kernel is still emptying, get longer. */
const EMPTIED_SETTLE_MS = 500;
const EMPTYING_SETTLE_MS = 5000;
/** One page, in the 512-byte blocks that `stat` counts. Some file systems give every file less than that. */
const PAGE_BLOCKS = 8n;
const MAX_READS = 3;
/** Of a conflict marker in UTF-16. One may lie across two chunks. */
const MARKER_BYTES = 14;

/** Reads a version that the file really had, and held for a moment. Undefined when there is no such file. */
export async function readLocal(
  root: string,
  path: string,
  { base, maxTextBytes }: { base?: Version; maxTextBytes: number },
): Promise<LocalFile | Obstacle | undefined> {
  for (let reads = 0; reads < MAX_READS; reads++) {
    try {
      const stats = statInside(root, path);
      if (!stats || stats.isDirectory()) return undefined;
      if (!stats.isFile() && !stats.isSymbolicLink()) return "special-file";
      for (let leftMs = settleMs(stats, base); leftMs > 0; leftMs -= SETTLE_MS) {
        await new Promise((resolve) => setTimeout(resolve, Math.min(leftMs, SETTLE_MS)));
        if (leftMs > SETTLE_MS && fingerprint(statInside(root, path)) !== fingerprint(stats)) break;
      }
      const content = await readContent(join(root, path), stats, (bytes) =>
        toBlob(path, bytes, base, maxTextBytes),
      );
      // Asked after the read and before the times are compared, so that no transaction slips between them.
      if (content.large && needsSideFile(join(root, path))) return "database-in-use";
      if (fingerprint(statInside(root, path)) !== fingerprint(stats)) continue;
      return { stats, version: { oid: blobId(content.blob), mode: modeOf(stats) }, ...content };
    } catch (error) {
      if (hasCode(error, "EACCES", "EPERM", "EIO")) return "unreadable";
      if (!hasCode(error, "ENOENT", "EISDIR", "EINVAL")) throw error;
    }
  }
  return "being-written";
}

/**
 * How much longer the file must stay as it is. A rewrite empties it inside `open`, which may wait for the disk or the
 * processor: until that returns no process shows as its writer, and while it has blocks even its times are the old ones.
 */
function settleMs(stats: BigIntStats, base: Version | undefined): number {
  const left = (ms: number) => Math.min(Number(stats.ctimeMs) + ms - Date.now(), ms);
  if (stats.size > 0n || base?.oid === blobId(Buffer.alloc(0))) return left(SETTLE_MS);
  if (stats.blocks >= PAGE_BLOCKS) return Math.max(left(EMPTYING_SETTLE_MS), EMPTIED_SETTLE_MS);
  const wasBornEmpty = Math.abs(Number(stats.mtimeMs - stats.birthtimeMs)) < SETTLE_MS;
  return left(wasBornEmpty ? SETTLE_MS : EMPTIED_SETTLE_MS);
}

type Content = Pick<LocalFile, "blob" | "large" | "start" | "secret" | "mayBeMarked">;

async function readContent(
  file: string,
  stats: BigIntStats,
  toStored: (bytes: Buffer) => Content,
): Promise<Content> {
  if (stats.isSymbolicLink()) {
    const target = readlinkSync(file, "buffer");
    return { blob: target, start: target };
  }
  if (stats.size <= MAX_WHOLE_BYTES) return toStored(readFileSync(file));
  const sha256 = createHash("sha256");
  const scanner = new SecretScanner();
  let start: Buffer | undefined;
  let mayBeMarked = false;
  let tail: Buffer = Buffer.alloc(0);
  for await (const chunk of readChunks(file, Number(stats.size))) {
    start ??= chunk;
    sha256.update(chunk);
    scanner.add(chunk);
    if (mayBeMarked || !isTextStart(start)) continue;
    const isUtf16 = utf16Of(start) !== undefined;
    const seam = Buffer.concat([tail, chunk.subarray(0, MARKER_BYTES)]);
    mayBeMarked = mayHaveMarkers(seam, isUtf16) || mayHaveMarkers(chunk, isUtf16);
    tail = chunk.subarray(-MARKER_BYTES);
  }
  const large = { oid: sha256.digest("hex"), size: Number(stats.size) };
  return { ...asLarge(large, start ?? Buffer.alloc(0)), secret: scanner.found, mayBeMarked };
}

/** A file that has not changed keeps the form of its base, whatever the rules would choose today. */
function toBlob(path: string, bytes: Buffer, base: Version | undefined, maxTextBytes: number): Content {
  const asItIs = { blob: bytes, start: bytes };
  const isLarge = belongsInLfs(path, bytes, maxTextBytes);
  if (bytes.length === 0 || (!isLarge && !base) || parsePointer(bytes) || isDamagedPointer(bytes))
    return asItIs;
  const large = asLarge({ oid: hash("sha256", bytes), size: bytes.length }, bytes);
  if (blobId(large.blob) === base?.oid) return large;
  if (!isLarge || (base && blobId(bytes) === base.oid)) return asItIs;
  return { ...large, secret: isTextStart(bytes) ? secretInText(bytes) : undefined };
}

function asLarge(large: Pointer, bytes: Buffer): Content {
  return { blob: formatPointer(large), large, start: Buffer.from(bytes.subarray(0, START_BYTES)) };
}

export async function sha256Of(file: string, size?: number): Promise<string> {
  const sha256 = createHash("sha256");
  for await (const chunk of readChunks(file, size)) sha256.update(chunk);
  return sha256.digest("hex");
}

function modeOf(stats: BigIntStats): string {
  if (stats.isSymbolicLink()) return SYMLINK;
  return stats.mode & 0o100n ? EXECUTABLE : FILE;
}
