import { groupBy } from "../../../collections/group-by.ts";
import type { Blobs } from "../../../merge/files/rebase.ts";
import { ATTRIBUTES } from "../../../model/attributes.ts";
import type { Violation } from "../../../model/errors.ts";
import { byPath, foldersAbove, RESERVED_NAMES, splitPath } from "../../../model/paths.ts";
import { sameVersion, type Version } from "../../../model/version.ts";
import { readText } from "../../../system/files.ts";
import { FolderCache, keepsFolderTimes } from "../../folder/folder-cache.ts";
import { type LocalEdit, OBSTACLES, whyNotSavable } from "../../folder/local-edit.ts";
import { CLOCK_SLACK_MS, halfWritten, OpenFiles } from "../../folder/open-files.ts";
import type { Skipped } from "../../folder/skip-rules.ts";
import { databaseOf, isSideFile, SIDE_FILE } from "../../folder/sqlite.ts";
import type { Names, Walked } from "../../folder/walk.ts";
import { walk } from "../../folder/walk.ts";
import { lockFolderOf, setupList } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";

export interface Scan {
  /** What a submit would save. */
  edits: LocalEdit[];
  skipped: Skipped[];
  /** Those of `skipped` that the contract would refuse. */
  refused: Violation[];
  /** Large files that were written again, with the bytes that they have at the head. */
  sameLarge: string[];
}

/** Finds the writer's own work. `named` paths are looked at even where a rule would leave them out. */
export async function scan(workspace: Workspace, named: string[] = []): Promise<Scan> {
  const { root, blobs, state } = workspace;
  const startedAt = new Date(Date.now() - CLOCK_SLACK_MS);
  const openFiles = new OpenFiles(root);
  // Git looks at every file's times while we list the folders.
  const [touched, { added, gone, skipped: passedOver }] = await Promise.all([
    workspace.git.touchedFiles(workspace.own("index")),
    (async () => listNames(workspace, named))(),
    (async () => openFiles.prepare())(),
  ]);
  const fromSetup = new Set(passedOver.length > 0 ? readText(setupList(root))?.split("\n") : []);
  const skipped = passedOver.filter(({ path }) => !fromSetup.has(path));
  const result: Scan = { edits: [], skipped, refused: [], sameLarge: [] };
  const isGone = new Set(gone);
  const isAdded = new Set(added);
  // A database's newest rows may be in its side files alone.
  const databases = skipped.flatMap(({ path, reason }) => (reason === SIDE_FILE ? databaseOf(path) : []));
  const candidates = new Set([...touched, ...workspace.paths.bases.keys(), ...gone, ...added, ...databases]);
  for (const path of [...candidates].sort()) {
    const indexed = workspace.index.get(path);
    const isThere = !isGone.has(path) && (isAdded.has(path) || workspace.baseOf(path));
    const mine = isThere ? await workspace.read(path) : undefined;
    if (typeof mine === "object") await workspace.oldBuffers?.review(path, mine);
    const base = workspace.baseOf(path);
    const isAsIndexed = typeof mine === "object" && sameVersion(mine.version, indexed);
    if (typeof mine === "object" && path === ATTRIBUTES) blobs.remember(mine.version.oid, mine.blob);
    if (isAsIndexed && mine.large && !workspace.paths.bases.has(path) && !databases.includes(path))
      result.sameLarge.push(path);
    if (indexed)
      workspace.indexUpdates.set(path, { version: indexed, stats: isAsIndexed ? mine.stats : undefined });

    if (typeof mine === "string") skipped.push({ path, reason: OBSTACLES[mine] });
    else if (
      sameVersion(mine?.version, base) ||
      (path === ATTRIBUTES && (await differOnlyInBlock(blobs, base, mine?.version)))
    )
      continue;
    else if (mine && isSideFile(root, path)) skipped.push({ path, reason: SIDE_FILE });
    else {
      const refusal = mine && whyNotSavable(path, mine, state.contract);
      if (refusal) result.refused.push(refusal);
      else result.edits.push({ path, base, mine: mine && blobs.hold(mine) });
    }
  }
  const busy = halfWritten(root, result.edits, openFiles);
  result.edits = result.edits.filter(({ path }) => !busy.has(path));
  for (const path of busy) skipped.push({ path, reason: OBSTACLES["being-written"] });
  for (const { path, detail } of result.refused) skipped.push({ path, reason: detail });
  skipped.sort(byPath);
  workspace.checkedAt ??= startedAt;
  return result;
}

/** Finds the files that were added or deleted. */
function listNames(workspace: Workspace, named: string[]): Walked {
  const { root, index, paths } = workspace;
  const options = { named, unlisted: [".git", ...RESERVED_NAMES] };
  // The cache says which folders match the index, so it cannot serve while a path has another base.
  if (paths.bases.size > 0 || !keepsFolderTimes(root))
    return walk(root, { ...options, known: withBases(workspace) });
  const cache = new FolderCache(root, workspace.folderCacheFile, lockFolderOf(root));
  const walked = walk(root, { ...options, known: (folder) => index.list(folder), cache });
  cache.save();
  return walked;
}

/** The index's names, corrected for the paths that have a base of their own. */
function withBases({ index, paths: { bases } }: Workspace): (folder: string) => Names {
  const byFolder = (paths: Iterable<string>) => groupBy(paths, (path) => splitPath(path)[0]);
  const lagging = byFolder(bases.keys());
  const above = byFolder(new Set([...bases].flatMap(([path, base]) => (base ? foldersAbove(path) : []))));
  return (folder) => {
    const indexed = index.list(folder);
    const [files, folders] = [new Set(indexed.files), new Set(indexed.folders)];
    for (const path of lagging.get(folder) ?? [])
      files[bases.get(path) ? "add" : "delete"](splitPath(path)[1]);
    for (const path of above.get(folder) ?? []) folders.add(splitPath(path)[1]);
    return { files: [...files], folders: [...folders] };
  };
}

/** Whether two versions of `.gitattributes` differ only in the block that the server writes, which is no edit. */
export async function differOnlyInBlock(
  blobs: Blobs,
  one: Version | undefined,
  other: Version | undefined,
): Promise<boolean> {
  const { ownAttributes } = await import("../../../merge/files/rebase-edits.ts");
  return sameVersion(await ownAttributes(one, blobs), await ownAttributes(other, blobs));
}
