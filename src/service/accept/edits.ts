import { eachInTurns, mapInTurns } from "../../collections/turns.ts";
import type { Edit } from "../../merge/files/rebase.ts";
import { wholeFileClash } from "../../merge/files/whole-file.ts";
import { conflictError, MAX_CONFLICTS_LISTED } from "../../model/change.ts";
import { fileAgainstFolder } from "../../model/clashes.ts";
import { CairnError, type Conflict } from "../../model/errors.ts";
import type { FileChange } from "../../model/schemas/changes.ts";
import { EXECUTABLE, FILE, SYMLINK, sameVersion, type Version } from "../../model/version.ts";
import type { ContentIntake } from "../content/intake.ts";
import type { Bases } from "./bases.ts";
import type { Draft } from "./draft.ts";
import { contentOf } from "./received.ts";
import type { Replacements } from "./replacements.ts";
import type { StagedBlobs } from "./staged-blobs.ts";
import type { Submission } from "./submission.ts";

export interface EditContext {
  submission: Submission;
  draft: Draft;
  bases: Bases;
  blobs: StagedBlobs;
  content: ContentIntake;
  replacements: Replacements;
}

/** An edit, and the seq that its writer read, where there is one. */
export interface BasedEdit extends Edit {
  seq?: number;
}

/** Thrown for an old base that may not be merged. The error for the writer names the head, which is known only later. */
export class StaleBase extends Error {}

const AT_ONCE = 64;

export const READ_AGAIN =
  "Read the files again, redo the edit, and send it with their `Cairn-Seq` as `base`.";

export const NAME_A_BASE =
  "Send the `Cairn-Seq` that the file was read at as `base`, or `overwrite: true` to replace whatever is there.";

/** Restates each kind of file change in one form: the version that the writer saw, and the one that it wants. */
export async function toEdits(context: EditContext): Promise<BasedEdit[]> {
  const { files } = context.submission.changeSet;
  await context.draft.load(files.flatMap(({ path, from }) => (from === undefined ? [path] : [path, from])));
  const movesBySource = new Map(files.map((file) => [file.from, file]));
  const made = await mapInTurns(
    files,
    (file) => editsFor(file, movesBySource.get(file.path), context),
    AT_ONCE,
  );
  const edits = made.flat();
  await refuseTaken(edits, context);
  // A path that is moved away and written again in the same change ends as written.
  const byPath = new Map<string, BasedEdit>();
  await eachInTurns(edits, (edit) => (edit.mine || !byPath.has(edit.path)) && byPath.set(edit.path, edit));
  return [...byPath.values()];
}

/** Refuses a `create` whose path exists. The conflict quotes that file, so that its writer sees who came first. */
async function refuseTaken(edits: Edit[], { submission, draft, blobs }: EditContext): Promise<void> {
  const claimed = new Set(submission.changeSet.files.flatMap(({ path, create }) => (create ? [path] : [])));
  const conflicts: Conflict[] = [];
  for (const { path, mine } of edits) {
    if (!claimed.has(path) || !mine) continue;
    const theirs = draft.file(path);
    if (!theirs && !draft.isFolder(path)) continue;
    const clash = theirs
      ? await wholeFileClash({ theirs, mine }, conflicts.length < MAX_CONFLICTS_LISTED ? blobs : undefined)
      : fileAgainstFolder(path, "mine");
    conflicts.push({ path, reason: "It already exists.", clashes: [clash] });
  }
  if (conflicts.length > 0) throw conflictError(conflicts, "Choose another path, or read what is there.");
}

/** `movedBy` is the entry of the same change that moves the file at this path away, if there is one. */
async function editsFor(
  file: FileChange,
  movedBy: FileChange | undefined,
  context: EditContext,
): Promise<BasedEdit[]> {
  const { submission, draft, bases } = context;
  const { path, from, append, replace } = file;
  const seq = file.base ?? movedBy?.base ?? submission.changeSet.base;
  const base = file.create ? undefined : await startingPoint(file, seq, movedBy !== undefined, context);

  if (append !== undefined)
    return [{ path, base, mine: await appended(file, movedBy ? undefined : base, context), seq }];
  if (replace) {
    if (!base) throw noSuchFile(path, draft);
    refuseLink(path, base);
    const mine = await context.replacements.make(path, base, replace, modeFor(file, base.mode));
    return [{ path, base, mine, seq }];
  }
  if (from !== undefined) {
    const moved = seq === undefined ? draft.file(from) : await bases.file(from, seq);
    if (!moved) throw noSuchFile(from, draft);
    return [
      { path: from, base: moved, seq },
      { path, base, mine: { oid: moved.oid, mode: modeFor(file, moved.mode) }, seq },
    ];
  }
  if (file.delete) {
    if (!base && draft.isFolder(path)) throw noSuchFile(path, draft);
    if (!base && draft.file(path)) {
      const clashes = [await wholeFileClash({ theirs: draft.file(path) }, context.blobs)];
      throw conflictError(
        [{ path, reason: "The file is there, but not in the base that the change names.", clashes }],
        seq === undefined ? NAME_A_BASE : READ_AGAIN,
      );
    }
    return [{ path, base, seq }];
  }
  const mode =
    file.symlink === undefined ? modeFor(file, base?.mode === EXECUTABLE ? EXECUTABLE : FILE) : SYMLINK;
  return [{ path, base, mine: { oid: submission.blobIds.get(path) as string, mode }, seq }];
}

/** The version that an edit is made from: the one that was read, unless the edit needs no read. */
async function startingPoint(
  file: FileChange,
  seq: number | undefined,
  isMovedAway: boolean,
  context: EditContext,
): Promise<Version | undefined> {
  const head = context.draft.file(file.path);
  const mayLackBase = isMovedAway || (file.replace && !file.original);
  const takesHead =
    file.overwrite || (mayLackBase ? seq === undefined : file.append !== undefined && !file.ifUnchanged);
  const base = takesHead ? head : await versionRead(file, seq, context);
  if (file.ifUnchanged && !sameVersion(base, head)) throw new StaleBase();
  return base;
}

async function versionRead(
  { path, original }: FileChange,
  seq: number | undefined,
  { bases, submission }: EditContext,
): Promise<Version | undefined> {
  if (original) return { mode: original.mode, oid: submission.originalIds.get(path) as string };
  return original === null || seq === undefined ? undefined : bases.file(path, seq);
}

async function appended(
  file: FileChange,
  kept: Version | undefined,
  { blobs, content }: EditContext,
): Promise<Version> {
  const { path } = file;
  refuseLink(path, kept);
  const before = kept ? await blobs.read(kept.oid) : Buffer.alloc(0);
  const blob = await content.append(path, before, contentOf(file) as Buffer);
  return { oid: blobs.write(blob), mode: modeFor(file, kept?.mode ?? FILE) };
}

function refuseLink(path: string, version: Version | undefined): void {
  if (version?.mode !== SYMLINK) return;
  throw new CairnError("invalid", `${JSON.stringify(path)} is a link.`, {
    hint: "Change the file that it leads to.",
  });
}

function modeFor({ executable }: FileChange, current: string): string {
  if (executable === undefined || current === SYMLINK) return current;
  return executable ? EXECUTABLE : FILE;
}

function noSuchFile(path: string, draft: Draft): CairnError {
  return draft.isFolder(path)
    ? new CairnError("invalid", `${JSON.stringify(path)} is a folder.`, { hint: "Name each file in it." })
    : new CairnError("not-found", `There is no file ${JSON.stringify(path)}.`, {
        hint: "Check the path and the base.",
      });
}
