import { hash } from "node:crypto";
import { BINARY_EXTENSIONS } from "../../model/content.ts";
import { extensionOf } from "../../model/paths.ts";
import { isDamagedPointer, type Pointer, parsePointer } from "../../model/pointer.ts";
import type { Version } from "../../model/version.ts";
import type { Budget } from "../budget.ts";
import { MAX_OFFICE_MIB, officeKindOf } from "../drivers/office/extensions.ts";
import { maxMergedMib } from "../large/limits.ts";
import type { Versions } from "../merge-text.ts";
import { type MergeResult, type Refusal, type Side, WRITERS, type Writer } from "../sides.ts";
import { decodeFile } from "../text/encoding.ts";
import type { ContentOptions, ContentSource, MergedContent } from "./blobs.ts";

const START_BYTES = 8000;
/** Text is compared natively, and only its changes are parsed. */
const BYTES_PER_STEP = { office: 4, text: 32 };

const BINARY = { reason: "Both changed this binary file." };
const EDITED_POINTER = { reason: "Both changed it, and you edited its pointer instead of the file." };
const GONE = { reason: "Both changed it, and one of its versions is not at hand." };

/** Reads and merges the real bytes. */
export async function mergeContents(
  path: string,
  versions: Versions<Version>,
  blobs: ContentSource,
  { inParts, ...options }: ContentOptions,
): Promise<MergeResult<MergedContent>> {
  const contents = await readContents(path, versions, blobs, options.budget);
  if ("reason" in contents) return contents;
  const large = await largeAmong(versions, blobs);
  const sideOr = (merged: Buffer) => ({
    merged: WRITERS.find((side) => contents[side].equals(merged)) ?? merged,
  });
  if (large.length === 0 || officeKindOf(path)) {
    const { mergeFile } = blobs.heavyWork ?? (await import("../merge-file.ts"));
    const outcome = await mergeFile(path, contents, options);
    return "reason" in outcome ? outcome : sideOr(outcome.merged);
  }
  const outcome = await (await import("../large/merge-large.ts")).mergeLarge(path, contents, options);
  if ("reason" in outcome) return outcome;
  if (!inParts) return sideOr(Buffer.concat(outcome.merged));
  const { sharingWith, spliced } = await import("../large/splice.ts");
  const [only, second] = outcome.merged;
  const pieces = only && !second ? sharingWith(contents.theirs, only) : outcome.merged;
  const sources = large.map(([side, file]) => ({ file, bytes: contents[side] as Buffer }));
  const file = spliced(pieces, sources);
  const same = large.find(([side, { oid }]) => side !== "base" && oid === file.oid);
  return { merged: (same?.[0] as Writer | undefined) ?? file };
}

/** The versions that are large files, theirs first. */
export async function largeAmong(
  versions: Versions<Version>,
  blobs: ContentSource,
): Promise<[Side, Pointer][]> {
  const large: [Side, Pointer][] = [];
  for (const side of ["theirs", "base", "mine"] as const) {
    const version = versions[side];
    const pointer = version && parsePointer(await blobs.read(version.oid));
    if (pointer) large.push([side, pointer]);
  }
  return large;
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
  const maxMib = isOffice ? MAX_OFFICE_MIB : maxMergedMib(path);
  if (large.some(([, { size }]) => size > maxMib * 1024 ** 2))
    return { reason: `Both changed it, and a file over ${maxMib} MiB does not merge.` };
  for (const [, pointer] of isOffice ? [] : large) {
    const start = await blobs.readLarge?.(pointer, Math.min(pointer.size, START_BYTES));
    if (start && !startsAsText(start)) return BINARY;
  }
  const read: Buffer[] = [];
  for (const [side, pointer] of large.sort(([, a], [, b]) => b.size - a.size)) {
    budget?.spend(pointer.size / BYTES_PER_STEP[isOffice ? "office" : "text"]);
    const bytes = (isOffice ? undefined : startOfAny(read, pointer)) ?? (await blobs.readLarge?.(pointer));
    if (!bytes) return GONE;
    contents[side] = bytes;
    if (!read.some(({ buffer }) => buffer === bytes.buffer)) read.push(bytes);
  }
  return contents;
}

/** A file that has only been appended to holds its earlier versions, which then need no fetching and no memory. */
function startOfAny(texts: Buffer[], { oid, size }: Pointer): Buffer | undefined {
  return texts
    .filter(({ length }) => length > size)
    .map((text) => text.subarray(0, size))
    .find((start) => hash("sha256", start) === oid);
}

/** The start of UTF-16 may end between the two halves of a character. */
function startsAsText(start: Buffer): boolean {
  return [start, start.subarray(0, START_BYTES - 2)].some((bytes) => decodeFile(bytes));
}
