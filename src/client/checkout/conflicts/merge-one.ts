import type { Blobs, Edit, Rebased } from "../../../merge/files/rebase.ts";
import type { MergeOptions } from "../../../merge/merge-text.ts";
import type { Version } from "../../../model/version.ts";

/** Lays one edit on their version of that file, as a sync would. */
export async function mergeOne(
  edit: Edit,
  theirs: Version | undefined,
  blobs: Blobs,
  options?: MergeOptions,
): Promise<Rebased> {
  const { rebaseEdits } = await import("../../../merge/files/rebase-edits.ts");
  const addedAndRemovedSince = async () => ({ added: new Map(), removed: new Map() });
  return rebaseEdits([edit], { get: async () => theirs, addedAndRemovedSince }, blobs, options);
}
