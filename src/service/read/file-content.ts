import type { Readable } from "node:stream";
import type { ByteRange } from "../../storage/objects/object-store.ts";
import type { LargeFile } from "../content/damage.ts";
import type { Project } from "../project.ts";

/** A file's real bytes, in Git or in LFS. */
export interface FileContent {
  /** Changes when the bytes do. */
  hash: string;
  size: number;
  open(range?: ByteRange): Promise<Buffer | Readable>;
}

export function blobContent(oid: string, blob: Buffer): FileContent {
  return {
    hash: oid,
    size: blob.length,
    open: async (range) => blob.subarray(range?.start, range && range.end + 1),
  };
}

export function largeFileContent({ cell, id }: Project, file: LargeFile): FileContent {
  return { hash: file.oid, size: file.size, open: (range) => cell.largeFiles.read(id, file, range) };
}
