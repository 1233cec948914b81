import { existsSync } from "node:fs";
import type { Update } from "../../api/update.ts";
import { CairnError, hasCode } from "../../model/errors.ts";
import { lockFolder } from "../../system/folder-lock.ts";
import type { OnProgress } from "../sdk/large-files.ts";
import type { ProjectClient } from "../sdk/project-client.ts";
import { resumeJournal } from "./apply/journal.ts";
import { followGit } from "./git-interop/follow-git.ts";
import { finishBackgroundFlush, startBackgroundFlush } from "./recovery/background-flush.ts";
import { looksDamaged, mayBeFromDamage } from "./recovery/damage.ts";
import { removeAgentsLinks, requireAgentsCheckout } from "./state/agent-checkout.ts";
import { lockFolderOf } from "./state/state.ts";
import { Workspace } from "./state/workspace.ts";
import { finishCheckout } from "./sync/first-checkout.ts";

export type Work<T> = (workspace: Workspace, firstUpdate?: Update) => Promise<T>;

interface Options {
  connect(): ProjectClient;
  onProgress?: OnProgress;
  isWatched: boolean;
  /** Gets the project's present name, or nothing if this was its first checkout. */
  onUnlocked(project?: string): void;
}

/** Every command runs through here: take the lock, repair damage, finish what a killed command left, then `work`. */
export async function withWorkspace<T>(
  dir: string,
  { connect, onProgress, isWatched, onUnlocked }: Options,
  work: Work<T>,
): Promise<T> {
  requireAgentsCheckout(dir);
  const unlock = await lockFolder(lockFolderOf(dir)).catch((error) =>
    Promise.reject(hasCode(error, "EROFS") ? readOnly(error) : error),
  );
  const opened: Workspace[] = [];
  const open = () => {
    opened.unshift(new Workspace(dir, connect, onProgress));
    return opened[0] as Workspace;
  };
  let wasUnfinished = false;
  const repair = async () => (await import("./recovery/repair.ts")).repair(open());
  const attempt = async (workspace: Workspace) => {
    const firstUpdate = await recover(workspace);
    await finishBackgroundFlush(workspace);
    // An editor stays open after the watch has ended, so every command checks saves against what it replaced.
    if (isWatched || existsSync(workspace.own("replaced.json"))) {
      const { OldBuffers } = await import("./editors/old-buffers.ts");
      workspace.oldBuffers = await OldBuffers.open(workspace, { isWatched });
    }
    return work(workspace, firstUpdate);
  };
  try {
    removeAgentsLinks(dir);
    const workspace = open();
    wasUnfinished = workspace.state.unfinished !== undefined;
    const wasRepaired = looksDamaged(workspace) && (await repair());
    return await attempt(wasRepaired ? open() : workspace).catch(async (error) => {
      if (mayBeFromDamage(error) && (await repair())) return attempt(open());
      throw error;
    });
  } finally {
    for (const { blobs } of opened) blobs.removeDownloads();
    unlock();
    onUnlocked(wasUnfinished ? undefined : opened[0]?.state.project);
    if (opened.some(({ defersFlush }) => defersFlush)) startBackgroundFlush(dir);
    for (const { blobs } of opened) await blobs.close();
  }
}

/** Catches up with a killed command and with the agent's own Git. Returns the first update, if it had to fetch that. */
async function recover(workspace: Workspace): Promise<Update | undefined> {
  if (workspace.state.unfinished) return finishCheckout(workspace);
  await resumeJournal(workspace);
  await followGit(workspace);
  if (existsSync(workspace.own("shown")))
    await (await import("./edits/shown-versions.ts")).checkShown(workspace);
  if (workspace.paths.conflicts.some(({ clashes }) => !clashes))
    await (await import("./conflicts/upgrade.ts")).upgradeConflicts(workspace);
  return undefined;
}

function readOnly(cause: unknown): CairnError {
  return new CairnError("failed", "This checkout's `.git` is read-only here.", {
    hint: "In an agent's sandbox, use Cairn's MCP tools, or the command in its skill with nothing else on the line. `cairn setup` installs both.",
    cause,
  });
}
