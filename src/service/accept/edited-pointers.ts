import { groupBy } from "../../collections/group-by.ts";
import { isMeantAsLargeFile, quotedPointer } from "../../model/edited-pointer.ts";
import { formatPointer } from "../../model/pointer.ts";
import { blobId, type Difference } from "../../model/version.ts";
import type { ContentIntake } from "../content/intake.ts";
import type { Draft } from "./draft.ts";

export type IsEditedPointer = (path: string, bytes: Buffer) => Promise<boolean>;

/** Spots a pointer that one change has edited and put under another name. `draft` holds the differences already. */
export function editedPointerFinder(change: {
  differences: Difference[];
  draft: Draft;
  content: ContentIntake;
}): IsEditedPointer {
  let holdersByBlob: ReturnType<typeof findHolders> | undefined;
  return async (path, bytes) => {
    const pointer = quotedPointer(bytes);
    if (!pointer) return false;
    if (!(await change.content.sampleIfHeld(pointer))) return isMeantAsLargeFile(path, []);
    // The whole tree is read only for a text that quotes a large file of this very project.
    holdersByBlob ??= findHolders(change.draft, change.differences);
    return isMeantAsLargeFile(path, (await holdersByBlob).get(blobId(formatPointer(pointer))) ?? []);
  };
}

async function findHolders(draft: Draft, differences: Difference[]) {
  const kept = (await draft.allPaths()).map((path) => ({ path, isGone: false, oid: draft.file(path)?.oid }));
  const changed = differences.map(({ path, before, after }) => ({ path, isGone: !after, oid: before?.oid }));
  return groupBy([...kept, ...changed], ({ oid }) => oid);
}
