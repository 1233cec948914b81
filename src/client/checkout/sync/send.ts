import { randomUUID } from "node:crypto";
import { changeSetTooLarge, MAX_CHANGE_SET_BYTES } from "../../../model/change.ts";
import { CairnError, hasCode } from "../../../model/errors.ts";
import type { FileChange } from "../../../model/schemas/changes.ts";
import { crashPoint } from "../../../system/crash-point.ts";
import { FileEntries } from "../../folder/file-entries.ts";
import { toFileChanges } from "../../folder/local-edit.ts";
import { refuseAccidents } from "../edits/accidents.ts";
import type { Batch } from "../proposals/batches.ts";
import { claimRun } from "../state/runs.ts";
import type { Workspace } from "../state/workspace.ts";
import { shortener } from "./shorten.ts";
import { type Landed, sendSubmission } from "./submission.ts";

interface SendOptions {
  message: string;
  strict?: boolean;
  /** The paths that the writer named. */
  paths?: string[];
  unattended?: boolean;
}

/** A large file changed between being hashed and being uploaded. */
export class ChangedDuringUpload extends CairnError {}

/** Uploads the large files among the edits, and submits them all as one change set. */
export async function send(
  workspace: Workspace,
  { edits, propose, keep, revises }: Batch,
  { message, strict, paths = [], unattended }: SendOptions,
): Promise<Landed> {
  const { root, state, blobs } = workspace;
  const textBytes = edits.reduce(
    (sum, { mine }) => sum + (mine && !mine.large ? Number(mine.stats.size) : 0),
    0,
  );
  if (textBytes > MAX_CHANGE_SET_BYTES) throw changeSetTooLarge();
  if (!keep) await refuseAccidents(workspace, edits, paths);
  // The server may never have held a path's own base, so that is sent too.
  const withOriginal = async (edited: FileChange): Promise<FileChange> => {
    const file = workspace.paths.isUnrelated(edited.path) ? { ...edited, ifUnchanged: true } : edited;
    const base = workspace.paths.bases.get(file.path);
    if (base === undefined) return file;
    return {
      ...file,
      original: base && { mode: base.mode, base64: (await blobs.read(base.oid)).toString("base64") },
    };
  };
  const shortened = shortener(workspace, edits);
  const files = new FileEntries(blobs.spool);
  const uploads = await toFileChanges(root, edits, state.contract, async (file) =>
    files.add(await withOriginal(propose ? file : await shortened(file))),
  );
  await workspace.largeFiles.upload(uploads).catch((cause) => {
    if (!hasCode(cause, "invalid", "ENOENT")) throw cause;
    throw new ChangedDuringUpload("unavailable", "A large file keeps changing while it is uploaded.", {
      hint: "Submit again once it is written.",
      cause,
    });
  });
  crashPoint("submit:uploaded");
  if (propose && !state.proposer) {
    state.proposer = randomUUID();
    await workspace.saveState();
  }
  const changeSet = {
    // A hook's message says less than the one that the proposal was given.
    message: unattended && revises ? revises.message : message,
    strict,
    base: state.head.seq,
    run: await claimRun(workspace),
    ...(propose && { propose, keep, revises: revises?.id, revision: revises?.revision }),
    files: files.all,
  };
  return sendSubmission(workspace, changeSet, edits);
}
