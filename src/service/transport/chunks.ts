// What lets a client move only the chunks of a large file that the other side lacks.

import type { BatchRequest, PatchBase } from "../../api/lfs.ts";
import { CairnError, fallBackTo } from "../../model/errors.ts";
import { END_BYTES, MIN_SHARED_BYTES, type Span } from "../../model/parts.ts";
import { pathViolation } from "../../model/paths.ts";
import type { Pointer } from "../../model/pointer.ts";
import { bytesOfSpans } from "../content/read-spans.ts";
import { chunkListOf } from "../content/sharing/chunk-lists.ts";
import type { SimilarFiles } from "../content/sharing/similar-files.ts";
import type { Project } from "../project.ts";
import { ProjectView } from "../read/view.ts";

/** The file that an upload probably has most in common with: the one at its path, or else one that starts alike. */
export async function baseFor(
  project: Project,
  { path, size, samples = [] }: BatchRequest["objects"][number],
  similar: SimilarFiles,
): Promise<PatchBase | undefined> {
  if (path === undefined || size < MIN_SHARED_BYTES) return undefined;
  const view = new ProjectView({ project }, await project.head());
  const version = pathViolation(path) ? undefined : await view.file(path);
  const earlier = version && (await view.blobFacts(version.oid)).pointer;
  const [base] = earlier ? [earlier] : await similar.find(project.id, samples);
  const { largeFiles } = project.cell;
  if (!base || base.size < MIN_SHARED_BYTES || largeFiles.damage.has(project.id, base)) return undefined;
  return largeFiles
    .peek(project.id, base, END_BYTES, base.size - END_BYTES)
    .then(
      (end) => ({ oid: base.oid, size: base.size, end: end.toString("base64") }),
      fallBackTo(undefined, "damaged", "not-found"),
    );
}

export async function readChunkList(project: Project, oid: string): Promise<Buffer> {
  return chunkListOf(project, await namedFile(project, oid));
}

/** The bytes of `spans`, one after another. */
export async function readSpans(
  project: Project,
  oid: string,
  spans: Span[],
): Promise<AsyncIterable<Buffer>> {
  const file = await namedFile(project, oid);
  const endOf = ({ start, length }: Span) => start + length;
  if (spans.some((span, index) => endOf(span) > (spans[index + 1]?.start ?? file.size))) {
    throw new CairnError("invalid", `The spans overlap, are out of order, or end after byte ${file.size}.`, {
      hint: "List them from the start of the file to its end.",
    });
  }
  return bytesOfSpans(project, file, spans);
}

/** As for a download, knowing a hash is not enough. */
async function namedFile({ cell, id }: Project, oid: string): Promise<Pointer> {
  const size =
    (await cell.ledger.largeFiles(id, [oid])).get(oid) ??
    (await cell.proposals.holds.among(id, [oid])).get(oid);
  if (size !== undefined) return { oid, size };
  throw new CairnError("not-found", "No change of this project names that large file.", {
    hint: "A pointer works only in the project that it came from.",
  });
}
