import type { Pointer } from "../../model/pointer.ts";
import type { Version } from "../../model/version.ts";
import type { SplicedFile } from "../large/splice.ts";
import type { mergeFile } from "../merge-file.ts";
import type { MergeOptions, Versions } from "../merge-text.ts";
import type { MergeResult, Writer } from "../sides.ts";
import type { similarFiles } from "./similarity.ts";

export interface ContentOptions extends MergeOptions {
  /** Where a version is a large file, gives merged text by its parts. */
  inParts?: boolean;
}

/** A result that equals one of the sides is given as that side, which has a blob already. */
export type MergedContent = Buffer | Writer | SplicedFile;

/** The steps that can take seconds. A server runs them elsewhere, and throws `OverBudget` when that fails. */
export interface HeavyWork {
  mergeFile: typeof mergeFile;
  /** Always runs elsewhere, and reads the versions only once it has its turn, so that waiting takes no memory. */
  mergeContents(
    path: string,
    versions: Versions<Version>,
    blobs: ContentSource,
    options: ContentOptions,
  ): Promise<MergeResult<MergedContent>>;
  similarFiles: typeof similarFiles;
}

export interface Blobs {
  heavyWork?: HeavyWork;
  read(oid: string): Promise<Buffer>;
  write(bytes: Buffer): string;
  /**
   * The real bytes behind a pointer, or with `length` only that many, from `start` on. Undefined when they are gone.
   * Without this, large files never merge.
   */
  readLarge?(pointer: Pointer, length?: number, start?: number): Promise<Buffer | undefined>;
  /** The blob for a merged text. With this, one that was a large file is never held whole by the caller. */
  blobOfParts?(path: string, file: SplicedFile): Promise<Buffer>;
}

export type ContentSource = Omit<Blobs, "write">;
export type BlobReader = Pick<Blobs, "read" | "heavyWork">;

/** A plain object, which can be spread. */
export function readerOf(blobs: BlobReader): BlobReader {
  return { read: (oid) => blobs.read(oid), heavyWork: blobs.heavyWork };
}
