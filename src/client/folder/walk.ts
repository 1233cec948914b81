import type { Dirent } from "node:fs";
import { UNFINISHED_DOWNLOAD } from "../../model/litter.ts";
import { foldersAbove, joinPath, pathViolation } from "../../model/paths.ts";
import { ignoring, unlessMissing } from "../../system/files.ts";
import { sortedEntries, statOf } from "./disk.ts";
import type { FolderCache } from "./folder-cache.ts";
import { EMPTY_FOLDER, IGNORED, type Skipped, SkipRules } from "./skip-rules.ts";
import { isSideFile, SIDE_FILE } from "./sqlite.ts";

/** The names directly in one folder. */
export interface Names {
  files: string[];
  folders: string[];
}

interface WalkOptions {
  /** What the project holds already. No rule leaves that out. */
  known?(folder: string): Names;
  /** Paths that the writer asked for by name. */
  named?: string[];
  /** Names at the root that are left out without being listed as skipped. */
  unlisted?: string[];
  cache?: FolderCache;
}

export interface Walked {
  added: string[];
  /** Known files that no folder lists. */
  gone: string[];
  skipped: Skipped[];
}

/** What a folder passes on to its contents. With `skipReason` it is entered only to reach something that is named. */
interface Inherited {
  skipReason?: string;
  obeysGitignore: boolean;
}

/** Lists a folder by names alone, without looking into any file. */
export function walk(root: string, options: WalkOptions = {}): Walked {
  const { known = () => ({ files: [], folders: [] }), named = [], unlisted = [], cache } = options;
  const isNamed = new Set(named);
  const isAboveNamed = new Set(named.flatMap(foldersAbove));
  const rules = new SkipRules(root);
  const walked: Walked = { added: [], gone: [], skipped: [] };
  const skip = (path: string, reason: string) => void walked.skipped.push({ path, reason });

  const visit = (folder: string, inherited: Inherited): void => {
    for (const name of cache?.foldersIn(folder) ?? listAgain(folder, inherited)) {
      const path = joinPath(folder, name);
      if (isNamed.has(path)) visitUnknown(path, true, inherited);
      else visit(path, inherited);
    }
  };

  /** Returns the known folders in it. */
  const listAgain = (folder: string, inherited: Inherited): string[] => {
    const entries = list(`${root}/${folder}`);
    const names = known(folder);
    const isEmpty = entries?.length === 0 && names.files.length + names.folders.length === 0 && folder !== "";
    if (!entries || isEmpty) {
      skip(folder, entries ? EMPTY_FOLDER : "it cannot be read");
      return [];
    }
    const { unknown, folders, missing } = compare(entries, names);
    const added = folder === "" ? unknown.filter(({ name }) => !unlisted.includes(name)) : unknown;
    if (added.length + missing.files.length + missing.folders.length === 0) cache?.note(folder, folders);
    addGone(folder, missing);
    for (const entry of added) visitUnknown(joinPath(folder, entry.name), entry.isDirectory(), inherited);
    return folders;
  };

  const visitUnknown = (path: string, isFolder: boolean, inherited: Inherited): void => {
    const refusal =
      pathViolation(path)?.detail ?? (!isFolder && isSideFile(root, path) ? SIDE_FILE : undefined);
    const isIgnored = () => inherited.obeysGitignore && rules.isIgnored(path, isFolder);
    const skipReason =
      refusal ?? inherited.skipReason ?? rules.litter(path, isFolder) ?? (isIgnored() ? IGNORED : undefined);
    if (refusal) skip(path, refusal);
    else if (isNamed.has(path) && isFolder)
      visit(path, { obeysGitignore: inherited.obeysGitignore && !isIgnored() });
    else if (skipReason && !isNamed.has(path) && !isAboveNamed.has(path)) skip(path, skipReason);
    else if (isFolder) visit(path, { ...inherited, skipReason });
    else walked.added.push(path);
  };

  const addGone = (folder: string, { files, folders }: Names): void => {
    for (const name of files) walked.gone.push(joinPath(folder, name));
    for (const name of folders) addGone(joinPath(folder, name), known(joinPath(folder, name)));
  };

  visit("", { obeysGitignore: true });
  const reserved = reservedByDownloads(root, walked).filter((path) => !isNamed.has(path));
  for (const path of reserved) skip(path, UNFINISHED_DOWNLOAD);
  return { ...walked, added: walked.added.filter((path) => !reserved.includes(path)) };
}

/** Firefox keeps an empty `a.pdf` while it writes `a.pdf.part` or `a.Xy3_k9Qz.pdf.part`. */
function reservedByDownloads(root: string, { added, skipped }: Walked): string[] {
  const parts = skipped.flatMap(({ path }) => (path.endsWith(".part") ? path.slice(0, -".part".length) : []));
  const names = new Set(parts.flatMap((path) => [path, path.replace(/\.[\w-]{8}(?=\.[^/]+$)/, "")]));
  return added.filter((path) => names.has(path) && statOf(`${root}/${path}`)?.size === 0n);
}

/** Both lists are usually the same files in the same order, so only what is out of step is looked up. */
function compare(entries: Dirent[], known: Names): { unknown: Dirent[]; folders: string[]; missing: Names } {
  let matched = 0;
  const outOfStep = [];
  for (const entry of entries) {
    if (entry.name === known.files[matched] && !entry.isDirectory()) matched++;
    else outOfStep.push(entry);
  }
  const unseenFiles = new Set(known.files.slice(matched));
  const unseenFolders = new Set(known.folders);
  const unknown = outOfStep.filter(
    (entry) => !(entry.isDirectory() ? unseenFolders : unseenFiles).delete(entry.name),
  );
  return {
    unknown,
    folders: known.folders.filter((name) => !unseenFolders.has(name)),
    missing: { files: [...unseenFiles], folders: [...unseenFolders] },
  };
}

/** Undefined for a folder that is closed to us, whose files must not pass for deleted. */
function list(dir: string): Dirent[] | undefined {
  const read = () => unlessMissing(() => sortedEntries(dir)) ?? [];
  return ignoring(["EACCES", "EPERM", "EIO"], read);
}
