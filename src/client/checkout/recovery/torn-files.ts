import { join } from "node:path";
import { foldersAbove } from "../../../model/paths.ts";
import { parsePointer } from "../../../model/pointer.ts";
import { SYMLINK, sameVersion } from "../../../model/version.ts";
import { fingerprint, statInside, statOf } from "../../folder/disk.ts";
import type { LocalFile } from "../../folder/local-file.ts";
import { replaceFiles } from "../apply/stage.ts";
import { keepCopy } from "../apply/swap.ts";
import type { Workspace } from "../state/workspace.ts";

/** File systems lose whole pages. */
const PAGE_BYTES = 4096;

type IsTorn = (path: string, mine: LocalFile | undefined, base: Buffer) => boolean;

/** Gives each working file that `isTorn` its base back. Returns the paths that still differ from their base. */
export async function restoreTornFiles(workspace: Workspace, isTorn: IsTorn): Promise<string[]> {
  const { index, paths, repairs } = workspace;
  const torn = [];
  const differing = new Set<string>();
  // A torn file may have the size and times that the index expects, so all are read.
  for (const path of new Set([...index.paths(), ...paths.bases.keys()])) {
    const version = workspace.baseOf(path);
    const mine = await workspace.read(path);
    if (!version || typeof mine === "string" || sameVersion(mine?.version, version)) continue;
    differing.add(path);
    const base = await workspace.blobs.read(version.oid).catch(() => undefined);
    if (!base || !isTorn(path, mine, base)) continue;
    torn.push({ path, version, expected: fingerprint(mine?.stats) });
    if (mine?.start.some((byte) => byte !== 0)) keepCopy(workspace.git, path, repairs.discardTo(path));
  }
  for (const { path } of await replaceFiles(workspace, torn)) {
    repairs.repaired.add(path);
    differing.delete(path);
  }
  repairs.save();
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
export function wasLostByDisk(root: string, path: string, writtenAt: number | undefined): boolean {
  if (writtenAt === undefined || statInside(root, path)) return false;
  const folders = ["", ...foldersAbove(path)].map((folder) => statOf(join(root, folder)));
  return Number(folders.findLast(Boolean)?.mtimeNs) / 1e6 <= writtenAt;
}
