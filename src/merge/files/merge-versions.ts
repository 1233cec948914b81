import { SYMLINK, sameVersion, type Version } from "../../model/version.ts";
import { type Budget, ifOverBudget } from "../budget.ts";
import { mergeFile } from "../merge-file.ts";
import { allSides, mapSides, type Outcome, pickChanged, type Sides } from "../sides.ts";

export interface Blobs {
  read(oid: string): Promise<Buffer>;
  write(bytes: Buffer): string;
}

const STEPS_PER_FILE = 20_000;

/** Merges a file's mode and content, reading blobs only when both sides changed the content. */
export async function mergeVersions(
  path: string,
  versions: Sides<Version>,
  blobs: Blobs,
  budget: Budget,
  options: { undo?: boolean } = {},
): Promise<Outcome<Version>> {
  const { base, theirs, mine } = versions;
  if (sameVersion(base, theirs)) return { merged: mine };
  if (sameVersion(base, mine)) return { merged: theirs };
  const modes = mapSides(versions, (version) => version.mode);
  if (allSides(modes).includes(SYMLINK)) return { reason: "Both changed it, and links do not merge." };
  const mode = pickChanged(modes);
  if (theirs.oid === base.oid) return { merged: { oid: mine.oid, mode } };
  if (mine.oid === base.oid) return { merged: { oid: theirs.oid, mode } };
  try {
    budget.spend(STEPS_PER_FILE);
  } catch (error) {
    return ifOverBudget(error, { reason: "Both changed it, and there is too much to merge in one change." });
  }
  const reads = mapSides(versions, ({ oid }) => blobs.read(oid));
  await Promise.all(allSides(reads));
  const sides = { base: await reads.base, theirs: await reads.theirs, mine: await reads.mine };
  const outcome = await mergeFile(path, sides, { ...options, budget });
  return "reason" in outcome ? outcome : { merged: { oid: blobs.write(outcome.merged), mode } };
}
