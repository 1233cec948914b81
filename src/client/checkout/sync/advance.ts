import type { Update } from "../../../api/update.ts";
import type { Edit } from "../../../merge/files/rebase.ts";
import { ATTRIBUTES } from "../../../model/attributes.ts";
import { boundClashes } from "../../../model/clashes.ts";
import { parsePointer } from "../../../model/pointer.ts";
import { sameVersion, type Version } from "../../../model/version.ts";
import { crashPoint } from "../../../system/crash-point.ts";
import { fingerprint } from "../../folder/disk.ts";
import type { LocalFile } from "../../folder/local-file.ts";
import { carryOut, type Journal, type Step, stagedFile, writeJournal } from "../apply/journal.ts";
import { clearStage, stageFiles } from "../apply/stage.ts";
import { markStaleTexts } from "../derived/parsed-text.ts";
import { differOnlyInBlock, scan } from "../edits/scan.ts";
import { type OpenConflict, type PathVersions, versionsOf } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import { type Behind, planSync, type SyncPlan } from "./plan.ts";

export interface Advanced {
  /** The working files that changed, and that the agent should read again. */
  incoming: string[];
  /** Those that hold both the writer's edit and someone else's. */
  merged: string[];
}

/** What was found on disk at the paths that are not in step with the head. */
interface Survey {
  behind: Behind[];
  files: Map<string, LocalFile>;
  /** In conflict already, or not readable now. */
  held: string[];
}

/** Moves a checkout to the head that `update` brings, keeping every local edit. */
export async function advance(workspace: Workspace, update: Update): Promise<Advanced> {
  const { state, bases, blobs } = workspace;
  crashPoint("sync:received");
  if (workspace.isInDoubt)
    await (await import("../recovery/lost-bases.ts")).distrustMerged(workspace, update);
  if (update.head.commit === state.head.commit && bases.size === 0 && !state.gitBase) {
    const isNews =
      JSON.stringify([state.contract, state.head]) !== JSON.stringify([update.contract, update.head]);
    Object.assign(state, { contract: update.contract, head: update.head });
    if (isNews) await workspace.saveState();
    return { incoming: [], merged: [] };
  }
  const arriving = new Map(update.files.map(({ path, after }) => [path, after]));
  const theirsAt = (path: string) => (arriving.has(path) ? arriving.get(path) : workspace.index.get(path));
  const survey = await surveyFiles(workspace, [...new Set([...arriving.keys(), ...bases.keys()])], theirsAt);
  const plan = await planSync({
    behind: survey.behind,
    incoming: update.files,
    elsewhere: () => addedOrDeletedElsewhere(workspace, survey),
    blobs,
  });
  const steps = await stageSteps(workspace, plan, survey, theirsAt);

  const conflicts = boundClashes(plan.conflicts).map(
    (conflict): OpenConflict => ({
      ...conflict,
      theirs: theirsAt(conflict.path) ?? null,
      mine: survey.files.get(conflict.path)?.version.oid,
      move: plan.moves.get(conflict.path),
    }),
  );

  const withBases = (paths: string[]): PathVersions =>
    paths.map((path) => [path, workspace.baseOf(path) ?? null]);
  const journal: Journal = {
    head: update.head,
    contract: update.contract,
    movesGit: update.head.commit !== state.head.commit || state.gitBase !== undefined,
    asides: [],
    files: update.files.map(({ path, after }) => [path, after ?? null]),
    steps,
    bases: withBases(
      [...survey.held, ...plan.held].filter((path) => !sameVersion(workspace.baseOf(path), theirsAt(path))),
    ),
    conflicts: [...state.conflicts, ...conflicts],
    moved: withBases(
      survey.behind.filter(({ base, mine, theirs }) => base && theirs && !mine).map(({ path }) => path),
    ),
  };
  // A submitted version may be in memory alone, yet stay a path's base.
  await blobs.keep(survey.behind.flatMap(({ path, base }) => (base && bases.has(path) ? [base.oid] : [])));
  await blobs.keep(journal.bases.flatMap(([, base]) => (base ? [base.oid] : [])));
  await blobs.keep(conflicts.flatMap(versionsOf).map(({ oid }) => oid));
  const onlyDerived =
    plan.writes.has(ATTRIBUTES) &&
    (await differOnlyInBlock(blobs, survey.files.get(ATTRIBUTES)?.version, plan.writes.get(ATTRIBUTES)));
  workspace.observer?.beforeSync(plan, survey.files);
  markStaleTexts(workspace, update);
  // A writer's own file may be in step with the head from here on, and must then not go back.
  for (const { path, base, mine } of survey.behind)
    if (!sameVersion(base, mine)) workspace.unflushed.addWithName(workspace.root, path);
  if (journal.movesGit && workspace.git.mayHaveStaged(state.head.commit))
    await (await import("../git-interop/staged-work.ts")).keepStagedWork(workspace);
  await writeJournal(workspace, journal);
  const changed = new Set(await carryOut(workspace, journal));
  if (onlyDerived) changed.delete(ATTRIBUTES);
  return { incoming: [...changed].sort(), merged: plan.merged.filter((path) => !bases.has(path)) };
}

