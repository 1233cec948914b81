import { hash } from "node:crypto";
import { Budget } from "../../../merge/budget.ts";
import { sameVersion, type Version } from "../../../model/version.ts";
import { statInside } from "../../folder/disk.ts";
import type { LocalEdit } from "../../folder/local-edit.ts";
import type { LocalFile } from "../../folder/local-file.ts";
import type { Workspace } from "../state/workspace.ts";
import { forgetFiles, type OwnFile } from "./records.ts";

const STEPS_PER_MERGE = 300_000_000;

/** Gives each file the name that it has now, once a sync has followed a move. */
export function followMoves(workspace: Workspace): void {
  for (const file of (workspace.state.proposals ?? []).flatMap(({ files }) => files)) {
    const { path, movedTo, formerPaths = [] } = file;
    if (movedTo === undefined || workspace.baseOf(path) || !workspace.baseOf(movedTo)) continue;
    Object.assign(file, { path: movedTo, movedTo: undefined, formerPaths: [...formerPaths, path] });
  }
}

/**
 * What the working file would be had nobody edited it since it was proposed: the proposed edit, on the path's present
 * base. Undefined when that cannot be told, as after a conflict.
 */
export async function proposedVersion(
  workspace: Workspace,
  { path, base, version: mine }: OwnFile,
): Promise<{ version?: Version } | undefined> {
  const theirs = workspace.baseOf(path);
  if (sameVersion(base, theirs) || sameVersion(mine, theirs)) return { version: mine };
  if (!theirs || !mine) return undefined;
  const { mergeVersions } = await import("../../../merge/files/merge-versions.ts");
  const outcome = await mergeVersions(path, { base, theirs, mine }, workspace.blobs, {
    budget: new Budget(STEPS_PER_MERGE),
  });
  return "merged" in outcome ? { version: outcome.merged } : undefined;
}

/**
 * The edits that a proposal holds, whatever their working files have become. A revision replaces the whole proposal, so
 * it needs these for the files that cannot be sent now. One that no longer merges with the head could not land, and goes.
 */
export async function asProposed(workspace: Workspace, files: OwnFile[]): Promise<LocalEdit[]> {
  const edits: LocalEdit[] = [];
  for (const file of files) {
    const { path } = file;
    const base = workspace.baseOf(path);
    const stats = statInside(workspace.root, path);
    const proposed = await proposedVersion(workspace, file);
    if (!proposed || !stats || sameVersion(base, proposed.version)) continue;
    const { version } = proposed;
    const blob = await workspace.blobs.bytesOf(version);
    const mine = version && { version, blob, start: blob, stats: { ...stats, size: BigInt(blob.length) } };
    edits.push({ path, base, mine });
  }
  return edits;
}

/** A merge gives real bytes, while a large working file is known by its pointer. */
export async function isVersion(
  { blobs }: Workspace,
  file: LocalFile | undefined,
  version?: Version,
): Promise<boolean> {
  if (sameVersion(file?.version, version)) return true;
  if (!file?.large || file.version.mode !== version?.mode) return false;
  return hash("sha256", await blobs.read(version.oid)) === file.large.oid;
}

/**
 * For a folder that is about to serve other work: forgets the open proposals, and lets the next sync replace
 * their files with the head's. Files that have been edited since stay.
 */
export async function leaveProposals(workspace: Workspace): Promise<void> {
  followMoves(workspace);
  for (const file of (workspace.state.proposals ?? []).flatMap(({ files }) => files)) {
    const [proposed, local] = [await proposedVersion(workspace, file), await workspace.load(file.path)];
    if (proposed && (await isVersion(workspace, local, proposed.version)))
      workspace.setBase(file.path, local?.version, "submitted");
  }
  forgetFiles(workspace.state, () => true);
  await workspace.saveState();
}
