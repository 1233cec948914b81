// Makes large files that arrived whole share their bytes with similar ones: those from stock git-lfs, from a browser,
// and from before chunks were shared.

import { createHash } from "node:crypto";
import { pickSpans } from "../../collections/spans.ts";
import { fallBackTo, hasCode } from "../../model/errors.ts";
import { isWorthSharing, MIN_SHARED_BYTES, newSpans, partsFrom, samplesOf } from "../../model/parts.ts";
import type { Pointer } from "../../model/pointer.ts";
import { EndedEarly } from "../../system/byte-reader.ts";
import { chunkListOf } from "../content/sharing/chunk-lists.ts";
import type { FileObjects, Listing } from "../content/sharing/file-objects.ts";
import { piecesOf } from "../content/sharing/put-parts.ts";
import { repairSources } from "../content/sharing/repair.ts";
import { removeWholeCopies } from "../content/sharing/rewrite-layouts.ts";
import type { SimilarFiles } from "../content/sharing/similar-files.ts";
import { writeLayout } from "../content/sharing/write-layout.ts";
import type { Project } from "../project.ts";
import { withAnnouncement } from "./announcement.ts";
import { recountStoredBytes } from "./stored-bytes.ts";

const COMPARED_FILES = 2;
/** Whole copies are removed together, since each removal looks at every layout. */
const BATCH = { files: 100, bytes: 1024 ** 3 };

const unlessLost = fallBackTo(undefined, "damaged", "not-found");

export async function deduplicate(
  project: Project,
  similar: SimilarFiles,
  files: Iterable<Pointer>,
  signal?: AbortSignal,
): Promise<void> {
  const isBeingForked = (await project.head()).maintenance?.forkingSinceMs !== undefined;
  if (isBeingForked || (await project.cell.statusOf(project.id)).isDeleted) return;
  const objects = project.cell.largeFiles.objectsOf(project.id);
  const laidOut = new Map<string, number>();
  const removeWhole = async () => {
    await withAnnouncement(project, (removal) => removeWholeCopies(objects, removal, [...laidOut.keys()]));
    await recountStoredBytes(project);
    laidOut.clear();
  };
  for (const file of files) {
    if (signal?.aborted) return;
    if (laidOut.has(file.oid) || !(await layOut(project, similar, file).catch(unlessLost))) continue;
    laidOut.set(file.oid, file.size);
    const bytes = [...laidOut.values()].reduce((total, size) => total + size);
    if (laidOut.size >= BATCH.files || bytes >= BATCH.bytes) await removeWhole();
  }
  if (laidOut.size > 0) await removeWhole();
}

/** The whole files that have not been looked at, or that also have a layout, oldest first. */
export async function unseenFiles(
  { id, cell }: Project,
  similar: SimilarFiles,
  { lfs, layouts }: Listing,
): Promise<Pointer[]> {
  const large = [...lfs].filter(([, { size }]) => size >= MIN_SHARED_BYTES);
  if (large.length === 0) return [];
  const seen = new Set(await similar.sources(id));
  const oids = large
    .sort(([, a], [, b]) => a.modifiedMs - b.modifiedMs)
    .flatMap(([oid]) => (!seen.has(oid) || layouts.has(oid) ? oid : []));
  const sizes = await cell.ledger.largeFiles(id, oids);
  return oids.flatMap((oid) => (sizes.has(oid) ? { oid, size: sizes.get(oid) as number } : []));
}

/** True if the file now has a layout that reads back right, beside its whole copy. */
async function layOut(project: Project, similar: SimilarFiles, file: Pointer): Promise<boolean> {
  const { largeFiles, ledger } = project.cell;
  const objects = largeFiles.objectsOf(project.id);
  if ((await largeFiles.requireStored(project.id, file)).layout) return false;
  const list = await chunkListOf(project, file);
  const samples = samplesOf(list);
  if ((await objects.locateLayout(file.oid))?.layout) {
    // Either an earlier run was cut short, or the whole copy came to mend the file.
    if (!(await readsBack(objects, file)))
      await withAnnouncement(project, (removal) => repairSources(objects, removal, file.oid));
  } else {
    const others = (await similar.find(project.id, samples)).filter(({ oid }) => oid !== file.oid);
    const parts = partsFrom(list, await listsOf(project, others.slice(0, COMPARED_FILES)));
    const pieces = await piecesOf(project, parts);
    // The bytes may lie in this very file, if the other was laid out on it.
    if (pieces && isWorthSharing(parts) && !pieces.some(({ source }) => source?.oid === file.oid)) {
      async function* added() {
        yield* pickSpans(await largeFiles.read(project.id, file), newSpans(parts));
      }
      // A purge of the file meanwhile must not be followed by a pack of its bytes.
      const alsoNeeded = [{ oid: file.oid, size: file.size }];
      if (!(await writeLayout(objects, ledger, file, pieces, added(), alsoNeeded))) return false;
    }
  }
  await similar.add(project.id, file.oid, samples);
  return readsBack(objects, file);
}

async function listsOf(project: Project, files: Pointer[]) {
  const lists = [];
  for (const from of files) {
    const list = await chunkListOf(project, from).catch(unlessLost);
    if (list) lists.push({ from, list });
  }
  return lists;
}

async function readsBack(objects: FileObjects, { oid }: Pointer): Promise<boolean> {
  const layout = (await objects.locateLayout(oid))?.layout;
  if (!layout) return false;
  const sha256 = createHash("sha256");
  try {
    for await (const piece of objects.readExtents(layout.extents)) sha256.update(piece);
  } catch (error) {
    if (!(error instanceof EndedEarly) && !hasCode(error, "not-found")) throw error;
  }
  return sha256.digest("hex") === oid;
}
