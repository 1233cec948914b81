import { join } from "node:path";
import { BINARY_EXTENSIONS } from "../../../model/content.ts";
import { firstFew, type Violation } from "../../../model/errors.ts";
import { extensionOf, splitPath } from "../../../model/paths.ts";
import { parsePointer } from "../../../model/pointer.ts";
import { blobId } from "../../../model/version.ts";
import { type ArchiveContents, lookInside, packingOf } from "../../folder/archives.ts";
import type { LocalEdit } from "../../folder/local-edit.ts";
import type { Workspace } from "../state/workspace.ts";

/** How much one submit unpacks: little, unless it also deletes a large file. */
const UNPACKED_BYTES = { usual: 32 * 1024 ** 2, deleting: 2 * 1024 ** 3 };
const LEAST_BYTES_EACH = 256 * 1024;
/** No packer makes a file smaller than by these factors. */
const BEST_RATIO = { binary: 20, text: 2000 };

interface Deleted {
  path: string;
  blob: Buffer;
  size: number;
}

/** Finds the archives that hold a pointer in place of its file, and the deletions of the files that were packed so. */
export async function packedPointers(
  workspace: Workspace,
  edits: LocalEdit[],
  named: ReadonlySet<string>,
): Promise<Violation[]> {
  const archives = edits.flatMap(({ path, mine }) => {
    const packing = mine && packingOf(path, mine.start);
    return packing ? { path, packing, size: Number(mine.stats.size) } : [];
  });
  if (archives.length === 0) return [];
  const deleted = await deletedPointers(workspace, edits);
  let room = deleted.length > 0 ? UNPACKED_BYTES.deleting : UNPACKED_BYTES.usual;
  const violations: Violation[] = [];
  const lost = new Set<string>();
  const refuse = (path: string, detail: string) => violations.push({ path, rule: "packed-pointer", detail });
  for (const { path, packing, size } of archives.sort((a, b) => a.size - b.size)) {
    if (room <= 0) break;
    const contents = await lookInside(join(workspace.root, path), packing, room);
    room -= Math.max(contents?.bytesRead ?? 0, LEAST_BYTES_EACH);
    const isDoubtful = !contents && !named.has(path) && size < leastPackedSize(deleted);
    const gone = (isDoubtful ? deleted : deleted.filter((one) => holds(contents, one))).map(
      (one) => one.path,
    );
    const staying = named.has(path)
      ? []
      : (contents?.pointers ?? []).flatMap((blob) => workspace.index.pathsOf(blobId(blob)));
    const sources = [...new Set([...gone, ...staying])].map((source) => JSON.stringify(source));
    if (sources.length === 0) continue;
    const fault = isDoubtful ? "is too small to hold" : "holds only the pointer to";
    refuse(path, `it ${fault} ${firstFew(sources)}`);
    for (const source of gone) lost.add(source);
  }
  for (const path of lost) refuse(path, "it was packed without being downloaded, and then deleted");
  return violations;
}

/** The large files that `edits` delete, except those that have merely moved. */
export async function deletedPointers({ blobs }: Workspace, edits: LocalEdit[]): Promise<Deleted[]> {
  const present = new Set(edits.map(({ mine }) => mine?.version.oid));
  const deleted: Deleted[] = [];
  for (const { path, base, mine } of edits) {
    if (mine || !base || present.has(base.oid)) continue;
    const blob = await blobs.read(base.oid);
    const pointer = parsePointer(blob);
    if (pointer) deleted.push({ path, blob, size: pointer.size });
  }
  return deleted;
}

function holds(contents: ArchiveContents | undefined, { path, blob }: Deleted): boolean {
  const isSame = ({ name, size }: { name: string; size: number }) =>
    size === blob.length && splitPath(name)[1] === splitPath(path)[1];
  return Boolean(contents?.pointers.some((one) => one.equals(blob)) || contents?.entries?.some(isSame));
}

function leastPackedSize(deleted: Deleted[]): number {
  const ratioOf = (path: string) => BEST_RATIO[BINARY_EXTENSIONS.has(extensionOf(path)) ? "binary" : "text"];
  return deleted.reduce((sum, { path, size }) => sum + size / ratioOf(path), 0);
}
