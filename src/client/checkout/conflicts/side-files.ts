import { mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, extname, join, relative } from "node:path";
import type { Versions } from "../../../merge/merge-text.ts";
import { hasCode } from "../../../model/errors.ts";
import { CONFLICTS_FOLDER } from "../../../model/paths.ts";
import { FILE, type Version } from "../../../model/version.ts";
import { pruneAbove, statInside } from "../../folder/disk.ts";
import type { LocalFile } from "../../folder/local-file.ts";
import { stagedFile, stageFiles } from "../apply/stage.ts";
import { copyName, setAside } from "../apply/swap.ts";
import type { OpenConflict } from "../state/path-states.ts";
import type { Workspace } from "../state/workspace.ts";

export const SIDES = ["base", "theirs", "merged"] as const;
export type Side = (typeof SIDES)[number];

/** `notes/a.md` has its other versions in `_conflicts/notes/a.md/`, as `base.md`, `theirs.md` and `merged.md`. */
export function sideFile(path: string, side: Side): string {
  return `${CONFLICTS_FOLDER}/${path}/${side}${extname(path).slice(0, 16)}`;
}

/** The versions that the working file was compared with. After a move they have another name than it has. */
export function otherVersions(workspace: Workspace, { path, theirs, move }: OpenConflict) {
  return move ?? { to: path, base: workspace.baseOf(path), theirs: theirs ?? undefined };
}

/** Writes out the other versions of each conflict that lacks them. The working file is never touched. */
export async function showConflicts(workspace: Workspace): Promise<void> {
  const isThere = (path: string, side: string) => statInside(workspace.root, sideFile(path, side as Side));
  const lacking = workspace.paths.conflicts.filter(
    ({ path, shown }) => !shown || !Object.keys(shown).every((side) => isThere(path, side)),
  );
  if (lacking.length === 0) return;
  try {
    for (const conflict of lacking) await showConflict(workspace, conflict);
  } finally {
    await workspace.saveState();
  }
}

/** Removes the other versions of a conflict. One that somebody has edited moves into `keptDir` instead. */
export async function hideConflict(workspace: Workspace, conflict: OpenConflict, keptDir: string) {
  const { root } = workspace;
  const { path, shown, move } = conflict;
  for (const side of SIDES) {
    const name = sideFile(path, side);
    const file = await readSide(workspace, name, shown?.[side]);
    if (!file) continue;
    const holdsIt = (other: LocalFile | string | undefined) =>
      typeof other === "object" && typeof file === "object" && other.blob.equals(file.blob);
    const isRedundant =
      oidOf(file) === (shown?.[side] ?? null) || holdsIt(await workspace.read(move?.to ?? path));
    if (isRedundant) rmSync(join(root, name));
    else setAside(root, name, join(keptDir, name));
  }
  pruneAbove(root, sideFile(path, "base"));
}

async function showConflict(workspace: Workspace, conflict: OpenConflict): Promise<void> {
  const { root } = workspace;
  const { path } = conflict;
  const { to, base, theirs } = otherVersions(workspace, conflict);
  const mine = (await workspace.load(path))?.version;
  const merged = theirs && mine && (await markUpVersions(workspace, to, { base, theirs, mine }));
  const shown = { ...conflict.shown };
  const oids = {
    base: base?.oid,
    theirs: theirs?.oid,
    merged: merged ? workspace.blobs.write(merged) : undefined,
  };
  for (const side of SIDES) {
    const name = sideFile(path, side);
    const oid = oids[side];
    const there = await readSide(workspace, name, oid);
    if (there && shown[side]) continue;
    // It is left from an earlier conflict, and may hold somebody's work.
    if (there && oidOf(there) !== oid) setAside(root, name, copyName(root, name, "earlier"));
    delete shown[side];
    if (!oid) continue;
    await stageSide(workspace, oid);
    mkdirSync(dirname(join(root, name)), { recursive: true });
    renameSync(stagedFile(workspace, 0), join(root, name));
    workspace.unflushed.addWithName(root, name);
    shown[side] = oid;
  }
  conflict.shown = shown;
}

/** A link is shown as the text of its target, and a large file that the server has lost or damaged as its pointer. */
function stageSide(workspace: Workspace, oid: string): Promise<void> {
  const copy = workspace.blobs.largeCopy(oid);
  const copyOf = copy && relative(workspace.root, copy);
  const stage = (real: boolean) => stageFiles(workspace, [{ version: { oid, mode: FILE }, real, copyOf }]);
  return stage(true).catch((error) =>
    hasCode(error, "not-found", "damaged") ? stage(false) : Promise.reject(error),
  );
}

async function markUpVersions({ blobs }: Workspace, path: string, versions: Versions<Version>) {
  const { readContents } = await import("../../../merge/files/contents.ts");
  const contents = await readContents(path, versions, blobs);
  if ("reason" in contents) return undefined;
  const { markUpLarge } = await import("../../../merge/large/merge-large.ts");
  return markUpLarge(path, contents);
}

/** `written` is the id that the file has if nobody has edited it. */
function readSide(workspace: Workspace, name: string, written: string | undefined) {
  return workspace.read(name, written ? { oid: written, mode: FILE } : undefined);
}

function oidOf(file: LocalFile | string): string {
  return typeof file === "object" ? file.version.oid : file;
}
