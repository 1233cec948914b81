// Keeps the record of a checkout's proposals true while an update is applied.
import type { Update } from "../../../api/update.ts";
import { withRenames } from "../../../merge/diff/renames.ts";
import { fallBackTo } from "../../../model/errors.ts";
import type { ProposalNews } from "../../../model/proposal-news.ts";
import type { Acceptance, Proposal } from "../../../model/schemas/proposals.ts";
import { sameVersion, type Version } from "../../../model/version.ts";
import type { LocalFile } from "../../folder/local-file.ts";
import type { Workspace } from "../state/workspace.ts";
import { forgetFiles, type OwnFile, type OwnProposal } from "./records.ts";
import { followMoves, isVersion, proposedVersion } from "./versions.ts";

/**
 * Runs before an update is planned. What has been accepted becomes its file's base, just as if it had been submitted,
 * so the sync merges only later edits into it. Returns the acceptances.
 */
export async function beforeUpdate(workspace: Workspace, update: Update): Promise<ProposalNews[]> {
  const { state } = workspace;
  const before = JSON.stringify(state.proposals);
  followMoves(workspace);
  const accepted: ProposalNews[] = [];
  for (const own of state.proposals ?? []) {
    if (own.status !== "open" || update.proposals?.[own.id] === own.revision) continue;
    // A server that was restored from a backup may not know it.
    const now = await workspace.project.proposal(own.id).catch(fallBackTo(undefined, "not-found"));
    if (now) accepted.push(...(await catchUp(workspace, own, now, update.head.seq)));
    else own.status = "withdrawn";
  }
  forgetFiles(state, () => false);
  await noteMoves(workspace, update);
  if (JSON.stringify(state.proposals) !== before) await workspace.saveState();
  return accepted;
}

/**
 * Runs once an update is applied. Where others' edits were merged into a file that was still as proposed, the result
 * stands for the proposal from now on. This only saves `proposedVersion` a merge.
 */
export async function afterUpdate(
  workspace: Workspace,
  found: ReadonlyMap<string, LocalFile>,
  written: ReadonlyMap<string, Version | undefined>,
): Promise<void> {
  const files = (workspace.state.proposals ?? []).flatMap(({ files }) => files);
  const were = files.map(({ path }) => found.get(path));
  followMoves(workspace);
  let hasChanged = false;
  for (const [index, file] of files.entries()) {
    const base = workspace.baseOf(file.path);
    if (!file.version) Object.assign(file, { base });
    if (!written.has(file.path) || !(await isVersion(workspace, were[index], file.version))) continue;
    Object.assign(file, { base, version: written.get(file.path) });
    hasChanged = true;
  }
  if (hasChanged) await workspace.saveState();
}

/** An acceptance past `headSeq` is left for the update that brings its change. */
async function catchUp(
  workspace: Workspace,
  own: OwnProposal,
  now: Proposal,
  headSeq: number,
): Promise<ProposalNews[]> {
  const news: ProposalNews[] = [];
  const { id, message, status, revision, reason, closedBy } = now;
  for (const acceptance of now.accepted.filter((step) => step.revision >= own.revision)) {
    if (acceptance.seq > headSeq) return news;
    const paths = new Set(acceptance.paths);
    const isLast = status === "accepted" && acceptance === now.accepted.at(-1);
    const isLanded = ({ path, formerPaths = [] }: OwnFile) =>
      isLast || [path, ...formerPaths].some((name) => paths.has(name));
    for (const file of own.files.filter(isLanded)) await markLanded(workspace, file, acceptance);
    own.files = own.files.filter((file) => !isLanded(file));
    own.revision = acceptance.revision + 1;
    news.push({
      id,
      status: "accepted",
      message,
      paths: acceptance.paths,
      seq: acceptance.seq,
      closedBy: acceptance.by,
    });
  }
  Object.assign(own, { status, revision, reason, closedBy });
  return news;
}

async function markLanded(workspace: Workspace, file: OwnFile, { seq, commit }: Acceptance): Promise<void> {
  const { git, paths, state } = workspace;
  const { path } = file;
  // The base may hold the change already, as after the user's own `git pull`.
  const isInBase = paths.bases.has(path)
    ? state.gitBase && commit && (await git.isAncestor(commit, state.gitBase))
    : seq <= state.head.seq;
  const local = await workspace.read(path);
  // If the edit has been taken back here, the accepted version simply arrives.
  const isReverted = typeof local !== "string" && sameVersion(local?.version, workspace.baseOf(path));
  const proposed = isInBase || isReverted ? undefined : await proposedVersion(workspace, file);
  if (proposed) workspace.setBase(path, proposed.version, "submitted");
}

async function noteMoves({ state, blobs }: Workspace, update: Update): Promise<void> {
  const removed = new Set(update.files.flatMap(({ path, after }) => (after ? [] : [path])));
  const leaving = (state.proposals ?? [])
    .flatMap(({ files }) => files)
    .filter(({ path, version }) => version && removed.has(path));
  if (leaving.length === 0) return;
  const moves = new Map((await withRenames(update.files, blobs)).map(({ from, path }) => [from, path]));
  for (const file of leaving) file.movedTo = moves.get(file.path);
}
