import { eachInTurns, mapInTurns, sortInTurns } from "../collections/turns.ts";
import { contractError } from "../model/contract.ts";
import { byPath, joinPath, MAX_PATH_BYTES } from "../model/paths.ts";
import { type Difference, EMPTY_TREE, FOLDER, type Version } from "../model/version.ts";
import type { Objects } from "./objects.ts";

export interface TreeDiff {
  files: Difference[];
  /** The tree objects that only the later side has. */
  newTrees: Set<string>;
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
    const compare = async (folder: string, beforeOid: string, afterOid: string): Promise<void> => {
      if (beforeOid === afterOid) return;
      if (afterOid !== EMPTY_TREE) diff.newTrees.add(afterOid);
      const [was, is] = await Promise.all([earlier.objects.tree(beforeOid), this.objects.tree(afterOid)]);
      const folders: [string, string, string][] = [];
      await eachInTurns(await is.changesSince(was), ([name, before, after]) => {
        const path = joinPath(folder, name);
        if (++entriesSeen > maxEntries || path.length > MAX_PATH_BYTES) throw treeTooLarge(path);
        if (asFile(before) || asFile(after))
          diff.files.push({ path, before: asFile(before), after: asFile(after) });
        if (treeOf(before) !== treeOf(after)) folders.push([path, treeOf(before), treeOf(after)]);
      });
      // All at once, a forged tree would have every entry waiting in memory.
      await mapInTurns(
        folders,
        (sides) => compare(...sides),
        Number.isFinite(maxEntries) ? 1 : FOLDERS_AT_ONCE,
      );
    };
    await compare("", earlier.tree, this.tree);
    return { ...diff, files: await sortInTurns(diff.files, byPath) };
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
