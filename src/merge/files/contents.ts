import { BINARY_EXTENSIONS } from "../../model/content.ts";
import { extensionOf } from "../../model/paths.ts";
import { isDamagedPointer, type Pointer, parsePointer } from "../../model/pointer.ts";
import type { Version } from "../../model/version.ts";
import type { Budget } from "../budget.ts";
import { MAX_OFFICE_MIB, officeKindOf } from "../drivers/office/extensions.ts";
import type { MergeOptions, Versions } from "../merge-text.ts";
import { type MergeResult, type Refusal, type Side, WRITERS, type Writer } from "../sides.ts";
import { decodeFile } from "../text/encoding.ts";
import type { ContentSource } from "./blobs.ts";

export const MAX_MERGE_MIB = 32;
const START_BYTES = 8000;
const BYTES_PER_STEP = 4;

const BINARY = { reason: "Both changed this binary file." };
const EDITED_POINTER = { reason: "Both changed it, and you edited its pointer instead of the file." };
const GONE = { reason: "Both changed it, and one of its versions is not at hand." };

/** Reads and merges the real bytes. A result that equals one of the sides is given as that side, which has a blob already. */
export async function mergeContents(
  path: string,
  versions: Versions<Version>,
  blobs: ContentSource,
  options: MergeOptions,
): Promise<MergeResult<Buffer | Writer>> {
  const contents = await readContents(path, versions, blobs, options.budget);
  if ("reason" in contents) return contents;
  const { mergeFile } = blobs.heavyWork ?? (await import("../merge-file.ts"));
  const outcome = await mergeFile(path, contents, options);
  if ("reason" in outcome) return outcome;
  return { merged: WRITERS.find((side) => contents[side].equals(outcome.merged)) ?? outcome.merged };
}

/** The real bytes of each version. A large file is fetched only once its name, size and start show that it can merge. */
export async function readContents(
  path: string,
  versions: Versions<Version>,
  blobs: ContentSource,
  budget?: Budget,
): Promise<Versions<Buffer> | Refusal> {
  const [mine, theirs, base] = await Promise.all([
    blobs.read(versions.mine.oid),
    blobs.read(versions.theirs.oid),
    versions.base && blobs.read(versions.base.oid),
  ]);
  // Mine comes first, since a checkout has it on disk.
  const contents = { mine, theirs, base };
  const large = Object.entries(contents).flatMap(([side, blob]): [Side, Pointer][] => {
    const pointer = blob && parsePointer(blob);
    return pointer ? [[side as Side, pointer]] : [];
  });
  if (large.length === 0) return contents;
  const isOffice = base !== undefined && officeKindOf(path) !== undefined;
  if (!isOffice && BINARY_EXTENSIONS.has(extensionOf(path))) return BINARY;
  if (large.some(([, pointer]) => isDamagedPointer(mine, pointer))) return EDITED_POINTER;
  const maxMib = isOffice ? MAX_OFFICE_MIB : MAX_MERGE_MIB;
  if (large.some(([, { size }]) => size > maxMib * 1024 ** 2))
    return { reason: `Both changed it, and a file over ${maxMib} MiB does not merge.` };
  for (const [side, pointer] of isOffice ? [] : large) {
    const start = await blobs.readLarge?.(pointer, Math.min(pointer.size, START_BYTES));
    if (!start) return GONE;
    if (!startsAsText(start)) return BINARY;
    contents[side] = start;
  }
  for (const [side, pointer] of large.filter(([, { size }]) => isOffice || size > START_BYTES)) {
    budget?.spend(pointer.size / BYTES_PER_STEP);
    const bytes = await blobs.readLarge?.(pointer);
    if (!bytes) return GONE;
    contents[side] = bytes;
  }
  return contents;
}

/** The start of UTF-16 may end between the two halves of a character. */
function startsAsText(start: Buffer): boolean {
  return [start, start.subarray(0, START_BYTES - 2)].some((bytes) => decodeFile(bytes));
}
