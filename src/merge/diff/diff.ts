import { isBinary } from "../../model/content.ts";
import { withinAny } from "../../model/paths.ts";
import { type Pointer, parsePointer } from "../../model/pointer.ts";
import type { Diff, FileDiff } from "../../model/schemas/diff.ts";
import { SYMLINK, type Version } from "../../model/version.ts";
import { officeKindOf } from "../drivers/office/extensions.ts";
import { decoded } from "./decode.ts";
import { hunksOf } from "./hunks.ts";
import { firstEdits, type ListedEdits, listOfficeEdits } from "./office-edits.ts";
import { patchOf } from "./patch.ts";
import type { FileDifference } from "./renames.ts";

export interface DiffBounds {
  /** Only this file or folder. */
  path?: string;
  /** The `next` of the page before. */
  after?: string;
  /** The most files on a page. */
  limit?: number;
  /** The most text in a page's hunks, and again in its edits. */
  maxBytes?: number;
  /** False spares the work of finding `edits`. */
  edits?: boolean;
}

/** What stands for one version of a file in a comparison. */
export interface Comparable extends Pick<FileDiff, "compared" | "note" | "pending"> {
  text?: Buffer;
}

export interface DiffSource {
  read(oid: string): Promise<Buffer>;
  large(path: string, pointer: Pointer): Promise<Comparable>;
  /** A large file's real bytes. Undefined when they cannot be had. */
  readLarge?(pointer: Pointer): Promise<Buffer | undefined>;
}

type Texts = [before: Buffer, after: Buffer];

export const DEFAULT_FILES = 100;
export const DEFAULT_BYTES = 100_000;
/** Longer versions are compared only around their changes. */
const MAX_WHOLE_BYTES = 2 * 1024 ** 2;
const EMPTY = Buffer.alloc(0);
/** A page ends once it has read this much, however little of it differs. */
const MAX_COMPARED_BYTES = 64 * 1024 ** 2;
/** Finding edits costs several times as much, so past this a page has only hunks. */
const MAX_PARSED_BYTES = 12 * 1024 ** 2;
const WEAKEST_FIRST = ["nothing", "pending", "parsed-text", "content"] as const;

/** Only the server parses documents, and only those that a change names. A merge for a dry run is none. */
export const NOT_SUBMITTED: Comparable = {
  compared: "nothing",
  note: "A large file's text is compared once it is submitted.",
};

/** One page of a diff. A server passes `work` that runs elsewhere. */
export async function diffPage(
  renamed: FileDifference[],
  source: DiffSource,
  { path = "", after = "", limit = DEFAULT_FILES, maxBytes = DEFAULT_BYTES, edits = true }: DiffBounds,
  work = { compareFiles, listOfficeEdits },
): Promise<Omit<Diff, "from" | "to">> {
  const inScope = withinAny([path]);
  const all = renamed.filter(({ path, from = path }) => inScope(path) || inScope(from));
  const rest = all.filter(({ path }) => path > after);
  const files = await work.compareFiles(rest.slice(0, limit), source, { maxBytes, edits });
  if (edits)
    await addOfficeEdits(files, rest, maxBytes, (file, room) => work.listOfficeEdits(file, source, room));
  const next = files.length < rest.length ? files.at(-1)?.path : undefined;
  return { total: all.length, files, patch: files.map(patchOf).join(""), next };
}

/** As many as fit on a page. A file is cut short only when it fills the page by itself. */
export async function compareFiles(
  renamed: FileDifference[],
  source: DiffSource,
  { maxBytes = DEFAULT_BYTES, edits = true }: DiffBounds,
): Promise<FileDiff[]> {
  const files: FileDiff[] = [];
  let [room, roomForEdits, bytesCompared] = [maxBytes, maxBytes, 0];
  for (const alteration of renamed) {
    const { file, shown, texts } = await compare(alteration, source, room);
    if (file.truncated && files.length > 0) break;
    const bytesBefore = bytesCompared;
    bytesCompared += texts[0].length + texts[1].length;
    const found = edits ? await editsIn(file, texts, MAX_PARSED_BYTES - bytesBefore) : undefined;
    const { bytes, ...listed } = firstEdits(found, roomForEdits);
    files.push({ ...file, ...listed });
    room -= shown;
    roomForEdits -= bytes;
    if (file.truncated || bytesCompared > MAX_COMPARED_BYTES) break;
  }
  return files;
}

