import { setTimeout as sleep } from "node:timers/promises";
import { MAX_CHANGES_PER_PAGE, mergedWith } from "../../../model/change.ts";
import type { MergedWith } from "../../../model/schemas/changes.ts";
import { listConflicts, unresolved } from "../conflicts/list.ts";
import { showConflicts } from "../conflicts/side-files.ts";
import { fetchDerivedFiles } from "../derived/derived-files.ts";
import { fetchTexts } from "../derived/parsed-text.ts";
import { DerivedRepairs } from "../derived/text-repairs.ts";
import { noteRepaired, type Repaired, takeRepaired } from "../recovery/repair-report.ts";
import { knownRun } from "../state/runs.ts";
import type { Workspace } from "../state/workspace.ts";
import { type AppliedUpdate, applyUpdate } from "./apply-update.ts";
import { requestUpdate } from "./receive.ts";
import type { Landed } from "./submission.ts";

export interface Synced extends Repaired {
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

export async function pull(workspace: Workspace): Promise<AppliedUpdate> {
  return applyUpdate(workspace, await requestUpdate(workspace));
}

/** Everything that does not conflict is brought up to date before conflicts are thrown. */
export async function sync(workspace: Workspace, { waitText = false }, settled?: Landed): Promise<Synced> {
  const summary = new SyncSummary(workspace);
  if (settled) summary.add(settled);
  const { update } = summary.add(await pull(workspace));
  await showConflicts(workspace);
  const repairs = new DerivedRepairs(workspace.root);
  let pending = await fetchTexts(workspace, update.parserVersion, { repairs });
  while (waitText && pending > 0) {
    await sleep(TEXT_POLL_MS);
    pending = await fetchTexts(workspace, update.parserVersion, { repairs });
  }
  await fetchDerivedFiles(workspace, update, { repairs });
  noteRepaired(workspace, repairs);
  const conflicts = listConflicts(workspace);
  if (conflicts.length > 0) throw unresolved(conflicts, { incoming: summary.incoming() });
  return {
    seq: update.head.seq,
    incoming: summary.incoming(),
    behind: workspace.paths.behind(),
    ...(await summary.merges()),
    pending,
    ...takeRepaired(workspace),
  };
}

/** What the rounds of one command add up to. */
export class SyncSummary {
  private readonly workspace: Workspace;
  private readonly since: number;
  private readonly rounds: AppliedUpdate[] = [];

  constructor(workspace: Workspace) {
    this.workspace = workspace;
    this.since = workspace.state.head.seq;
  }

  add(round: AppliedUpdate): AppliedUpdate {
    this.rounds.push(round);
    return round;
  }

  incoming(): string[] {
    return [...new Set(this.rounds.flatMap(({ incoming }) => incoming))].sort();
  }

  /** The server names whom it merged with. For a merge made here, the outbox does. */
  async merges(): Promise<{ merged: string[]; mergedWith: MergedWith[] }> {
    const { project, state } = this.workspace;
    const here = this.rounds.flatMap(({ merged }) => merged);
    const since = Math.max(this.since, state.head.seq - MAX_CHANGES_PER_PAGE);
    const page = here.length > 0 ? await project.changes({ since }).catch(() => undefined) : undefined;
    const ownRun = page && knownRun(this.workspace);
    const others = page?.changes.filter(({ seq, run }) => seq <= state.head.seq && run !== ownRun) ?? [];
    const actors = new Map<string, string[]>();
    for (const entry of [
      ...mergedWith(here, others),
      ...this.rounds.flatMap(({ update }) => update.receipt?.mergedWith ?? []),
    ]) {
      actors.set(entry.path, [...new Set([...(actors.get(entry.path) ?? []), ...entry.actors])]);
    }
    const merged = [...actors.keys()].sort();
    return { merged, mergedWith: merged.map((path) => ({ path, actors: actors.get(path) ?? [] })) };
  }
}
