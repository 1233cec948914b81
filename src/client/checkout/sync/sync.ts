import { setTimeout as sleep } from "node:timers/promises";
import { MAX_CHANGES_PER_PAGE, mergedWith } from "../../../model/change.ts";
import type { MergedWith } from "../../../model/schemas/changes.ts";
import { listConflicts, unresolved } from "../conflicts/list.ts";
import { showConflicts } from "../conflicts/side-files.ts";
import { fetchDerivedFiles } from "../derived/derived-files.ts";
import { fetchTexts } from "../derived/parsed-text.ts";
import { reportOf, type WithProposals } from "../proposals/records.ts";
import type { Repaired } from "../recovery/repair-report.ts";
import { keptComments, type OpenComments } from "../state/comments.ts";
import { knownRun } from "../state/runs.ts";
import type { Workspace } from "../state/workspace.ts";
import { type AppliedUpdate, applyUpdate } from "./apply-update.ts";
import { followRename } from "./follow-rename.ts";
import { requestUpdate } from "./receive.ts";
import type { Landed } from "./submission.ts";

export interface Synced extends OpenComments, Repaired, WithProposals {
  seq: number;
  incoming: string[];
  /** Files that could not follow the head, being in use, in a read-only folder or damaged on the server. The next sync tries again. */
  behind: string[];
  merged: string[];
  mergedWith: MergedWith[];
  /** How many documents have no text yet. */
  pending: number;
}

const TEXT_POLL_MS = 250;

/** Asks the server for an update, and applies it. */
export async function updateToHead(workspace: Workspace): Promise<AppliedUpdate> {
  return applyUpdate(workspace, await requestUpdate(workspace));
}

/** Everything that does not conflict is brought up to date before conflicts are thrown. */
export async function sync(workspace: Workspace, { waitText = false }, resumed?: Landed): Promise<Synced> {
  const applied = await updateToHead(workspace);
  const rounds = resumed ? [resumed, applied] : [applied];
  const { update } = applied;
  await followRename(workspace, update);
  await showConflicts(workspace);
  let pending = await fetchTexts(workspace, update.parserVersion);
  while (waitText && pending > 0) {
    await sleep(TEXT_POLL_MS);
    pending = await fetchTexts(workspace, update.parserVersion);
  }
  await fetchDerivedFiles(workspace, update);
  await finishDownloads(workspace);
  workspace.repairs.save();
  const conflicts = listConflicts(workspace);
  if (conflicts.length > 0)
    throw unresolved(conflicts, { incoming: incomingIn(rounds), ...proposalsAfter(workspace, rounds) });
  const summary = await summarize(workspace, rounds);
  return {
    seq: update.head.seq,
    ...summary,
    pending,
    ...keptComments(workspace.root),
    ...workspace.repairs.take(),
  };
}

/** Replaces the pointers that a kill, a repair or the writer has left in downloaded folders. */
export async function finishDownloads(workspace: Workspace): Promise<void> {
  if (workspace.downloadedFolders.isEmpty) return;
  await (await import("../apply/download.ts")).downloadMissing(workspace);
}

export function incomingIn(rounds: AppliedUpdate[]): string[] {
  return [...new Set(rounds.flatMap(({ incoming }) => incoming))].sort();
}

export function proposalsAfter({ state }: Workspace, rounds: AppliedUpdate[]): WithProposals {
  return reportOf(
    state,
    rounds.flatMap(({ accepted = [] }) => accepted),
  );
}

/** What the updates of one command add up to. A receipt names whom the server merged with; for merges made here, we ask. */
export async function summarize(workspace: Workspace, rounds: AppliedUpdate[]) {
  const { project, state, paths } = workspace;
  const here = rounds.flatMap(({ merged }) => merged);
  const since = Math.max(rounds[0]?.fromSeq ?? 0, state.head.seq - MAX_CHANGES_PER_PAGE);
  const page = here.length > 0 ? await project.changes({ since }).catch(() => undefined) : undefined;
  const ownRun = page && knownRun(workspace);
  const others = page?.changes.filter(({ seq, run }) => seq <= state.head.seq && run !== ownRun) ?? [];
  const onServer = rounds.flatMap(({ update }) => update.receipt?.mergedWith ?? []);
  const actors = new Map<string, string[]>();
  for (const merge of [...mergedWith(here, others), ...onServer])
    actors.set(merge.path, [...new Set([...(actors.get(merge.path) ?? []), ...merge.actors])]);
  const merged = [...actors.keys()].sort();
  const named = merged.map((path) => ({ path, actors: actors.get(path) ?? [] }));
  return {
    incoming: incomingIn(rounds),
    behind: [...paths.behind(), ...workspace.leftAsPointers].sort(),
    merged,
    mergedWith: named,
    ...proposalsAfter(workspace, rounds),
  };
}
