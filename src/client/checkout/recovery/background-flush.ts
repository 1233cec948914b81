// A first checkout does not wait for its many files to reach the disk. It leaves a marker that holds the id of this
// boot, and a background process flushes the files and then removes it. So a marker from another boot means that
// the power may have failed in between.
import { spawn } from "node:child_process";
import { statSync, writeFileSync } from "node:fs";
import { PARSED_FOLDER } from "../../../model/paths.ts";
import { bun } from "../../../system/bun-api.ts";
import { quietly, readText, removeFile } from "../../../system/files.ts";
import { bootId } from "../../../system/process-mark.ts";
import { filesBelow } from "../../folder/disk.ts";
import { keepsFolderTimes } from "../../folder/folder-cache.ts";
import type { LocalFile } from "../../folder/local-file.ts";
import { forgetTexts } from "../derived/parsed-text.ts";
import { ownFolder } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";

const MARKER = "unflushed";
/** Fewer files are flushed about as soon as a process is started. */
const MIN_FILES = 20;
/** A marker older than this has probably lost its process, as when a container ends. */
const OVERDUE_MS = 5000;

/** Only on Linux's local file systems: elsewhere a boot id is missing, or says nothing about the disk. */
export function deferFlush(workspace: Workspace): boolean {
  const boot = bootId();
  if (!boot || workspace.index.size < MIN_FILES || !keepsFolderTimes(workspace.root)) return false;
  writeFileSync(workspace.own(MARKER), boot);
  workspace.unflushed.addWithName(ownFolder(workspace.root), MARKER);
  workspace.defersFlush = true;
  return true;
}

export function startBackgroundFlush(root: string): void {
  const script = `sync -f . && rm -f ${MARKER} && sync .`;
  const options = { cwd: ownFolder(root), detached: true };
  // If it cannot run, a later command finds the marker overdue.
  if (bun)
    quietly(() =>
      bun?.spawn(["sh", "-c", script], { ...options, stdio: ["ignore", "ignore", "ignore"] }).unref(),
    );
  else
    spawn("sh", ["-c", script], { ...options, stdio: "ignore" })
      .on("error", () => {})
      .unref();
}

/** Does what the background process has left undone. After a reboot, it first checks every file. */
export async function finishBackgroundFlush(workspace: Workspace): Promise<void> {
  const { root, unflushed } = workspace;
  const marker = workspace.own(MARKER);
  const stats = statSync(marker, { throwIfNoEntry: false });
  const boot = stats && !workspace.defersFlush ? readText(marker) : undefined;
  if (!stats || boot === undefined) return;
  if (boot !== bootId()) await checkEveryFile(workspace);
  else if (Math.abs(Date.now() - stats.mtimeMs) < OVERDUE_MS) return;
  for (const path of [...workspace.index.paths(), ...filesBelow(root, PARSED_FOLDER)])
    unflushed.addWithName(root, path);
  await workspace.saveState();
  removeFile(marker);
  unflushed.add(ownFolder(root));
  await unflushed.flush();
}

async function checkEveryFile(workspace: Workspace): Promise<void> {
  const { restoreTornFiles } = await import("./torn-files.ts");
  const { forgetBase } = await import("./lost-bases.ts");
  const isRemnant = ({ start }: LocalFile, base: Buffer) =>
    start.every((byte, at) => byte === 0 || byte === base[at]);
  const edited = await restoreTornFiles(workspace, (_, mine, base) => !mine || isRemnant(mine, base));
  // The edit may have been made to a torn file, so it becomes a conflict.
  for (const path of edited) forgetBase(workspace, path);
  forgetTexts(workspace);
}
