import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Update } from "../../../api/update.ts";
import { MAX_OFFICE_MIB, officeKindOf } from "../../../merge/drivers/office/extensions.ts";
import { CairnError, hasCode } from "../../../model/errors.ts";
import { formatPointer } from "../../../model/pointer.ts";
import { keptMark } from "../../../model/proposals.ts";
import type { FileChange, Receipt } from "../../../model/schemas/changes.ts";
import { sameVersion, type Version } from "../../../model/version.ts";
import { crashPoint } from "../../../system/crash-point.ts";
import { decoded } from "../../folder/file-entries.ts";
import type { LocalEdit } from "../../folder/local-edit.ts";
import { savedWorkAfter } from "../git-interop/own-commits.ts";
import { forgetFiles } from "../proposals/records.ts";
import { ownFolder } from "../state/state.ts";
import {
  type OutgoingChangeSet,
  readSubmission,
  removeSubmission,
  SUBMISSION,
  type Submission,
  writeSubmission,
} from "../state/submission-record.ts";
import type { Workspace } from "../state/workspace.ts";
import { type AppliedUpdate, applyUpdate } from "./apply-update.ts";
import { requestUpdate } from "./receive.ts";
import { expanded } from "./shorten.ts";

/** A submission that the server has taken, with the update that came back. That has a `receipt`, or is `proposed`. */
export type Landed = AppliedUpdate;

export async function sendSubmission(
  workspace: Workspace,
  changeSet: OutgoingChangeSet,
  edits: LocalEdit[],
): Promise<Landed> {
  const sent = edits.map(({ base, mine }) => ({ version: mine?.version, large: mine?.large, base }));
  const submission = { id: randomUUID(), changeSet, sent, savedWork: await savedWorkAfter(workspace, edits) };
  for (const { path, base, mine } of edits)
    if (base && mine?.large && officeKindOf(path) && mine.large.size <= MAX_OFFICE_MIB * 1024 ** 2)
      workspace.blobs.keepLarge(mine.version, join(workspace.root, path));
  // The edited files reach the disk first. If a power cut reverted one after it has landed, that would look like an edit.
  for (const { path } of edits) workspace.unflushed.addWithName(workspace.root, path);
  writeSubmission(workspace, submission);
  return deliver(workspace, submission, edits);
}

/** Finds out what became of a submission that an earlier command left open. If it was refused, its edits are still here. */
export async function resumeSubmission(workspace: Workspace): Promise<Landed | undefined> {
  const submission = readSubmission(workspace);
  if (!submission) return undefined;
  workspace.unflushed.addWithName(ownFolder(workspace.root), SUBMISSION);
  return deliver(workspace, submission).catch((error) => {
    if (isRefusal(error)) return undefined;
    throw error;
  });
}

/** Sends a submission and applies the reply. `edits` is given only on the first try; a later one may find it landed. */
async function deliver(workspace: Workspace, submission: Submission, edits?: LocalEdit[]): Promise<Landed> {
  const { id, changeSet, sent } = submission;
  const forget = () => removeSubmission(workspace);
  let mayHaveLanded = edits === undefined;
  const onUncertain = () => {
    mayHaveLanded = true;
  };
  const flushed = workspace.unflushed.flush().then(() => crashPoint("submit:written-down"));
  // Its failure is thrown below, which may be some time later.
  flushed.catch(() => {});
  const update = await requestUpdate(workspace, {
    body: changeSet,
    id,
    onUncertain,
    sendAfter: flushed,
  }).catch(async (error) => {
    await flushed;
    if (
      isRefusal(error) ||
      (!mayHaveLanded && hasCode(error, "unauthorized", "forbidden", "not-found", "unavailable", "damaged"))
    )
      forget();
    throw error;
  });
  crashPoint("submit:answered");
  for (const [index, file] of changeSet.files.entries()) {
    const { version, large, base } = sent[index] ?? {};
    if (version && !workspace.blobs.remembers(version.oid))
      workspace.blobs.remember(
        version.oid,
        large ? formatPointer(large) : await bytesOf(workspace, decoded(file), base),
      );
  }
  if (update.proposed) await recordProposal(workspace, submission, update.proposed);
  else await recordLanding(workspace, submission, update, edits);
  const applied = await applyUpdate(workspace, update);
  forget();
  return applied;
}

/** The files keep their bases, and so stay edits. A repeat must not bring back a record that has moved on. */
async function recordProposal(
  workspace: Workspace,
  { id: submission, changeSet, sent }: Submission,
  { id, revision }: NonNullable<Update["proposed"]>,
) {
  const { state } = workspace;
  if (state.lastProposed === submission) return;
  const files = changeSet.files.map(({ path }, index) => ({
    path,
    base: sent[index]?.base,
    version: sent[index]?.version,
  }));
  const paths = new Set(files.map(({ path }) => path));
  const { message, keep } = changeSet;
  const revised = state.proposals?.find((proposal) => proposal.id === id);
  // Kept work lands by itself once it can, which work that a person has turned down must not.
  const wasRejected = state.proposals?.some(
    (proposal) => proposal.status === "rejected" && proposal.files.some(({ path }) => paths.has(path)),
  );
  forgetFiles(state, ({ path }, proposal) => proposal === revised || paths.has(path));
  state.proposals = [
    ...(state.proposals ?? []),
    { id, revision, status: "open", message, kept: keptMark(keep && !wasRejected, revised), files },
  ];
  state.lastProposed = submission;
  await workspace.saveState();
}

async function recordLanding(
  workspace: Workspace,
  { changeSet, sent, savedWork }: Submission,
  update: Update,
  edits?: LocalEdit[],
) {
  const receipt = update.receipt as Receipt;
  Object.assign(workspace.state, savedWork);
  const { gitBase } = workspace.state;
  const wasPulled =
    !edits && gitBase && receipt.commit && (await workspace.git.isAncestor(receipt.commit, gitBase));
  // What was sent becomes each file's base, unless the user's own `git pull` has brought a newer one since.
  for (const [index, file] of changeSet.files.entries()) {
    if (wasPulled && workspace.paths.bases.has(file.path)) continue;
    workspace.paths.apply("submitted", file.path, sent[index]?.version);
  }
  const paths = new Set(changeSet.files.map(({ path }) => path));
  forgetFiles(workspace.state, ({ path }, { status }) => status !== "open" && paths.has(path));
  const arrived = new Map(update.files.map(({ path, after }) => [path, after]));
  for (const { path, mine } of edits ?? []) {
    if (mine && sameVersion(mine.version, arrived.get(path))) workspace.markUnchanged(path, mine);
  }
}

/** Whether the server refused the change itself. That proves it has not landed: a repeat would get the first answer. */
function isRefusal(error: unknown): boolean {
  return (
    hasCode(error, "conflict", "stale-base", "contract", "invalid", "diverged") ||
    (error instanceof CairnError && error.violations !== undefined)
  );
}

async function bytesOf(
  workspace: Workspace,
  { text, symlink, base64 = "", keeps }: FileChange,
  base?: Version,
): Promise<Buffer> {
  if (keeps && base) return expanded(workspace, base.oid, keeps, Buffer.from(base64, "base64"), keeps.blob);
  const written = text ?? symlink;
  return written === undefined ? Buffer.from(base64, "base64") : Buffer.from(written);
}
