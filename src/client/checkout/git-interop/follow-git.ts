import { CairnError } from "../../../model/errors.ts";
import { EMPTY_TREE, sameVersion, type Version } from "../../../model/version.ts";
import type { Workspace } from "../state/workspace.ts";
import { followRestores } from "./follow-restores.ts";
import { addedLines } from "./line-counts.ts";

/** What the agent's own `git pull`, `checkout` or `reset` did to the files is no edit, so their bases follow. */
export async function followGit(workspace: Workspace): Promise<void> {
  if (await workspace.git.isMerging()) {
    throw new CairnError("conflict", "A merge by Git is half done in this checkout.", {
      hint: "Run `git status`, and finish or abort it as that says.",
      conflicts: [],
    });
  }
  await followCommit(workspace);
  await followRestores(workspace);
}

async function followCommit(workspace: Workspace): Promise<void> {
  const { state } = workspace;
  const known = state.gitBase ?? state.head.commit;
  const commit = await lastSavedCommit(workspace, known);
  if (commit === null || (commit === known && !state.gitBase)) return;
  if (commit !== known) await follow(workspace, known, commit);
  // A file that stayed behind at an earlier look may have been put back to Git's version since.
  if (state.gitBase)
    await follow(workspace, state.head.commit, commit, (path) => !workspace.paths.bases.has(path));
  await followSavedLogs(workspace, commit);
  state.gitBase = commit;
  await workspace.saveState();
}

/** The newest commit under the agent's Git that holds no unsaved work: the server's, or one that was submitted. */
async function lastSavedCommit({ git, state }: Workspace, known: string | null): Promise<string | null> {
  const commit = await git.serverCommit(known);
  const { savedCommits } = state;
  if (commit === null || !savedCommits || git.isAt(commit)) return commit;
  // A commit that was submitted saves all those under it.
  const unsaved = new Set(await git.commitsApartFrom(commit, savedCommits));
  return (await git.commitsSince(commit)).find((own) => !unsaved.has(own)) ?? commit;
}

/** The agent's commits on top of `base` hold unsaved work, but some of their lines may have been submitted. */
async function followSavedLogs(workspace: Workspace, base: string): Promise<void> {
  const saved = workspace.state.committedLogs?.filter(({ isSaved }) => isSaved) ?? [];
  if (saved.length === 0) return;
  for (const own of (await workspace.git.commitsSince(base)).reverse()) {
    for (const { path, version } of saved.filter(({ commit }) => commit === own))
      if (!(await hasStayed(workspace, path, version, false))) workspace.setBase(path, version);
  }
}

async function follow(
  workspace: Workspace,
  from: string | null,
  to: string,
  only = (_path: string) => true,
): Promise<void> {
  const { git } = workspace;
  const isForward = from === null || (await git.isAncestor(from, to));
  const mayHaveStayed = !isForward || git.hasBeenReset();
  for (const [path, version] of await git.changedBetween(from ?? EMPTY_TREE, to)) {
    if (!only(path) || (mayHaveStayed && (await hasStayed(workspace, path, version, isForward)))) continue;
    workspace.setBase(path, version);
  }
}

/** A soft reset or an amend moves Git but not the files. A file stayed if it is more like its base than like `other`. */
async function hasStayed(
  workspace: Workspace,
  path: string,
  other: Version | undefined,
  isForward: boolean,
): Promise<boolean> {
  const base = workspace.baseOf(path);
  const mine = await workspace.read(path);
  if (typeof mine === "string" || sameVersion(mine?.version, base)) return true;
  if (sameVersion(mine?.version, other)) return false;
  // In doubt the older version is the safe base: from it, others' work is merged or conflicts.
  if (!mine || !base || !other) return isForward;
  const distanceTo = async ({ oid }: Version) => differingLines(mine.blob, await workspace.blobs.read(oid));
  const lead = (await distanceTo(other)) - (await distanceTo(base));
  return lead === 0 ? isForward : lead > 0;
}

function differingLines(one: Buffer, other: Buffer): number {
  return addedLines(one, other).length + addedLines(other, one).length;
}
