import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Update } from "../../../api/update.ts";
import { type IndexEntry, IndexFile } from "../../../git/index-file.ts";
import { hasValidChecksum } from "../../../git/object-formats.ts";
import { MAIN } from "../../../git/refs.ts";
import { forgetLostHistory, hasWhole, indexOf, lastShown, removeTorn } from "../../../git/work-damage.ts";
import { UPSTREAM } from "../../../git/work-repository.ts";
import { CairnError } from "../../../model/errors.ts";
import { removeFile } from "../../../system/files.ts";
import { filesBelow } from "../../folder/disk.ts";
import { resumeJournal } from "../apply/journal.ts";
import { discardedFolder, setAside } from "../apply/swap.ts";
import { followGit } from "../git-interop/follow-git.ts";
import { removeSubmission } from "../state/submission-record.ts";
import type { Workspace } from "../state/workspace.ts";
import { requestAllFiles, requestUpdate } from "../sync/receive.ts";
import { resumeSubmission } from "../sync/submission.ts";
import { updateToHead } from "../sync/sync.ts";
import { hasLostRecord } from "./damage.ts";
import { fetchLostBases, guessLostBases } from "./lost-bases.ts";
import { looksTorn, restoreTornFiles, wasLostByDisk } from "./torn-files.ts";

const MAX_TRIES = 10;

/**
 * Mends a checkout whose own files are empty or torn, and says whether any were. Cairn flushes what it writes, so
 * this is for disks that do not honour that, and for what Git and version 0.1 wrote. It is safe to repeat.
 */
export async function repair(workspace: Workspace): Promise<boolean> {
  const { git, state } = workspace;
  const writtenAt = statSync(join(git.gitDir, "logs", UPSTREAM), { throwIfNoEntry: false })?.mtimeMs;
  const wasTorn = await removeTorn(git);
  const lacksHead = git.readRef("HEAD") === null;
  git.create({ url: `${state.url}/git/${state.project}.git` });
  await workspace.unflushed.flush();
  if (state.unfinished === "fetch") return wasTorn;

  if (state.head.isLost) state.head.commit ??= lastShown(git) ?? null;
  const { commit } = state.head;
  const lacksIndex = !hasValidChecksum(workspace.index.bytes);
  const lacksObjects = commit !== null && !(await hasWhole(git, commit));
  const lacksRefs =
    !state.unfinished && (lacksHead || (wasTorn && [MAIN, UPSTREAM].some((ref) => !git.readRef(ref))));
  const hadLostRecord = hasLostRecord(workspace);
  if (!(wasTorn || lacksIndex || lacksObjects || lacksRefs || hadLostRecord)) return false;

  const all = lacksObjects || state.head.isLost ? await requestAllFiles(workspace) : undefined;
  if (lacksIndex) await rebuildIndex(workspace, all);
  if (state.unfinished) return true;
  if (lacksRefs && commit) git.showHead(commit);
  if (!existsSync(join(git.gitDir, "index"))) workspace.draftIndex({ forGit: true });
  await workspace.unflushed.flush();

  await resumeJournal(workspace);
  const hasStage = keepStage(workspace);
  if (state.head.isLost) await guessLostBases(workspace, { hasStage });
  await fetchLostBases(workspace, all);
  await restoreTornFiles(workspace, (path, mine, base) =>
    mine ? looksTorn(mine, base) : wasLostByDisk(workspace.root, path, writtenAt),
  );
  if (all || hadLostRecord) {
    if (!lacksObjects) await followGit(workspace);
    workspace.hasLostRecord = hadLostRecord;
    if (!(await resumeSubmission(workspace))) await updateToHead(workspace);
    workspace.hasLostRecord = false;
    removeFile(workspace.own("journal.json"));
    removeSubmission(workspace);
    workspace.unflushed.add(workspace.own(""));
  }
  if (state.head.commit) await forgetLostHistory(git, state.head.commit);
  await workspace.saveState();
  return true;
}

/** Keeps staged files that have no journal: one may be a writer's file that was on its way to a new name. */
function keepStage(workspace: Workspace): boolean {
  const stage = workspace.own("stage");
  if (!existsSync(stage) || filesBelow(stage, "").length === 0) return false;
  const keptDir = discardedFolder();
  setAside(workspace.root, ".git/cairn/stage", keptDir);
  for (const path of filesBelow(workspace.root, keptDir)) workspace.repairs.discarded.add(path);
  workspace.repairs.save();
  return true;
}

async function rebuildIndex(workspace: Workspace, all: Update | undefined): Promise<void> {
  const { git, state } = workspace;
  const fromGit = state.head.commit ? await indexOf(git, state.head.commit) : undefined;
  const entries = fromGit || !all || state.head.isLost ? new Map() : await entriesFromServer(workspace, all);
  await workspace.replaceIndex(new IndexFile(fromGit).with(entries));
}

/** The head's files, less what has changed since the checkout's position. */
async function entriesFromServer(workspace: Workspace, first: Update) {
  for (let tries = 0, all = first; tries < MAX_TRIES; tries++, all = await requestAllFiles(workspace)) {
    const since = await requestUpdate(workspace);
    if (since.head.seq !== all.head.seq) continue;
    const entries = new Map<string, IndexEntry | undefined>();
    for (const { path, after } of all.files) entries.set(path, after && { version: after });
    for (const { path, before } of since.files) entries.set(path, before && { version: before });
    return entries;
  }
  throw new CairnError("unavailable", "The project keeps changing while this checkout is repaired.", {
    hint: "Try again shortly.",
  });
}
