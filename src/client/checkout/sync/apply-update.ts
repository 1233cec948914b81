import type { Update } from "../../../api/update.ts";
import type { Edit } from "../../../merge/files/rebase.ts";
import { ATTRIBUTES } from "../../../model/attributes.ts";
import { boundClashes } from "../../../model/clashes.ts";
import { foldersAbove } from "../../../model/paths.ts";
import type { ProposalNews } from "../../../model/proposal-news.ts";
import { sameVersion, type Version } from "../../../model/version.ts";
import { crashPoint } from "../../../system/crash-point.ts";
import { removeFile } from "../../../system/files.ts";
import { isPlaceholder } from "../../folder/agent-litter.ts";
import { fingerprint } from "../../folder/disk.ts";
import { HeldFile, type LocalFile } from "../../folder/local-file.ts";
import { commitJournal, type Step } from "../apply/journal.ts";
import { stageFiles } from "../apply/stage.ts";
import { markStaleTexts } from "../derived/parsed-text.ts";
import { differOnlyInBlock, scan } from "../edits/scan.ts";
import { keepStagedWork } from "../git-interop/own-commits.ts";
import { PathStates } from "../state/path-states.ts";
import type { Workspace } from "../state/workspace.ts";
import { type Behind, planSync, type SyncPlan } from "./plan.ts";
import { pathsToKeepReal } from "./stay-real.ts";

export interface AppliedUpdate {
  update: Update;
  /** Where the checkout stood before. */
  fromSeq: number;
  /** The working files that changed, and that the agent should read again. */
  incoming: string[];
  /** Those that hold both the writer's edit and someone else's. */
  merged: string[];
  /** This checkout's proposals that the update has brought in. */
  accepted?: ProposalNews[];
}

/** The working files at the paths whose base is not the new head's version. */
interface LocalSide {
  behind: Behind[];
  files: Map<string, LocalFile>;
  /** In conflict already, or not readable now. */
  held: string[];
}

type VersionAt = (path: string) => Version | undefined;

/** Moves a checkout to the head that `update` brings, keeping every local edit: read, plan, stage, then commit a journal. */
export async function applyUpdate(workspace: Workspace, update: Update): Promise<AppliedUpdate> {
  const { state, blobs } = workspace;
  const { head, contract } = update;
  const fromSeq = state.head.seq;
  crashPoint("sync:received");
  if (workspace.hasLostRecord)
    await (await import("../recovery/lost-bases.ts")).preventDoubleMerge(workspace, update);
  const follow = state.proposals && (await import("../proposals/follow.ts"));
  const accepted = await follow?.beforeUpdate(workspace, update);
  const movesGit = head.commit !== state.head.commit || state.gitBase !== undefined;
  if (!movesGit && workspace.paths.bases.size === 0) {
    const hasChanged = JSON.stringify([state.contract, state.head]) !== JSON.stringify([contract, head]);
    Object.assign(state, { contract, head });
    if (hasChanged || update.receipt) await workspace.saveState();
    return { update, fromSeq, incoming: [], merged: [], accepted };
  }
  const arriving = new Map(update.files.map(({ path, after }) => [path, after]));
  const theirsAt: VersionAt = (path) => (arriving.has(path) ? arriving.get(path) : workspace.index.get(path));
  const affected = new Set([...arriving.keys(), ...workspace.paths.bases.keys()]);
  removePlaceholders(workspace, update);
  const local = await readLocalSide(workspace, affected, theirsAt);
  const elsewhere = () => addedOrDeletedElsewhere(workspace, local);
  const plan = await planSync({ behind: local.behind, incoming: update.files, elsewhere, blobs });
  await workspace.downloadedFolders.followMoves(update.files);
  const steps = await stageSteps(workspace, plan, local, theirsAt);
  const next = statesAfter(workspace, plan, local, theirsAt);

  // A submitted version may be in memory alone, and stays its path's base if that path's step fails.
  await blobs.keep(local.behind.flatMap(({ path }) => workspace.paths.bases.get(path)?.oid ?? []));
  await blobs.keep(next.neededBlobs());
  const onlyDerived =
    plan.writes.has(ATTRIBUTES) &&
    (await differOnlyInBlock(blobs, local.files.get(ATTRIBUTES)?.version, plan.writes.get(ATTRIBUTES)));
  workspace.oldBuffers?.beforeSync(plan, local.files);
  markStaleTexts(workspace, update);
  // An edited file gets a newer base now. If a power cut then reverted the file, that would look like an edit.
  for (const { path, base, mine } of local.behind)
    if (!sameVersion(base, mine)) workspace.unflushed.addWithName(workspace.root, path);
  if (movesGit && workspace.git.mayHaveStaged(state.head.commit)) await keepStagedWork(workspace);
  const changed = await commitJournal(workspace, {
    head,
    contract,
    movesGit,
    asides: [],
    files: update.files.map(({ path, after }) => [path, after ?? null]),
    steps,
    ...next.toJSON(),
    moved: local.behind.flatMap(({ path, base, mine, theirs }) =>
      base && theirs && !mine ? [[path, base]] : [],
    ),
  });
  await follow?.afterUpdate(
    workspace,
    local.files,
    new Map([...plan.writes].filter(([path]) => changed.has(path))),
  );
  const isSettled = (path: string) =>
    !workspace.paths.bases.has(path) && (changed.has(path) || !plan.writes.has(path));
  const incoming = [...changed].filter((path) => !(onlyDerived && path === ATTRIBUTES)).sort();
  return { update, fromSeq, incoming, merged: plan.merged.filter(isSettled), accepted };
}

