import { groupBy } from "../../../collections/group-by.ts";
import type { CommittedChange } from "../../../git/raw-diff.ts";
import { WHOLE_FILE } from "../../../merge/engine/location.ts";
import { isAppendable } from "../../../merge/formats.ts";
import { shortened } from "../../../model/clashes.ts";
import { sameVersion, type Version } from "../../../model/version.ts";
import type { LocalFile } from "../../folder/local-file.ts";
import type { Workspace } from "../state/workspace.ts";
import { holdsAdditions, lineCounts, sharedChange } from "./line-counts.ts";

const MAYBE_COPIED =
  "Your file has lines that they added and you fetched. Kept as yours, they would stand twice; `--mine` keeps the file as it is.";

/**
 * `git restore` can give a file a version that is newer than its base: the head's if it lags, or one that was
 * fetched. Others' added lines would then pass for the agent's, and be kept twice. Any other edit that both sides
 * seem to have made is a conflict, and needs no care here.
 */
export async function followRestores(workspace: Workspace): Promise<void> {
  const { git, state, index } = workspace;
  const [from, upstream] = [state.gitBase ?? state.head.commit, git.upstream()];
  const changes = from && upstream && upstream !== from ? await git.changesSince(from, upstream) : [];
  const fetched = groupBy(changes, ({ path }) => path);
  const lagging = new Set(workspace.paths.behind());
  let hasNewBases = false;
  for (const path of new Set([...fetched.keys(), ...lagging])) {
    if (!isAppendable(path) || workspace.paths.stateOf(path) === "conflicted") continue;
    const base = workspace.baseOf(path);
    const own = fetched.get(path) ?? [];
    const atHead = lagging.has(path) && !state.gitBase ? index.get(path) : undefined;
    await followBack(workspace, path, own);
    await followForward(workspace, path, own, atHead);
    hasNewBases ||= !sameVersion(base, workspace.baseOf(path));
  }
  if (hasNewBases) await workspace.saveState();
}

/** Takes as the base the newest of the server's versions that the working file was made from. `fetched` is newest first. */
async function followForward(
  workspace: Workspace,
  path: string,
  fetched: CommittedChange[],
  atHead: Version | undefined,
): Promise<void> {
  const { git, blobs } = workspace;
  const versions = [...fetched.map(({ version }) => version), ...(atHead ? [atHead] : [])];
  const base = workspace.baseOf(path);
  const taken = versions.findIndex((version) => sameVersion(version, base));
  const newer = taken === -1 ? versions : versions.slice(0, taken);
  const mine = newer.length > 0 && (await workspace.read(path));
  if (typeof mine !== "object" || sameVersion(mine.version, base)) return;
  const before = await blobs.bytesOf(base);
  for (const version of newer) {
    const theirs = await blobs.bytesOf(version);
    if (!holdsAdditions(before, theirs, mine.blob)) continue;
    // `git restore` creates a new file, while an append keeps the old one. Some file systems give zero as its birth time.
    const bornMs = Number(mine.stats.birthtimeMs);
    const isFromGit = bornMs === 0 || bornMs >= Math.floor(git.upstreamSinceMs());
    // If Git has never had the lines in this file, the agent has written the same ones itself.
    const seen = !isFromGit && sameVersion(version, workspace.index.get(path)) && (await git.lastSeen(path));
    if (isFromGit || (seen && holdsAdditions(before, theirs, await blobs.read(seen))))
      return workspace.setBase(path, version);
    // `git show origin/main:log.md > log.md` leaves no trace that tells it from writing the same lines.
    if (version !== atHead && Number(mine.stats.mtimeMs) >= Math.floor(git.upstreamSinceMs()))
      return markMaybeCopied(workspace, path, mine, version);
  }
}

/** Opens a conflict for a working file that holds the lines which `theirs` added to its base. */
export async function markMaybeCopied(
  workspace: Workspace,
  path: string,
  mine: LocalFile,
  theirs: Version,
): Promise<void> {
  const textOf = async (version?: Version) => (await workspace.blobs.bytesOf(version)).toString();
  const texts = {
    base: await textOf(workspace.baseOf(path)),
    theirs: await textOf(theirs),
    mine: mine.blob.toString(),
  };
  const clashes = [shortened({ where: WHOLE_FILE, ...texts })];
  workspace.setBase(path, theirs);
  workspace.paths.apply("clashed", path, theirs, {
    path,
    reason: MAYBE_COPIED,
    clashes,
    theirs,
    mine: mine.version.oid,
  });
}

/** If the file has lost the lines of a fetched version again, its base goes back too, so that no submit deletes them. */
async function followBack(workspace: Workspace, path: string, fetched: CommittedChange[]): Promise<void> {
  const base = workspace.baseOf(path);
  const taken = fetched.findLastIndex(({ version }) => sameVersion(version, base));
  if (taken === -1 || sameVersion(base, workspace.index.get(path))) return;
  const mine = await workspace.read(path);
  if (typeof mine === "string") return;
  const { blobs } = workspace;
  const lines = lineCounts(mine?.blob ?? Buffer.alloc(0));
  for (const { before, version } of fetched.slice(taken)) {
    const [old, added] = [await blobs.bytesOf(before), await blobs.bytesOf(version)];
    if (sharedChange(lineCounts(old), lineCounts(added), lines).shared > 0) return;
    workspace.setBase(path, before);
  }
}
