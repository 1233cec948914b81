// A proposal's files, with their bases, are stored as one large file: a line of JSON, then the blobs that it lists.
// So a proposal needs nothing of any repository, and outlives compaction.
import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { eachInTurns, mapInTurns, slicesOf } from "../../collections/turns.ts";
import { CairnError, unavailable } from "../../model/errors.ts";
import { type Pointer, parsePointer } from "../../model/pointer.ts";
import { MAX_PROPOSAL_BYTES, MAX_PROPOSAL_FILES } from "../../model/proposals.ts";
import { type Difference, EXECUTABLE, SYMLINK } from "../../model/version.ts";
import type { ReceivedFile } from "../accept/received.ts";
import { hashInTurns } from "../content/intake.ts";
import type { Project } from "../project.ts";
import type { StoredProposal } from "./store.ts";

export interface ProposedFile extends Difference {
  /** In place of both versions: the blob of the text to add to whatever the file holds by then. */
  append?: string;
  /** It is never merged, since its writer asked for `create` or `ifUnchanged`. */
  isExact?: true;
}

export interface Content {
  files: ProposedFile[];
  blobs: Map<string, Buffer>;
}

const AT_ONCE = 16;
const POLL_MS = 20;

/** Reads the blobs that `files` need, within a proposal's limits. */
export async function gatherContent(files: ProposedFile[], read: (oid: string) => Promise<Buffer>) {
  if (files.length > MAX_PROPOSAL_FILES) throw tooLarge(`${MAX_PROPOSAL_FILES} files`);
  const content: Content = { files, blobs: new Map() };
  const oids = files.flatMap(({ before, after, append }) => [before?.oid, after?.oid, append]);
  let bytes = 0;
  const add = async (oid: string) => {
    const blob = await read(oid);
    bytes += blob.length;
    if (bytes > MAX_PROPOSAL_BYTES)
      throw tooLarge(`${MAX_PROPOSAL_BYTES / 1024 ** 2} MiB of text, old and new`);
    content.blobs.set(oid, blob);
  };
  await mapInTurns([...new Set(oids.filter((oid) => oid !== undefined))], add, AT_ONCE);
  return content;
}

/** Stores the content, and holds it and its large files for long enough to save the proposal. */
export async function storeContent(
  project: Project,
  id: string,
  { files, blobs }: Content,
): Promise<Pointer> {
  const { largeFiles, proposals } = project.cell;
  const sizes = [...blobs].map(([oid, { length }]) => [oid, length]);
  const bytes = Buffer.concat([Buffer.from(`${JSON.stringify({ files, sizes })}\n`), ...blobs.values()]);
  const stored = { oid: await hashInTurns(createHash("sha256"), slicesOf(bytes)), size: bytes.length };
  const named = files
    .flatMap(({ before, after }) => [before, after])
    .flatMap((version) => (version && parsePointer(blobs.get(version.oid) as Buffer)) ?? []);
  await proposals.holds.add(project.id, id, stored, [stored, ...named]);
  await waitForRemovals(project, [stored, ...named]);
  await largeFiles.put(project.id, stored, slicesOf(bytes), { isTrusted: true });
  const inHistory = await project.cell.ledger.largeFiles(
    project.id,
    named.map(({ oid }) => oid),
  );
  const isThere = async (file: Pointer) => inHistory.has(file.oid) || largeFiles.has(project.id, file);
  if ((await mapInTurns(named, isThere, AT_ONCE)).includes(false))
    throw unavailable("A large file was collected while it was being proposed.");
  return stored;
}

/** The files of the proposal's `paths`. Rejects with `not-found` once they have been collected. */
export async function readContent(
  project: Project,
  { id, content, paths }: StoredProposal,
): Promise<Content> {
  if (!content)
    throw new CairnError("not-found", `The files of proposal ${id} are gone.`, {
      hint: "Propose them again.",
    });
  const bytes = await buffer(
    await project.cell.largeFiles.read(project.id, { ...content, path: `proposal ${id}` }),
  );
  let at = bytes.indexOf("\n") + 1;
  const header: { files: ProposedFile[]; sizes: [string, number][] } = JSON.parse(
    bytes.toString("utf8", 0, at),
  );
  const blobs = new Map<string, Buffer>();
  await eachInTurns(header.sizes, ([oid, size]) => {
    blobs.set(oid, bytes.subarray(at, at + size));
    at += size;
  });
  const waiting = new Set(paths);
  return { files: header.files.filter(({ path }) => waiting.has(path)), blobs };
}

/** The entries of a change set that makes these edits. With `base`, they follow files that have been moved since. */
export function toFileChanges({ files, blobs }: Content, base?: number): ReceivedFile[] {
  return files.map(({ path, before, after, append }): ReceivedFile => {
    if (append) return { path, append: "", bytes: blobs.get(append) };
    const original = before ? { mode: before.mode, base64: "" } : null;
    const edit = { path, base, original, originalBytes: before && blobs.get(before.oid) };
    if (!after) return { ...edit, delete: true };
    const blob = blobs.get(after.oid) as Buffer;
    if (after.mode === SYMLINK) return { ...edit, symlink: blob.toString() };
    const lfs = parsePointer(blob);
    return { ...edit, executable: after.mode === EXECUTABLE, ...(lfs ? { lfs } : { bytes: blob }) };
  });
}

/** The collector announces what it will remove, and then looks for holds. One that announced first may have missed ours. */
async function waitForRemovals(project: Project, files: Pointer[]): Promise<void> {
  const ours = new Set(files.map(({ oid }) => oid));
  for (;;) {
    const { removals = [] } = (await project.head()).maintenance ?? {};
    if (!removals.some(({ oids, untilMs }) => untilMs > Date.now() && oids.some((oid) => ours.has(oid))))
      return;
    await sleep(POLL_MS);
  }
}

function tooLarge(limit: string): CairnError {
  return new CairnError("invalid", `A proposal may hold ${limit}.`, {
    hint: "Propose it in parts: `cairn submit --propose -m MESSAGE PATH…`.",
  });
}
