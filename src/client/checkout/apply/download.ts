import { join } from "node:path";
import { contractError, damagedPointer } from "../../../model/contract.ts";
import { CairnError, firstFew } from "../../../model/errors.ts";
import { pathViolation, withinAny } from "../../../model/paths.ts";
import { couldBePointer, parsePointer } from "../../../model/pointer.ts";
import { blobId, SYMLINK, sameVersion } from "../../../model/version.ts";
import { blockerAbove, filesBelow, fingerprint, noSuchPath, statInside, statOf } from "../../folder/disk.ts";
import type { LocalFile } from "../../folder/local-file.ts";
import { isEditedPointer, pointerBehind } from "../edits/edited-pointer.ts";
import { scanToSave } from "../edits/left-out-moves.ts";
import { deletedPointers } from "../edits/packed-pointers.ts";
import { keepStagedWork } from "../git-interop/own-commits.ts";
import type { Workspace } from "../state/workspace.ts";
import { replaceFiles } from "./stage.ts";
import { discardedName, keepCopy } from "./swap.ts";

type Found = [path: string, file: LocalFile];

/** A file this small is read to see whether it is a pointer that someone has edited. */
const MAX_DAMAGED_BYTES = 1024 ** 2;

export interface Downloaded {
  paths: string[];
  /** Where pointers that had been edited are kept, outside the project. */
  discarded: string[];
}

/** Replaces pointers with the files that they stand for. An edited one is replaced only when it is named. */
export async function download(workspace: Workspace, scopes: string[]): Promise<Downloaded> {
  const named = new Set(scopes);
  await putBackPointers(workspace, scopes);
  const files = await readFiles(
    workspace,
    scopes,
    (path, size) => couldBePointer(size) || (named.has(path) && size < MAX_DAMAGED_BYTES),
  );
  const pointers = files.filter(([, { large, blob }]) => !large && parsePointer(blob));
  const discarded: string[] = [];
  for (const [path, file] of files) {
    if (!named.has(path) || !(await isEditedPointer(workspace, path, file))) continue;
    const blob = await pointerBehind(workspace, path, file.start);
    if (!blob) throw contractError([damagedPointer(path)], "Copy the pointer again from where it came from.");
    const copy = discardedName(path);
    keepCopy(workspace.git, path, copy);
    discarded.push(copy);
    pointers.push([path, { ...file, blob, version: { ...file.version, oid: blobId(blob) } }]);
  }
  const isFolder = (path: string) => statInside(workspace.root, path)?.isDirectory();
  await workspace.downloadedFolders.set(scopes.filter(isFolder), true);
  await workspace.downloadedFolders.readmit(scopes.filter((path) => !isFolder(path)));
  const damaged: string[] = [];
  const paths = await exchange(workspace, pointers, { real: true, onDamaged: (path) => damaged.push(path) });
  if (damaged.length > 0) throw damagedOnServer(damaged, { paths, discarded });
  return { paths, discarded };
}

function damagedOnServer(damaged: string[], { paths, discarded }: Downloaded): CairnError {
  const names = firstFew(damaged.map((path) => JSON.stringify(path)).sort());
  const sentences = [`The server's copy of ${names} is damaged or missing.`];
  if (paths.length > 0) sentences.push("The other files were downloaded.");
  if (discarded.length > 0) sentences.push(`Edited pointers are kept as ${firstFew(discarded)}.`);
  return new CairnError("damaged", sentences.join(" "), {
    hint: "Upload a sound copy again, or give it to `cairn mend FILE`.",
  });
}

/** Replaces the project's pointers in downloaded folders. The index tells which files could be one. */
export async function downloadMissing(workspace: Workspace): Promise<void> {
  const { root, index, paths, downloadedFolders, leftAsPointers } = workspace;
  const pointers: Found[] = [];
  // The index has no size for a file that has changed since Cairn wrote it.
  for (const path of index.pathsWithSize((size) => size === 0 || couldBePointer(size))) {
    if (!downloadedFolders.covers(path) || paths.stateOf(path) !== "current") continue;
    const file = couldBePointer(Number(statInside(root, path)?.size)) && (await workspace.read(path));
    if (typeof file !== "object" || file.large || !parsePointer(file.blob)) continue;
    if (sameVersion(file.version, index.get(path)) && file.version.mode !== SYMLINK)
      pointers.push([path, file]);
  }
  await exchange(workspace, pointers, { real: true, onDamaged: (path) => leftAsPointers.add(path) });
}

