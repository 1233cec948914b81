import type { BigIntStats } from "node:fs";
import { mkdirSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Update } from "../../../api/update.ts";
import { fileAgainstFolder } from "../../../model/clashes.ts";
import { sameVersion, type Version } from "../../../model/version.ts";
import { crashPoint } from "../../../system/crash-point.ts";
import { ignoring, quietly, readWholeJson, removeFile } from "../../../system/files.ts";
import { blockerAbove, filesBelow, fingerprint, statInside, statOf } from "../../folder/disk.ts";
import { readLocal } from "../../folder/local-file.ts";
import { hideConflict, sideFile } from "../conflicts/side-files.ts";
import { type OpenConflict, PathStates, type PathVersions, type StoredPaths } from "../state/path-states.ts";
import { ownFolder } from "../state/state.ts";
import { removeSubmission } from "../state/submission-record.ts";
import type { Workspace } from "../state/workspace.ts";
import { clearStage, stagedFile } from "./stage.ts";
import { Swapper, type SwapResult, setAside } from "./swap.ts";

/** One working file to replace or remove. A new file leaves the stage and a removed one enters it, which shows that the step was taken. */
export interface Step {
  path: string;
  /** What the working file becomes; null removes it. */
  version: Version | null;
  /** The fingerprint of the working file that the plan was made for. */
  expected: string | null;
  /** The base that the path keeps if the step cannot be taken. */
  base: Version | null;
  /** Whether the step carries or removes the writer's own edit. */
  hasEdit: boolean;
  /** Set where that edit moves here from a file that another step removes, although this path has a base. */
  endsMove?: boolean;
  /** Set where the new bytes could not be had, or could not be put in place, so that the path stays behind. */
  isUnstaged?: boolean;
}

/** All that a sync or resolve is about to do, and the states of the paths afterwards. Any later command can finish it. */
export interface Journal extends Pick<Update, "head" | "contract">, StoredPaths {
  /** Whether Git's own HEAD and index move to `head` too. */
  movesGit: boolean;
  /** The writer's files and folders to move out of the way first. */
  asides: [from: string, to: string][];
  /** The head's files, where they differ from the index. */
  files: PathVersions;
  steps: Step[];
  /** Files that the writer moved. They keep their base if the step that takes their edit to its new name fails. */
  moved: PathVersions;
  /** The conflicts that end here, and where to keep those of their files that somebody has edited. */
  resolved?: { conflicts: OpenConflict[]; keptDir: string };
}

/** Writes the journal, once the staged files and objects are on the disk, and applies it. Returns the files that changed. */
export async function commitJournal(workspace: Workspace, journal: Journal): Promise<Set<string>> {
  workspace.unflushed.replace(workspace.own("journal.json"), JSON.stringify(journal));
  await workspace.unflushed.flush();
  crashPoint("sync:journalled");
  return applyJournal(workspace, journal);
}

/** Finishes the journal of a command that died, if there is one. A staged file that is torn is left to the next sync. */
export async function resumeJournal(workspace: Workspace): Promise<void> {
  const journal = readWholeJson<Journal>(workspace.own("journal.json"));
  if (!journal) return;
  const { root, unflushed } = workspace;
  unflushed.add(ownFolder(root));
  await unflushed.flush();
  for (const [index, { version }] of journal.steps.entries()) {
    const options = { base: version ?? undefined, maxTextBytes: journal.contract.maxTextBytes };
    const staged = version && (await readLocal(workspace.own("stage"), String(index), options));
    if (!staged) continue;
    const file = stagedFile(workspace, index);
    if (typeof staged === "string" || staged.version.oid !== version.oid) removeFile(file);
    // It was dated for the index that the killed command would have written.
    else if (staged.large) utimesSync(file, workspace.trustedBefore, workspace.trustedBefore);
  }
  await applyJournal(workspace, journal);
}

/** Safe to repeat from any point. */
async function applyJournal(workspace: Workspace, journal: Journal): Promise<Set<string>> {
  const { root, state, indexUpdates, unflushed } = workspace;
  for (const [from, to] of journal.asides) {
    setAside(root, from, to);
    unflushed.addName(root, from);
    flushLater(workspace, to);
  }
  await unflushed.flush();
  const results = await takeSteps(workspace, journal.steps);
  for (const [path, version] of journal.files) {
    if (!version) indexUpdates.set(path, undefined);
    else if (!sameVersion(indexUpdates.get(path)?.version, version)) indexUpdates.set(path, { version });
  }
  recordResults(workspace, journal, results);
  await closeConflicts(workspace, journal, results);
  await markPlacedFiles(workspace, journal);
  workspace.draftIndex({ forGit: journal.movesGit });
  crashPoint("sync:index-drafted");
  if (journal.movesGit && journal.head.commit) workspace.git.showHead(journal.head.commit);
  Object.assign(state, {
    head: journal.head,
    contract: journal.contract,
    gitBase: journal.movesGit ? undefined : state.gitBase,
  });
  // The submission goes before the journal, or a later command would apply its reply twice.
  removeSubmission(workspace);
  await workspace.saveState();
  crashPoint("sync:state-saved");
  removeFile(workspace.own("journal.json"));
  // If a power cut brought the journal back, it would be applied to a later command's staged files.
  unflushed.add(ownFolder(root));
  await unflushed.flush();
  clearStage(workspace);
  return new Set(results.filter(({ swap }) => swap === "done").map(({ path }) => path));
}

