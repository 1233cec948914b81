import { setImmediate as letOthersWork } from "node:timers/promises";
import type { Budget } from "../../../merge/budget.ts";
import { mergeVersions } from "../../../merge/files/merge-versions.ts";
import { wholeFileClash } from "../../../merge/files/whole-file.ts";
import { isAppendable } from "../../../merge/formats.ts";
import type { Sides } from "../../../merge/sides.ts";
import type { Clash } from "../../../model/errors.ts";
import { EMPTY_BLOB, sameVersion, type Version } from "../../../model/version.ts";
import { load } from "../../../system/spool.ts";
import { StagedBlobs } from "../../accept/staged-blobs.ts";
import type { Past } from "../past.ts";

/** A version, with its bytes if it is the result of a merge. A long run could not keep every one in `Past`. */
export interface MergedVersion extends Version {
  bytes?: Buffer;
}

/** `base` is a file with the edits to take back, `mine` the same without them, and `theirs` a later version. */
export type Versions = Partial<Sides<MergedVersion>>;

export interface MergeContext {
  past: Past;
  path: string;
  budget: Budget;
  /** `mine` has edits that `base` lacks. A line that others have added too is then there twice, as from two writers. */
  hasRedone?: boolean;
}

/** The later version without those edits. Undefined stands for no file. */
export async function mergeBack(
  { past, path, budget, hasRedone }: MergeContext,
  versions: Versions,
  winner?: "mine",
): Promise<{ merged?: MergedVersion } | { clashes: Clash[] }> {
  const { base, theirs, mine } = versions;
  if (sameVersion(base, theirs)) return { merged: mine };
  const isAgreed = sameVersion(theirs, mine) && !(hasRedone && base && mine);
  if (isAgreed || sameVersion(base, mine)) return { merged: theirs };
  const blobs = new StagedBlobs(past, [[EMPTY_BLOB, Buffer.alloc(0)]], past);
  for (const version of [base, theirs, mine]) if (version?.bytes) blobs.held.set(version.oid, version.bytes);
  if (!base || !theirs || (!mine && !isAppendable(path)))
    return { clashes: [await wholeFileClash(versions, blobs)] };
  const sides = { base, theirs, mine: mine ?? { mode: base.mode, oid: EMPTY_BLOB } };
  await letOthersWork();
  const plain = hasRedone && mine && !winner && (await mergeVersions(path, sides, blobs, { budget }));
  const result =
    plain && "merged" in plain
      ? plain
      : await mergeVersions(path, sides, blobs, { budget, undo: true, winner });
  if ("reason" in result) return { clashes: result.clashes };
  const { oid, mode } = result.merged;
  return {
    merged: !mine && oid === EMPTY_BLOB ? undefined : { oid, mode, bytes: load(blobs.held.get(oid)) },
  };
}