/** One that stands where a file arrives is nobody's edit, and must not cause a conflict. */
function removePlaceholders(workspace: Workspace, { files }: Update): void {
  const { root } = workspace;
  const needed = new Set(files.flatMap(({ path, after }) => (after ? [...foldersAbove(path), path] : [])));
  for (const path of needed)
    if (isPlaceholder(root, path) && !workspace.baseOf(path)) removeFile(`${root}/${path}`);
}

/** The paths' states at the new head, if every step succeeds. */
function statesAfter(
  workspace: Workspace,
  plan: SyncPlan,
  local: LocalSide,
  theirsAt: VersionAt,
): PathStates {
  const next = new PathStates(workspace.paths.toJSON(), theirsAt);
  const held = new Set([...local.held, ...plan.held]);
  for (const path of workspace.paths.bases.keys())
    if (!held.has(path)) next.apply("synced", path, theirsAt(path));
  for (const path of held) next.apply("held", path, workspace.baseOf(path));
  for (const conflict of boundClashes(plan.conflicts)) {
    const { path } = conflict;
    const sides = { theirs: theirsAt(path) ?? null, mine: local.files.get(path)?.version.oid };
    next.apply("clashed", path, next.baseOf(path), { ...conflict, ...sides, move: plan.moves.get(path) });
  }
  return next;
}

async function readLocalSide(
  workspace: Workspace,
  paths: Set<string>,
  theirsAt: VersionAt,
): Promise<LocalSide> {
  const local: LocalSide = { behind: [], files: new Map(), held: [] };
  const isConflicted = (path: string) => workspace.paths.stateOf(path) === "conflicted";
  for (const path of paths) {
    const theirs = theirsAt(path);
    if (sameVersion(workspace.baseOf(path), theirs) && !isConflicted(path)) continue;
    const file = isConflicted(path) ? undefined : await workspace.read(path);
    // The check for old editor buffers may give the path another base, or a conflict.
    if (typeof file === "object") await workspace.oldBuffers?.review(path, file);
    if (typeof file === "string" || isConflicted(path)) local.held.push(path);
    else {
      if (file) addFile(workspace, local, path, file);
      const isBlind = workspace.paths.isUnrelated(path);
      local.behind.push({ path, base: workspace.baseOf(path), theirs, mine: file?.version, isBlind });
    }
  }
  forgetCaseTwins(local);
  return local;
}

function addFile({ blobs }: Workspace, local: LocalSide, path: string, file: LocalFile): void {
  local.files.set(path, file instanceof HeldFile ? file : blobs.hold(file));
}

/** Where names ignore letter case, the file found under a new name may be the old one, which is about to go. */
function forgetCaseTwins({ behind, files }: LocalSide): void {
  const leaving = behind.filter(({ base, mine, theirs }) => mine && !theirs && sameVersion(base, mine));
  const inodes = new Set(leaving.map(({ path }) => files.get(path)?.stats.ino));
  for (const entry of behind) {
    const stats = files.get(entry.path)?.stats;
    if (entry.base || stats?.nlink !== 1n || !inodes.has(stats.ino)) continue;
    entry.mine = undefined;
    files.delete(entry.path);
  }
}

async function addedOrDeletedElsewhere(workspace: Workspace, local: LocalSide): Promise<Edit[]> {
  const known = new Set([...local.held, ...local.behind.map(({ path }) => path)]);
  const { edits } = await scan(workspace);
  return edits.flatMap(({ path, base, mine }) => {
    if ((base && mine) || known.has(path)) return [];
    if (mine) addFile(workspace, local, path, mine);
    return [{ path, base, mine: mine?.version }];
  });
}

/** Stages the plan's files. */
async function stageSteps(workspace: Workspace, plan: SyncPlan, { files }: LocalSide, theirsAt: VersionAt) {
  const steps = [...plan.writes].map(([path, version]): Step => {
    const [file, base] = [files.get(path), workspace.baseOf(path)];
    const hasEdit = !sameVersion(file?.version, base) || !sameVersion(version, theirsAt(path));
    return {
      path,
      version: version ?? null,
      expected: fingerprint(file?.stats),
      base: base ?? null,
      hasEdit,
    };
  });
  if (steps.length === 0) return steps;
  const leaving = [...files].filter(([path, file]) => file.large && plan.writes.has(path));
  const realCopies = new Map(leaving.map(([path, file]) => [file.version.oid, path]));
  const staysReal = await pathsToKeepReal(workspace, plan.writes, files);
  const toStage = steps.map((step) => {
    const { path, version } = step;
    if (!version) return null;
    const file = files.get(path);
    // A file may stay open all day, and each sync would download its new version in vain.
    if (file?.large && workspace.isOpenInOffice(path)) {
      step.isUnstaged = true;
      return null;
    }
    const copyOf = realCopies.get(version.oid);
    const real = copyOf !== undefined || staysReal.has(path);
    const onDamaged = () => Object.assign(step, { isUnstaged: true });
    return { version, copyOf, real, similar: staysReal.get(path), onDamaged };
  });
  await stageFiles(workspace, toStage);
  crashPoint("sync:staged");
  return steps;
}
