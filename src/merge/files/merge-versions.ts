import { BINARY_EXTENSIONS } from "../../model/content.ts";
import { extensionOf } from "../../model/paths.ts";
import { EXECUTABLE, SYMLINK, sameVersion, type Version } from "../../model/version.ts";
import { type Budget, ifOverBudget } from "../budget.ts";
import { officeKindOf } from "../drivers/office/extensions.ts";
import type { Merge, MergeOptions, Versions } from "../merge-text.ts";
import { type MergeResult, pickChanged } from "../sides.ts";
import type { Blobs } from "./blobs.ts";
import { largeAmong, mergeContents } from "./contents.ts";
import { wholeFileClash } from "./whole-file.ts";

const STEPS_PER_FILE = 20_000;
const MAX_LIGHT_BYTES = 32 * 1024;

/**
 * Merges a file's mode and content, reading blobs only when both sides changed the content.
 * A new result is written as it is, also where it belongs in the store of large files.
 */
export async function mergeVersions(
  path: string,
  versions: Versions<Version>,
  blobs: Blobs,
  options: MergeOptions & { budget: Budget },
): Promise<Merge<Version>> {
  const { base, theirs, mine } = versions;
  if (sameVersion(base, theirs)) return { merged: mine };
  if (sameVersion(base, mine)) return { merged: theirs };
  try {
    const outcome = await mergeChanged(path, versions, blobs, options);
    if ("merged" in outcome) return outcome;
    return { ...outcome, clashes: outcome.clashes ?? [await wholeFileClash(versions, blobs)] };
  } catch (error) {
    const reason = "Both changed it, and there is too much to merge in one change.";
    return ifOverBudget(error, { reason, clashes: [await wholeFileClash(versions)] });
  }
}

async function mergeChanged(
  path: string,
  versions: Versions<Version>,
  blobs: Blobs,
  options: MergeOptions & { budget: Budget },
): Promise<MergeResult<Version>> {
  const { base, theirs, mine } = versions;
  if ([base?.mode, theirs.mode, mine.mode].includes(SYMLINK))
    return { reason: "Both changed it, and links do not merge." };
  const addedMode = theirs.mode === mine.mode ? mine.mode : EXECUTABLE;
  const mode = base ? pickChanged({ base: base.mode, theirs: theirs.mode, mine: mine.mode }) : addedMode;
  if (theirs.oid === (base ?? mine).oid) return { merged: { oid: mine.oid, mode } };
  if (mine.oid === base?.oid) return { merged: { oid: theirs.oid, mode } };
  options.budget.spend(STEPS_PER_FILE);
  const merge =
    (blobs.heavyWork && (await isHeavy(path, versions, blobs)) && blobs.heavyWork.mergeContents) ||
    mergeContents;
  const outcome = await merge(path, versions, blobs, {
    ...options,
    inParts: blobs.blobOfParts !== undefined,
  });
  if ("reason" in outcome) return outcome;
  const { merged } = outcome;
  if (typeof merged === "string") return { merged: { oid: versions[merged].oid, mode } };
  const blob = Buffer.isBuffer(merged) ? merged : ((await blobs.blobOfParts?.(path, merged)) as Buffer);
  return { merged: { oid: blobs.write(blob), mode } };
}

/** Whether even reading the versions is work for a worker. A small Office file may unpack to much. */
async function isHeavy(path: string, versions: Versions<Version>, blobs: Blobs): Promise<boolean> {
  if (officeKindOf(path)) return true;
  if (BINARY_EXTENSIONS.has(extensionOf(path))) return false;
  return (await largeAmong(versions, blobs)).some(([, { size }]) => size > MAX_LIGHT_BYTES);
}