async function surveyFiles(
  workspace: Workspace,
  paths: string[],
  theirsAt: (path: string) => Version | undefined,
): Promise<Survey> {
  const survey: Survey = { behind: [], files: new Map(), held: [] };
  const { conflicts } = workspace.state;
  const inConflict = new Set(conflicts.map(({ path }) => path));
  for (const path of paths) {
    const theirs = theirsAt(path);
    if (sameVersion(workspace.baseOf(path), theirs) && !inConflict.has(path)) continue;
    const file = inConflict.has(path) ? "in-conflict" : await workspace.read(path);
    if (typeof file === "object") await workspace.observer?.review(path, file);
    const base = workspace.baseOf(path);
    if (typeof file === "string" || conflicts.at(-1)?.path === path) survey.held.push(path);
    else {
      if (file) note(workspace, survey, path, file);
      survey.behind.push({ path, base, theirs, mine: file?.version, isBlind: workspace.isBlind(path) });
    }
  }
  forgetCaseTwins(survey);
  return survey;
}

function note({ blobs }: Workspace, survey: Survey, path: string, file: LocalFile): void {
  blobs.remember(file.version.oid, file.blob);
  survey.files.set(path, file);
}

/** Where names ignore letter case, the file found under a new name may be the old one, which is about to go. */
function forgetCaseTwins({ behind, files }: Survey): void {
  const leaving = behind.filter(({ base, mine, theirs }) => mine && !theirs && sameVersion(base, mine));
  const inodes = new Set(leaving.map(({ path }) => files.get(path)?.stats.ino));
  for (const entry of behind) {
    const stats = files.get(entry.path)?.stats;
    if (entry.base || stats?.nlink !== 1n || !inodes.has(stats.ino)) continue;
    entry.mine = undefined;
    files.delete(entry.path);
  }
}

async function addedOrDeletedElsewhere(workspace: Workspace, survey: Survey): Promise<Edit[]> {
  const surveyed = new Set([...survey.held, ...survey.behind.map(({ path }) => path)]);
  const { edits } = await scan(workspace);
  return edits.flatMap(({ path, base, mine }) => {
    if ((base && mine) || surveyed.has(path)) return [];
    if (mine) note(workspace, survey, path, mine);
    return [{ path, base, mine: mine?.version }];
  });
}

/** What was downloaded stays downloaded, also under a new name, and nothing else is fetched. */
async function stageSteps(
  workspace: Workspace,
  plan: SyncPlan,
  { files }: Survey,
  theirsAt: (path: string) => Version | undefined,
) {
  const steps = [...plan.writes].map(([path, version]): Step => {
    const file = files.get(path);
    const base = workspace.baseOf(path);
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
  clearStage(workspace);
  const wanted = steps.flatMap((step, index) => {
    const { path, version } = step;
    if (!version) return [];
    const file = files.get(path);
    const copyOf = realCopies.get(version.oid);
    // Text that outgrew Git while this writer was editing it stays text here.
    const wasBeingEdited = file !== undefined && workspace.bases.has(path) && !parsePointer(file.blob);
    return [
      {
        file: stagedFile(workspace, index),
        version,
        copyOf,
        real: copyOf !== undefined || file?.large !== undefined || wasBeingEdited,
        onDamaged: () => {
          step.isUnstaged = true;
        },
      },
    ];
  });
  await stageFiles(workspace, wanted);
  crashPoint("sync:staged");
  return steps;
}
