import { join } from "node:path";
import { splitPath } from "../../../model/paths.ts";
import { parsePointer } from "../../../model/pointer.ts";
import { SYMLINK, sameVersion, type Version } from "../../../model/version.ts";
import { readWholeJson, removeFile, replaceFile } from "../../../system/files.ts";
import { statOf } from "../../folder/disk.ts";
import type { LocalFile } from "../../folder/local-file.ts";
import type { Workspace } from "../state/workspace.ts";

/** A working file as it was before a sync replaced it. An editor may still hold it. */
export interface Replaced {
  version: Version;
  /** What it had been edited from, if it held unsaved edits. */
  base?: Version | null;
  atMs: number;
  /** An editor's lock file lay beside it. */
  wasOpen?: boolean;
}

export interface FileHistory {
  /** Oldest first. */
  replaced: Replaced[];
  /** The id of a version that needs no look: Cairn wrote it, or the writer chose it. */
  accepted?: string;
  /** Some program has edited the newest version, so it has been read. */
  isSeen?: boolean;
  isInConflict?: boolean;
}

const FILE_NAME = "replaced.json";
const KEPT_MS = 7 * 24 * 3600 * 1000;
const VERSIONS_KEPT = 50;
const FILES_KEPT = 5000;

/** The versions that a watch has lately replaced. They outlast the watch, as an editor does. */
export class ReplacedFiles {
  readonly histories = new Map<string, FileHistory>();

  constructor(private readonly workspace: Workspace) {
    const stored = readWholeJson<[string, FileHistory][]>(workspace.own(FILE_NAME)) ?? [];
    for (const [path, history] of stored) {
      const replaced = history.replaced.filter(({ atMs }) => Date.now() - atMs < KEPT_MS);
      if (replaced.length > 0) this.histories.set(path, { ...history, replaced });
    }
    if (stored.length > 0 && this.histories.size === 0) removeFile(workspace.own(FILE_NAME));
  }

  add(path: string, file: LocalFile, fields: Omit<FileHistory, "replaced">): void {
    const { git, index, root } = this.workspace;
    const { version, blob, large } = file;
    if (version.mode === SYMLINK || (!large && parsePointer(blob))) return;
    if (version.oid !== index.get(path)?.oid) git.writeObject(version.oid, "blob", blob);
    const base = this.workspace.baseOf(path);
    const replaced =
      this.histories.get(path)?.replaced.filter((one) => one.version.oid !== version.oid) ?? [];
    replaced.push({
      version,
      base: sameVersion(base, version) ? undefined : (base ?? null),
      atMs: Date.now(),
      wasOpen: hasLockFile(root, path) || undefined,
    });
    // The oldest stays: an editor that was opened before the watch began holds that one.
    if (replaced.length > VERSIONS_KEPT) replaced.splice(1, 1);
    this.histories.delete(path);
    this.histories.set(path, { replaced, ...fields });
  }

  save(): void {
    replaceFile(this.workspace.own(FILE_NAME), JSON.stringify([...this.histories].slice(-FILES_KEPT)));
  }
}

/** Knows the lock files of Vim, Emacs and Kate. A file that Office has open is not replaced. */
function hasLockFile(root: string, path: string): boolean {
  const [folder, name] = splitPath(path);
  const names = [`.${name}.swp`, `.#${name}`, `.${name}.kate-swp`];
  return names.some((lock) => statOf(join(root, folder, lock)));
}