async function compare({ path, from, before, after }: FileDifference, source: DiffSource, maxBytes: number) {
  const sameBytes = before?.oid === after?.oid;
  const open = async (name: string, version?: Version) => {
    if (!version) return undefined;
    const blob = await source.read(version.oid);
    const pointer = version.mode === SYMLINK ? undefined : parsePointer(blob);
    const comparable: Comparable = sameBytes
      ? { compared: "content" }
      : pointer
        ? await source.large(name, pointer)
        : officeKindOf(name) && isBinary(blob)
          ? NOT_SUBMITTED
          : { compared: "content", text: blob };
    return { ...comparable, facts: { size: pointer?.size ?? blob.length, mode: version.mode } };
  };
  const [old, fresh] = await Promise.all([open(from ?? path, before), open(path, after)]);
  const { compared, note } = WEAKEST_FIRST.flatMap((kind) =>
    [fresh, old].filter((side) => side?.compared === kind),
  )[0] as Comparable;
  const hasText = compared === "content" || compared === "parsed-text";
  const texts: Texts = hasText ? [old?.text ?? EMPTY, fresh?.text ?? EMPTY] : [EMPTY, EMPTY];
  const { hunks, bytes, truncated } = areLong(texts)
    ? (await import("./long-texts.ts")).hunksOfLong(...texts, maxBytes)
    : hunksOf(decoded(texts[0]), decoded(texts[1]), maxBytes);
  const readsTheSame = hasText && !sameBytes && old && fresh && hunks.length === 0 && !truncated;
  const file: FileDiff = {
    path,
    from,
    status: from !== undefined ? "renamed" : !before ? "added" : after ? "modified" : "deleted",
    before: old?.facts,
    after: fresh?.facts,
    compared,
    note: readsTheSame ? "The bytes differ, but the text is the same." : note,
    pending: fresh?.pending ?? old?.pending,
    hunks,
    truncated,
  };
  return { file, shown: bytes, texts };
}

const areLong = (texts: Texts) => texts.some(({ length }) => length > MAX_WHOLE_BYTES);

/** `maxBytes` is how much text may still be parsed. */
async function editsIn(file: FileDiff, [before, after]: Texts, maxBytes: number) {
  const differs = file.hunks.length > 0 || file.truncated;
  if (!areFiles(file) || file.compared !== "content" || !differs || maxBytes <= 0) return undefined;
  const ofLong =
    areLong([before, after]) &&
    (await (await import("./long-texts.ts")).editsOfLong(file.path, before, after, maxBytes));
  if (ofLong || before.length + after.length > maxBytes) return ofLong || undefined;
  return (await import("./edits.ts")).editsOf(file.path, decoded(before), decoded(after));
}

/** These come from the files themselves, so they do not wait for parsed text. */
async function addOfficeEdits(
  files: FileDiff[],
  page: FileDifference[],
  maxBytes: number,
  list: (file: FileDifference, maxBytes: number) => Promise<ListedEdits>,
): Promise<void> {
  let room =
    maxBytes -
    Buffer.byteLength(files.flatMap(({ edits = [] }) => edits.map((edit) => JSON.stringify(edit))).join(""));
  let bytesRead = 0;
  for (const [index, file] of files.entries()) {
    if (!officeKindOf(file.path) || !areFiles(file) || file.compared === "content") continue;
    if (bytesRead > MAX_PARSED_BYTES) return;
    const { bytes, ...listed } = await list(page[index] as FileDifference, room);
    Object.assign(file, listed);
    room -= bytes;
    bytesRead += (file.before?.size ?? 0) + (file.after?.size ?? 0);
  }
}

function areFiles({ before, after }: FileDiff): boolean {
  return [before, after].every((side) => side && side.mode !== SYMLINK);
}
