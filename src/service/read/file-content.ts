import type { Readable } from "node:stream";
import type { Snapshot } from "../../git/snapshot.ts";
import { CairnError } from "../../model/errors.ts";
import { type Pointer, parsePointer } from "../../model/pointer.ts";
import { SYMLINK, type Version } from "../../model/version.ts";
import type { ByteRange } from "../../storage/objects/object-store.ts";
import type { Project } from "../project.ts";

/** A file's real bytes, in Git or in LFS. */
export interface FileContent {
  /** Changes when the bytes do. */
  hash: string;
  size: number;
  open(range?: ByteRange): Promise<Buffer | Readable>;
}

export async function readFile(
  project: Project,
  path: string,
  at?: number,
): Promise<FileContent & { seq: number }> {
  const head = await project.head();
  const seq = at ?? head.seq;
  const snapshot = await project.snapshot(head, seq);
  const version = await snapshot.file(path);
  if (version) return { ...(await contentOf(project, snapshot, version)), seq };
  throw new CairnError("not-found", `There is no file ${JSON.stringify(path)} at change ${seq}.`, {
    hint: "Paths run from the project root, and letter case counts.",
    head: { seq: head.seq, commit: head.commit },
  });
}

export async function contentOf(
  project: Project,
  snapshot: Snapshot,
  version: Version,
): Promise<FileContent> {
  const blob = await snapshot.objects.read(version.oid);
  const pointer = version.mode === SYMLINK ? undefined : parsePointer(blob);
  if (pointer) return largeFileContent(project, pointer);
  return {
    hash: version.oid,
    size: blob.length,
    open: async (range) => blob.subarray(range?.start, range && range.end + 1),
  };
}

export function largeFileContent(project: Project, { oid, size }: Pointer): FileContent {
  return { hash: oid, size, open: (range) => project.cell.largeFiles.read(project.id, { oid, size }, range) };
}
