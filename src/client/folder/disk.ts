import { type BigIntStats, type Dirent, lstatSync, readdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { CairnError } from "../../model/errors.ts";
import { foldersAbove } from "../../model/paths.ts";
import { ignoring } from "../../system/files.ts";

export function statOf(file: string): BigIntStats | undefined {
  return ignoring(["ENOTDIR", "ENAMETOOLONG"], () =>
    lstatSync(file, { bigint: true, throwIfNoEntry: false }),
  );
}

/** Changes whenever the file does. Null stands for no file. */
export function fingerprint(stats: BigIntStats | undefined): string | null {
  return stats && !stats.isDirectory()
    ? `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}`
    : null;
}

/** The file or link that stands where `path` needs a folder. Nothing is read or written through a link. */
export function blockerAbove(root: string, path: string): string | undefined {
  return foldersAbove(path).find((folder) => statOf(join(root, folder))?.isDirectory() === false);
}

export function statInside(root: string, path: string): BigIntStats | undefined {
  return blockerAbove(root, path) === undefined ? statOf(join(root, path)) : undefined;
}

/** Removes the folders above `path` that hold nothing any more. */
export function pruneAbove(root: string, path: string): void {
  for (const folder of foldersAbove(path).reverse()) if (!removeIfEmpty(join(root, folder))) return;
}

/** Removes a folder that holds nothing but folders, and says whether it did. */
export function removeIfNoFiles(dir: string): boolean {
  const entries = readdirSync(dir, { withFileTypes: true });
  return (
    entries.every((entry) => entry.isDirectory() && removeIfNoFiles(join(dir, entry.name))) &&
    removeIfEmpty(dir)
  );
}

/** The files at or below `path`. */
export function filesBelow(
  root: string,
  path: string,
  skip: (path: string) => boolean = () => false,
): string[] {
  if (!statOf(join(root, path))?.isDirectory()) return [path];
  return sortedEntries(join(root, path)).flatMap((entry) => {
    const inner = join(path, entry.name);
    if (skip(inner)) return [];
    return entry.isDirectory() ? filesBelow(root, inner, skip) : [inner];
  });
}

/** Node sorts a folder's entries by itself, and Bun does not. */
export function sortedEntries(dir: string): Dirent[] {
  return readdirSync(dir, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
}

export function noSuchPath(path: string): CairnError {
  return new CairnError("not-found", `There is no file or folder ${JSON.stringify(path)}.`, {
    hint: "Names are taken literally, from the current folder. Check it with `ls`.",
  });
}

function removeIfEmpty(dir: string): boolean {
  // Someone's shell may be standing in it.
  if (dir === process.cwd()) return false;
  try {
    rmdirSync(dir);
    return true;
  } catch {
    return false;
  }
}
