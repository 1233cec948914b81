import { batchesOf, eachInTurns, mapInTurns, sortInTurns } from "../collections/turns.ts";
import { contractError } from "../model/contract.ts";
import { byPath, joinPath, MAX_PATH_BYTES } from "../model/paths.ts";
import { type Difference, EMPTY_TREE, FOLDER, type Version } from "../model/version.ts";
import type { Objects } from "./objects.ts";

export interface TreeDiff {
  files: Difference[];
  /** The tree objects that only the later side has. */
  newTrees: Set<string>;
}

/** A folder with the ids of its two trees. */
interface ChangedFolder {
  path: string;
  before: string;
  after: string;
}

const FOLDERS_AT_ONCE = 16;

/** A project's files at one commit. */
export class Snapshot {
  constructor(
    readonly objects: Objects,
    readonly commit: string | null,
    readonly tree: string,
  ) {}

  /** A null commit is the empty project. */
  static async at(objects: Objects, commit: string | null): Promise<Snapshot> {
    return new Snapshot(objects, commit, commit ? (await objects.commit(commit)).tree : EMPTY_TREE);
  }

  /** The file or folder at a path; "" is the root. */
  async entry(path: string): Promise<Version | undefined> {
    let entry: Version | undefined = { mode: FOLDER, oid: this.tree };
    for (const name of path === "" ? [] : path.split("/")) {
      if (entry?.mode !== FOLDER) return undefined;
      entry = (await this.objects.tree(entry.oid)).get(name);
    }
    return entry;
  }

  async file(path: string): Promise<Version | undefined> {
    return path === "" ? undefined : asFile(await this.entry(path));
  }

  /** One folder as if it were the root. Empty if there is no such folder. */
  async inside(folder: string): Promise<Snapshot> {
    return new Snapshot(this.objects, null, treeOf(await this.entry(folder)));
  }

  /** Every file, by path. */
  async files(): Promise<Map<string, Version>> {
    const { files } = await this.changesSince(new Snapshot(this.objects, null, EMPTY_TREE));
    return new Map(files.map(({ path, after }) => [path, after as Version]));
  }

  /**
   * Reads only the folders that differ. The two sides may lie in different repositories.
   * `maxEntries` bounds the work on trees that nobody has checked yet.
   */
  async changesSince(earlier: Snapshot, maxEntries = Infinity): Promise<TreeDiff> {
    const diff: TreeDiff = { files: [], newTrees: new Set() };
    let entriesSeen = 0;
    const check = (path: string) => {
      if (++entriesSeen > maxEntries || path.length > MAX_PATH_BYTES) throw treeTooLarge(path);
    };
    const compare = async (folder: ChangedFolder): Promise<void> => {
      if (folder.after !== folder.before && folder.after !== EMPTY_TREE) diff.newTrees.add(folder.after);
      const folders = await this.compareFolder(earlier, folder, diff.files, check);
      // All at once, a forged tree would have every entry waiting in memory.
      await mapInTurns(folders, compare, Number.isFinite(maxEntries) ? 1 : FOLDERS_AT_ONCE);
    };
    await compare({ path: "", before: earlier.tree, after: this.tree });
    return { ...diff, files: await sortInTurns(diff.files, byPath) };
  }

  /** The same files in no fixed order, in batches of up to `size`. Only a few folders' files are in memory at once. */
  async *batchesSince(earlier: Snapshot, size: number): AsyncGenerator<Difference[]> {
    const waiting = [{ path: "", before: earlier.tree, after: this.tree }];
    let files: Difference[] = [];
    while (waiting.length > 0) {
      const compare = (folder: ChangedFolder) => this.compareFolder(earlier, folder, files);
      const inner = await Promise.all(waiting.splice(0, FOLDERS_AT_ONCE).map(compare));
      for (const folder of inner.flat()) waiting.push(folder);
      if (files.length < size && waiting.length > 0) continue;
      yield* batchesOf(files, size);
      files = [];
    }
  }

  /** Adds the folder's own files that differ to `files`, and returns the folders in it that differ. */
  private async compareFolder(
    earlier: Snapshot,
    folder: ChangedFolder,
    files: Difference[],
    check?: (path: string) => void,
  ): Promise<ChangedFolder[]> {
    if (folder.before === folder.after) return [];
    const [was, is] = await Promise.all([
      earlier.objects.tree(folder.before),
      this.objects.tree(folder.after),
    ]);
    const folders: ChangedFolder[] = [];
    await eachInTurns(await is.changesSince(was), ([name, before, after]) => {
      const path = joinPath(folder.path, name);
      check?.(path);
      if (asFile(before) || asFile(after)) files.push({ path, before: asFile(before), after: asFile(after) });
      if (treeOf(before) !== treeOf(after))
        folders.push({ path, before: treeOf(before), after: treeOf(after) });
    });
    return folders;
  }
}

/** An empty folder, which only a forged push can hold, counts as a file so that the contract sees it. */
function asFile(entry?: Version): Version | undefined {
  return entry?.mode === FOLDER && entry.oid !== EMPTY_TREE ? undefined : entry;
}

function treeOf(entry?: Version): string {
  return entry?.mode === FOLDER ? entry.oid : EMPTY_TREE;
}

function treeTooLarge(path: string) {
  return path.length > MAX_PATH_BYTES
    ? contractError([{ path, rule: "path", detail: `a path may have ${MAX_PATH_BYTES} bytes` }])
    : contractError([
        { path: "", rule: "maxFiles", detail: "one commit changes far more than maxFiles files" },
      ]);
}