/** Brings back the deleted pointers that are named, and those in a named folder that have not merely moved. */
async function putBackPointers(workspace: Workspace, scopes: string[]): Promise<void> {
  const { root, blobs } = workspace;
  const folders = scopes.filter((path) => !workspace.baseOf(path) && !statInside(root, path)?.isFile());
  const deleted =
    folders.length > 0 ? await deletedPointers(workspace, (await scanToSave(workspace)).edits) : [];
  const wanted = [];
  for (const path of new Set([...scopes, ...deleted.map(({ path }) => path).filter(withinAny(folders))])) {
    const version = workspace.baseOf(path);
    if (!version || statInside(root, path) || blockerAbove(root, path)) continue;
    if (parsePointer(await blobs.read(version.oid))) wanted.push({ path, version, expected: null });
  }
  await replaceFiles(workspace, wanted);
}

/** Replaces large files with their pointers. A file that the server does not hold is kept. */
export async function evict(
  workspace: Workspace,
  scopes: string[],
): Promise<{ paths: string[]; kept: string[] }> {
  const large = (await readFiles(workspace, scopes, () => true)).filter(([, file]) => file.large);
  const isSaved = ([path, { version }]: Found) => version.oid === workspace.index.get(path)?.oid;
  const kept = large.filter((found) => !isSaved(found)).map(([path]) => path);
  const named = kept.find((path) => scopes.includes(path));
  if (named !== undefined) {
    throw new CairnError("failed", `${JSON.stringify(named)} has changes that are not saved.`, {
      hint: "Run `cairn submit` first.",
    });
  }
  // Before any file changes, or the next sync after a kill would download those again.
  await workspace.downloadedFolders.set(scopes, false);
  return { paths: await exchange(workspace, large.filter(isSaved), { real: false }), kept };
}

async function readFiles(
  workspace: Workspace,
  scopes: string[],
  mayMatter: (path: string, size: number) => boolean,
): Promise<Found[]> {
  const { root } = workspace;
  const typo = scopes.find((scope) => !statInside(root, scope));
  if (typo !== undefined) throw noSuchPath(typo);
  const found: Found[] = [];
  const isReserved = (path: string) => pathViolation(path) !== undefined;
  for (const path of new Set(scopes.flatMap((scope) => filesBelow(root, scope, isReserved)))) {
    const file = mayMatter(path, Number(statOf(join(root, path))?.size)) && (await workspace.read(path));
    if (typeof file === "object" && file.version.mode !== SYMLINK) found.push([path, file]);
  }
  return found;
}

/** Turns pointers into real files, or the other way round. */
async function exchange(
  workspace: Workspace,
  files: Found[],
  { real, onDamaged }: { real: boolean; onDamaged?: (path: string) => void },
): Promise<string[]> {
  if (files.length === 0) return [];
  for (const [, { version, blob }] of files) workspace.blobs.remember(version.oid, blob);
  const wanted = files.map(([path, { version, stats }]) => ({
    path,
    version,
    real,
    onDamaged: onDamaged && (() => onDamaged(path)),
    expected: fingerprint(stats),
  }));
  const replaced = await replaceFiles(workspace, wanted);
  for (const { path, version, stats } of replaced)
    if (sameVersion(version, workspace.index.get(path))) workspace.indexUpdates.set(path, { version, stats });
  const { git, state } = workspace;
  const forGit = replaced.length > 0 && git.isAt(state.head.commit);
  if (forGit && git.mayHaveStaged(state.head.commit)) await keepStagedWork(workspace);
  await workspace.saveIndex({ forGit });
  return replaced.map(({ path }) => path);
}
