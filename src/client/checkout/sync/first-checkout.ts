import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Starter, Update } from "../../../api/update.ts";
import { GitFailure } from "../../../git/run.ts";
import { WorkRepository } from "../../../git/work-repository.ts";
import { writeFiles } from "../../../git/write-files.ts";
import { hasCode } from "../../../model/errors.ts";
import { joinPath } from "../../../model/paths.ts";
import { crashPoint } from "../../../system/crash-point.ts";
import { filesBelow, statOf } from "../../folder/disk.ts";
import type { ProjectClient } from "../../sdk/project-client.ts";
import { clearStage } from "../apply/stage.ts";
import { deferFlush } from "../recovery/background-flush.ts";
import { DOWNLOADED_FILE, WHOLE_PROJECT } from "../state/downloaded-folders.ts";
import { firstState, isCheckout, newRunId, type State } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import { requestUpdate } from "./receive.ts";

export interface NewCheckout {
  /** Also fetches every earlier commit. */
  history?: boolean;
  /** False leaves out `_parsed/`. */
  text?: boolean;
  /** Makes every large file real, also those that arrive later. */
  download?: boolean;
  /** Groups the checkout's changes, so that they can be undone together; by default a new one. */
  run?: string;
  /** What Git runs to sign in from this checkout. */
  credentialHelper?: string;
}

/** Makes `root` a checkout that has no files yet. Its `.git` appears whole, by one rename. */
export async function beginCheckout(
  root: string,
  project: ProjectClient,
  options: NewCheckout,
): Promise<void> {
  const { url } = project.connection;
  // No project may hold this name, so if a kill leaves it behind it is never submitted.
  const draft = mkdtempSync(join(root, ".git:"));
  const git = new WorkRepository(root, draft);
  git.create({
    url: url + project.gitPath,
    credentialHelper: options.credentialHelper,
  });
  mkdirSync(join(draft, "cairn"));
  const { run = newRunId(), history = false, text = true } = options;
  const state: State = {
    ...firstState({ url, project: project.name, run, history, text }),
    unfinished: "fetch",
  };
  writeFileSync(join(draft, "cairn/state.json"), JSON.stringify(state));
  git.unflushed.addWithName(draft, "cairn/state.json");
  if (options.download) {
    writeFileSync(join(draft, "cairn", DOWNLOADED_FILE), JSON.stringify(WHOLE_PROJECT));
    git.unflushed.add(join(draft, "cairn", DOWNLOADED_FILE));
  }
  await git.unflushed.flush();
  try {
    renameSync(draft, join(root, ".git"));
  } catch (error) {
    rmSync(draft, { recursive: true });
    if (!hasCode(error, "ENOTEMPTY", "EEXIST") || !isCheckout(root)) throw error;
  }
  crashPoint("checkout:begun");
}

/**
 * Files are written out of sight and then moved into place, so that a file in the work tree is always whole,
 * and one that is missing there is either still in the stage or was deleted by the writer.
 */
export async function finishCheckout(workspace: Workspace): Promise<Update | undefined> {
  const { state, git } = workspace;
  const update =
    state.unfinished === "fetch"
      ? await fetchFiles(workspace, workspace.cache.starter()).catch((error) =>
          withoutCache(workspace, error),
        )
      : undefined;
  moveIntoPlace(workspace, "");
  workspace.draftIndex({ forGit: true });
  if (state.head.commit && !git.isAt(state.head.commit)) git.showHead(state.head.commit);
  state.unfinished = undefined;
  crashPoint("checkout:moved");
  await workspace.saveState();
  clearStage(workspace);
  return update;
}

async function fetchFiles(workspace: Workspace, cached?: Starter): Promise<Update> {
  const update = await requestUpdate(workspace, undefined, cached);
  crashPoint("checkout:fetched");
  // The Git of a command that was killed may still be writing, so each try has a folder of its own.
  const dir = mkdtempSync(join(clearStage(workspace), "try-"));
  const into = { workTree: join(dir, "files"), indexFile: join(dir, "index") };
  mkdirSync(into.workTree);
  const { commit } = update.head;
  if (commit) {
    await writeFiles({ ...workspace.git.context, ...into }, commit, async () => {
      shareStarter(workspace, update);
      await flushRepository(workspace, commit);
    });
    renameSync(into.indexFile, workspace.own("index"));
  } else rmSync(workspace.own("index"), { force: true });
  renameSync(into.workTree, stagedTree(workspace));
  crashPoint("checkout:staged");
  addFetched(workspace);
  const { head, contract, parserVersion } = update;
  Object.assign(workspace.state, { head, contract, parserVersion, unfinished: "move" });
  await workspace.saveState();
  return update;
}

function flushRepository({ git, unflushed }: Workspace, commit: string): Promise<void> {
  for (const name of readdirSync(git.packDir)) unflushed.addWithName(git.packDir, name);
  git.showHead(commit);
  return unflushed.flush();
}

/** The files are flushed while still in the stage, unless a background process will do that. */
function addFetched(workspace: Workspace): void {
  const { root, unflushed } = workspace;
  const staged = stagedTree(workspace);
  if (!deferFlush(workspace)) for (const path of workspace.index.paths()) unflushed.addWithName(staged, path);
  unflushed.add(workspace.own("index"), dirname(root));
  unflushed.addName(root, relative(root, staged));
}

function shareStarter({ git, cache }: Workspace, { starter, pack }: Update): void {
  const files = ["pack", "idx"].map((ending) => join(git.packDir, `${pack?.name}.${ending}`));
  if (starter && pack) cache.keepStarter(starter, files);
}

/** The cache may have been damaged, or emptied at just that moment. */
function withoutCache(workspace: Workspace, error: unknown): Promise<Update> {
  if (!(error instanceof GitFailure)) throw error;
  workspace.cache.clear();
  for (const name of readdirSync(workspace.git.packDir)) rmSync(join(workspace.git.packDir, name));
  return fetchFiles(workspace);
}

function stagedTree(workspace: Workspace): string {
  return join(workspace.own("stage"), "files");
}

/** A file whose place is taken has not arrived: the next sync finds it the same, or in conflict. */
function moveIntoPlace(workspace: Workspace, folder: string): void {
  const staged = stagedTree(workspace);
  workspace.unflushed.add(join(workspace.root, folder));
  for (const entry of readdirSync(join(staged, folder), { withFileTypes: true })) {
    const path = joinPath(folder, entry.name);
    const there = statOf(join(workspace.root, path));
    if (!there) renameSync(join(staged, path), join(workspace.root, path));
    else if (there.isDirectory() && entry.isDirectory()) moveIntoPlace(workspace, path);
    else for (const file of filesBelow(staged, path)) workspace.paths.apply("baseLost", file, undefined);
    crashPoint("checkout:entry-moved");
  }
}
