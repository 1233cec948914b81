// A long text in Git that changes in one place, as by an append, travels as that place alone.

import { sharedEnds } from "../../collections/shared-ends.ts";
import { blobId } from "../../model/version.ts";

/** How many bytes a version keeps of the start and of the end of the one before. */
export interface Kept {
  start: number;
  end: number;
}

/** A shorter file is sent whole, which saves reading its last version. */
export const MIN_SHORTENED_BYTES = 32 * 1024;
/** What the files of one change may keep together, since the server holds them in memory. */
export const MAX_KEPT_BYTES = 16 * 1024 ** 2;

/** Undefined where it would save less than half. */
export function shorten(before: Buffer, after: Buffer): { kept: Kept; middle: Buffer } | undefined {
  const kept = sharedEnds(before, after);
  const middle = after.subarray(kept.start, after.length - kept.end);
  return middle.length < after.length / 2 ? { kept, middle } : undefined;
}

/** Undefined unless the result is the blob `oid`. */
export function expand(
  before: Buffer,
  { start, end }: Kept,
  middle: Buffer,
  oid: string,
): Buffer | undefined {
  if (start + end > before.length) return undefined;
  const after = Buffer.concat([before.subarray(0, start), middle, before.subarray(before.length - end)]);
  return blobId(after) === oid ? after : undefined;
}
