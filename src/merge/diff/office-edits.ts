import { parsePointer } from "../../model/pointer.ts";
import type { DiffEdit, FileDiff } from "../../model/schemas/diff.ts";
import { MAX_OFFICE_MIB, officeKindOf } from "../drivers/office/extensions.ts";
import type { ContentSource } from "../files/blobs.ts";
import type { FileDifference } from "./renames.ts";

export type ListedEdits = Pick<FileDiff, "edits" | "moreEdits"> & { bytes: number };

/** The first edits that fit. Each is whole, and those left out are counted. */
export function firstEdits(all: DiffEdit[] | undefined, maxBytes: number): ListedEdits {
  if (!all) return { bytes: 0 };
  let bytes = 0;
  const edits = [];
  for (const edit of all) {
    const size = Buffer.byteLength(JSON.stringify(edit));
    if (bytes + size > maxBytes) break;
    bytes += size;
    edits.push(edit);
  }
  return { edits, moreEdits: all.length - edits.length || undefined, bytes };
}

/** What changed in an Office file by cell, sentence or slide. It has no `edits` if a version cannot be read. */
export async function listOfficeEdits(
  { path, before, after }: FileDifference,
  source: ContentSource,
  maxBytes: number,
): Promise<ListedEdits> {
  const kind = officeKindOf(path);
  const old = before && (await officeBytes(await source.read(before.oid), source));
  const fresh = old && after && (await officeBytes(await source.read(after.oid), source));
  if (!kind || !old || !fresh) return { bytes: 0 };
  const { officeEdits } = await import("../drivers/office/index.ts");
  return firstEdits(await officeEdits(kind, old, fresh), maxBytes);
}

/** The real bytes of an Office file's blob. Undefined if they are gone, or too many for its driver. */
export async function officeBytes(
  blob: Buffer,
  { readLarge }: Pick<ContentSource, "readLarge">,
): Promise<Buffer | undefined> {
  const pointer = parsePointer(blob);
  if (!pointer) return blob;
  return pointer.size > MAX_OFFICE_MIB * 1024 ** 2 ? undefined : readLarge?.(pointer);
}
