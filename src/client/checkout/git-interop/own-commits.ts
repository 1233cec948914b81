import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isAppendable } from "../../../merge/formats.ts";
import { sameVersion } from "../../../model/version.ts";
import type { LocalEdit } from "../../folder/local-edit.ts";
import type { CommittedLog, SavedWork } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import { addedLines, linesOf } from "./line-counts.ts";

const COMMITS_KEPT = 200;
const LOGS_KEPT = 1000;

/** What will have been saved of the agent's own commits, once `edits` have landed. */
export async function savedWorkAfter(workspace: Workspace, edits: LocalEdit[]): Promise<SavedWork> {
  const { git, state } = workspace;
  const sent = new Map(edits.map(({ path, mine }) => [path, mine]));
  const { savedCommits } = state;
  const committedLogs: CommittedLog[] = [];
  for (const log of state.committedLogs ?? [])
    committedLogs.push({
      ...log,
      isSaved: log.isSaved || (await carries(workspace, sent.get(log.path)?.blob, log)),
    });

  const base = state.gitBase ?? state.head.commit;
  const [commit] = base === null || git.isAt(base) ? [] : await git.commitsSince(base);
  if (!base || !commit) return { savedCommits, committedLogs };
  const changed = await git.changedBetween(base, commit);
  if ([...changed.keys()].every((path) => sent.has(path)))
    return { savedCommits: [...(savedCommits ?? []), commit].slice(-COMMITS_KEPT), committedLogs };

  const atBase = await git.changedBetween(commit, base);
  // A merge's own versions are not among those since `base`.
  const atTip = [...changed].flatMap(([path, version]) => (version ? { commit, path, version } : []));
  const listed = new Set(
    committedLogs.flatMap((log) => (log.isSaved || !sent.has(log.path) ? keyOf(log) : [])),
  );
  for (const log of [...(await git.changesSince(base)).reverse(), ...atTip]) {
    if (!changed.has(log.path) || !isAppendable(log.path) || listed.has(keyOf(log))) continue;
    listed.add(keyOf(log));
    committedLogs.push({ ...log, before: atBase.get(log.path), isSaved: sent.has(log.path) });
  }
  // A commit may hold thousands of files that no submit ever takes, so the unsaved ones are forgotten first.
  committedLogs.sort((a, b) => Number(a.isSaved) - Number(b.isSaved));
  return { savedCommits, committedLogs: committedLogs.slice(-LOGS_KEPT) };
}

function keyOf({ commit, path }: Pick<CommittedLog, "commit" | "path">): string {
  return `${commit} ${path}`;
}

/** Whether a file that is sent has every line that the commit added to it. */
async function carries({ blobs }: Workspace, sent: Buffer | undefined, log: CommittedLog): Promise<boolean> {
  if (!sent) return false;
  const sides = [log.version, log.before].map((side) => blobs.bytesOf(side));
  // The agent may have dropped its commit since, and Git collected it.
  const [after, before] = await Promise.all(sides).catch(() => []);
  if (!after || !before) return false;
  const has = linesOf(sent);
  return addedLines(before, after).every((line) => has.has(line));
}

/** Moving the checkout empties Git's staging area, so a version that is only there is first kept as a copy. */
export async function keepStagedWork(workspace: Workspace): Promise<void> {
  const { root, git, blobs, unflushed, repairs } = workspace;
  for (const [path, version] of await git.onlyStaged()) {
    if (sameVersion(version, workspace.baseOf(path)) || sameVersion(version, workspace.index.get(path)))
      continue;
    const copy = repairs.discardTo(path);
    mkdirSync(dirname(join(root, copy)), { recursive: true });
    writeFileSync(join(root, copy), await blobs.read(version.oid));
    unflushed.addWithName(root, copy);
  }
  repairs.save();
}