/** The paths get the states that the journal planned, except those whose step failed. */
function recordResults(workspace: Workspace, journal: Journal, results: StepResult[]): void {
  const { headVersion } = workspace;
  const paths = new PathStates({ ...workspace.paths.toJSON(), ...journal }, headVersion);
  workspace.paths = paths;
  if (aMoveFailed(results))
    for (const [path, base] of journal.moved) paths.apply("held", path, base ?? undefined);
  for (const { path, version, base, swap, stats } of results) {
    if (swap === "changed") paths.apply("held", path, base ?? undefined);
    if (swap === "blocked") {
      const blocker = blockerAbove(workspace.root, path);
      paths.apply("clashed", path, base ?? undefined, {
        path,
        reason: "One side has a file where the other has a folder.",
        clashes: [fileAgainstFolder(blocker ?? path, blocker ? "mine" : "theirs")],
        theirs: headVersion(path) ?? null,
      });
    }
    if (stats && version && sameVersion(version, headVersion(path)))
      workspace.indexUpdates.set(path, { version, stats });
  }
}

interface StepResult extends Step {
  swap: SwapResult;
  stats?: BigIntStats;
}

/** Removals make room first. If an edit then cannot reach its new name, the files that held edits come back. */
async function takeSteps(workspace: Workspace, steps: Step[]): Promise<StepResult[]> {
  const swapper = new Swapper(workspace);
  const results: StepResult[] = [];
  const removals = [...steps.entries()].filter(([, { version }]) => !version);
  const writes = [...steps.entries()].filter(([, { version }]) => version);
  const take = (index: number, step: Step) => {
    // These errors fail only the step. A journal that cannot be finished would stop every later command.
    const result = ignoring(["EACCES", "EPERM", "EBUSY", "ENOENT"], () =>
      takeStep(workspace.root, swapper, step, stagedFile(workspace, index)),
    );
    results[index] = { ...step, swap: "changed", ...result };
    // Adding or removing a file may also add or remove the folders above it.
    if (step.version && step.expected) workspace.unflushed.add(dirname(join(workspace.root, step.path)));
    else workspace.unflushed.addName(workspace.root, step.path);
    if (!step.version) workspace.unflushed.add(workspace.own("stage"));
    crashPoint("sync:file-swapped");
  };
  for (const [index, step] of removals) take(index, step);
  await makeFoldersForMoves(workspace, steps);
  for (const [index, step] of writes) take(index, step);
  for (const [index, result] of aMoveFailed(results) ? results.entries() : []) {
    if (result.version || !result.hasEdit || result.swap !== "done") continue;
    swapper.putBack(result.path, stagedFile(workspace, index));
    result.swap = "changed";
  }
  await swapper.finish();
  return results;
}

/** An edit's new folder must be on the disk before the edit moves in, or a power cut could lose both. */
async function makeFoldersForMoves({ root, unflushed }: Workspace, steps: Step[]): Promise<void> {
  const moves = steps.filter(({ version, hasEdit, expected }) => version && hasEdit && expected === null);
  for (const { path } of moves) {
    // If this fails, so does the step.
    quietly(() => blockerAbove(root, path) ?? mkdirSync(dirname(join(root, path)), { recursive: true }));
    unflushed.addName(root, path);
  }
  if (moves.length > 0) await unflushed.flush();
}

/** A conflict stays open, with its files, if its merge could not be put in place. */
async function closeConflicts(workspace: Workspace, { resolved }: Journal, results: StepResult[]) {
  if (!resolved) return;
  const swaps = new Map(results.map(({ path, hasEdit, swap }) => [path, hasEdit && swap]));
  for (const conflict of resolved.conflicts) {
    const swap = swaps.get(conflict.path);
    if (swap === "changed")
      workspace.paths.apply("clashed", conflict.path, workspace.baseOf(conflict.path), conflict);
    else if (swap !== "blocked") await hideConflict(workspace, conflict, resolved.keptDir);
    workspace.unflushed.addName(workspace.root, sideFile(conflict.path, "base"));
    crashPoint("resolve:conflict-closed");
  }
  flushLater(workspace, resolved.keptDir);
}

function flushLater({ root, unflushed }: Workspace, fileOrFolder: string): void {
  for (const path of filesBelow(root, fileOrFolder)) unflushed.addWithName(root, path);
}

/** Whether an edit could not follow a rename, theirs or the writer's. The new name usually has no base. */
function aMoveFailed(results: StepResult[]): boolean {
  return results.some(
    ({ hasEdit, base, endsMove, swap }) => hasEdit && (endsMove || !base) && swap !== "done",
  );
}

/** Reads the files that a killed command placed or sent. Without their times in the index, Git calls downloaded ones modified. */
async function markPlacedFiles(workspace: Workspace, { files, steps }: Journal): Promise<void> {
  const edited = new Set(steps.flatMap(({ path, hasEdit }) => (hasEdit ? [path] : [])));
  for (const [path, version] of files) {
    const hasTimes = workspace.indexUpdates.get(path)?.stats;
    if (!version || hasTimes || workspace.paths.bases.has(path) || edited.has(path)) continue;
    const file = await workspace.read(path);
    if (typeof file === "object" && sameVersion(file.version, version)) workspace.markUnchanged(path, file);
  }
}

function takeStep(
  root: string,
  swapper: Swapper,
  { path, version, expected, isUnstaged }: Step,
  staged: string,
): Pick<StepResult, "swap" | "stats"> {
  if (isUnstaged) return { swap: "changed" };
  const before = statOf(staged);
  // After a power cut, the stage may show a rename that the work tree has lost.
  const seemsTaken = version ? !before : before;
  if (seemsTaken) return { swap: fingerprint(statInside(root, path)) === expected ? "changed" : "done" };
  if (!version || !before) return { swap: swapper.remove(path, expected, staged) };
  const swap = swapper.put(path, expected, staged);
  const stats = statOf(join(root, path));
  const isOurs = swap === "done" && stats?.mtimeNs === before.mtimeNs && stats?.size === before.size;
  return { swap, stats: isOurs ? stats : undefined };
}
