import { contractError, missingObject } from "../../model/contract.ts";
import { hasCode } from "../../model/errors.ts";
import type { Pointer } from "../../model/pointer.ts";
import type { Project } from "../project.ts";

/**
 * What to throw for a change that failed. An upload may be collected while it is searched or merged, which then looks
 * like a lost file or a conflict. Its writer needs to hear that it must be sent again.
 */
export async function blameLostUploads(
  { cell, id }: Project,
  files: { path: string; lfs?: Pointer }[],
  error: unknown,
): Promise<unknown> {
  if (!hasCode(error, "not-found", "conflict")) return error;
  const lost = [];
  for (const { path, lfs } of files)
    if (lfs && lfs.size > 0 && !(await cell.largeFiles.has(id, lfs))) lost.push(missingObject(path));
  return lost.length > 0 ? contractError(lost) : error;
}
