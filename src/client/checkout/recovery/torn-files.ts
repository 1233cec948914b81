import { join } from "node:path";
import { foldersAbove } from "../../../model/paths.ts";
import { parsePointer } from "../../../model/pointer.ts";
import { SYMLINK, sameVersion } from "../../../model/version.ts";
import { fingerprint, statInside, statOf } from "../../folder/disk.ts";
import type { LocalFile } from "../../folder/local-file.ts";
import { clearStage, stagedFile, stageFiles } from "../apply/stage.ts";
import { discardedFolder, Swapper, setAside } from "../apply/swap.ts";
import type { Workspace } from "../state/workspace.ts";
import { noteRepaired, type Repaired } from "./repair-report.ts";

/** File systems lose whole pages. */
const PAGE_BYTES = 4096;

type IsTorn = (path: string, mine: LocalFile | undefined, base: Buffer) => boolean;

/** Gives each working file that `isTorn` its base back. Returns the paths that still differ from their base. */
export async function restoreTornFiles(workspace: Workspace, isTorn: IsTorn): Promise<string[]> {
  const { root, index, paths, unflushed } = workspace;
  const torn = [];
  const differing = new Set<string>();
  // A torn file may have the size and times that the index expects, so all are read.
  for (const path of new Set([...index.paths(), ...paths.bases.keys()])) {
    const version = workspace.baseOf(path);
    const mine = await workspace.read(path);
    if (!version || typeof mine === "string" || sameVersion(mine?.version, version)) continue;
    differing.add(path);
    const base = await workspace.blobs.read(version.oid).catch(() => undefined);
    if (base && isTorn(path, mine, base))
      torn.push({ path, version, mine, file: stagedFile(workspace, torn.length) });
  }
  if (torn.length === 0) return [...differing];
  clearStage(workspace);
  await stageFiles(workspace, torn);
  await unflushed.flush();
  const swapper = new Swapper(root);
  const keptDir = discardedFolder();
  const report: Repaired = { repaired: [], discarded: [] };
  for (const { path, mine, file } of torn) {
    const isKept = mine?.start.some((byte) => byte !== 0);
    if (isKept) setAside(root, path, join(keptDir, path));
    if (isKept) report.discarded.push(join(keptDir, path));
    if (swapper.put(path, isKept ? null : fingerprint(mine?.stats), file) === "done")
      report.repaired.push(path);
    unflushed.addName(root, path);
  }
  noteRepaired(workspace, report);
  await swapper.finish();
  await unflushed.flush();
  for (const path of report.repaired) differing.delete(path);
  return [...differing];
}

/** Empty, or the base with pages missing at its end or zero-filled. Of a large file only the start is compared. */
export function looksTorn({ start, stats, version }: LocalFile, base: Buffer): boolean {
  if (version.mode === SYMLINK) return false;
  const size = Number(stats.size);
  if (size === 0) return base.length > 0;
  if (start.every((byte) => byte === 0)) return size <= (parsePointer(base)?.size ?? base.length);
  const isCut = size < base.length && size % PAGE_BYTES === 0;
  const isSame = (byte: number, at: number) => byte === base[at];
  const hasHole = size <= base.length && !base.includes(0) && start.includes(0);
  return (isCut || hasHole) && start.every((byte, at) => isSame(byte, at) || (hasHole && byte === 0));
}

/** Missing, although its folder shows no deletion since Cairn last wrote, at `writtenAt`. */
export function hasVanished(root: string, path: string, writtenAt: number | undefined): boolean {
  if (writtenAt === undefined || statInside(root, path)) return false;
  const folders = ["", ...foldersAbove(path)].map((folder) => statOf(join(root, folder)));
  return Number(folders.findLast(Boolean)?.mtimeNs) / 1e6 <= writtenAt;
}
