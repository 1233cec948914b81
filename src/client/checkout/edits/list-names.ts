import { groupBy } from "../../../collections/group-by.ts";
import { foldersAbove, RESERVED_NAMES, splitPath } from "../../../model/paths.ts";
import { FolderCache, keepsFolderTimes } from "../../folder/folder-cache.ts";
import { type Names, type Walked, walk } from "../../folder/walk.ts";
import { lockFolderOf } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";

/** Finds the files that were added or deleted. */
export function listNames(workspace: Workspace, named: string[]): Walked {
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
