import { groupBy } from "../../../collections/group-by.ts";
import { foldersAbove, RESERVED_NAMES, splitPath } from "../../../model/paths.ts";
import { keepsFolderTimes, QuietFolders } from "../../folder/quiet-folders.ts";
import { type Names, type Walked, walk } from "../../folder/walk.ts";
import { turnsFolder } from "../state/lock.ts";
import type { Workspace } from "../state/workspace.ts";

/** Finds the names that have come and gone. */
export function walkCheckout(workspace: Workspace, named: string[]): Walked {
  const { root, index, paths } = workspace;
  const options = { named, unlisted: [".git", ...RESERVED_NAMES] };
  // A folder is quiet only as against the index.
  if (paths.bases.size > 0 || !keepsFolderTimes(root))
    return walk(root, { ...options, known: withBases(workspace) });
  const quiet = new QuietFolders(root, workspace.quietFoldersFile, turnsFolder(root));
  const walked = walk(root, { ...options, known: (folder) => index.list(folder), quiet });
  quiet.save();
  return walked;
}

/** A path that lags behind the head is known if it has a base. */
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
