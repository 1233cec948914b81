import { eachInTurns } from "../../collections/turns.ts";
import type { Snapshot } from "../../git/snapshot.ts";
import { foldersAbove, foldName, joinPath, splitPath } from "../../model/paths.ts";
import { type Difference, FOLDER, type Version } from "../../model/version.ts";

/** Two paths that cannot both exist. */
export interface Collision {
  path: string;
  other: string;
  kind: "file-and-folder" | "same-name";
}

interface Folder {
  entries: Map<string, Version>;
  /** Names by their folded form; built when first needed. */
  folded?: Map<string, string>;
}

/** The files that one change replaced. */
type Replaced = Map<string, Version | undefined>;

const CHANGES_REMEMBERED = 512;
const NEW_FOLDER = { mode: FOLDER, oid: "" };

/**
 * The head's tree in memory, with the changes that are being accepted. Folders are read once,
 * when a change first touches them, so a check costs what the change costs.
 */
export class Draft {
  private readonly folders = new Map<string, Folder>();
  private readonly recent: Replaced[] = [];
  private applied: [path: string, replaced: Version | undefined][] = [];

  constructor(
    private readonly start: Snapshot,
    /** The seq of the last change kept. */
    public seq: number,
  ) {}

  /** Reads the folders above these paths. The other methods see only what has been loaded. */
  async load(paths: Iterable<string>): Promise<void> {
    await eachInTurns(paths, (path) => this.folders.has(splitPath(path)[0]) || this.loadAbove(path));
  }

  async allPaths(folder = ""): Promise<string[]> {
    if (!this.folders.has(folder)) await this.loadFolder(folder);
    const entries = [...(this.folders.get(folder)?.entries ?? [])];
    const lists = entries.map(([name, { mode }]) => {
      const path = joinPath(folder, name);
      return mode === FOLDER ? this.allPaths(path) : [path];
    });
    return (await Promise.all(lists)).flat();
  }

  file(path: string): Version | undefined {
    const entry = this.entry(path);
    return entry?.mode === FOLDER ? undefined : entry;
  }

  isFolder(path: string): boolean {
    return this.entry(path)?.mode === FOLDER;
  }

  remembers(seq: number): boolean {
    return seq >= this.seq - this.recent.length;
  }

  /** A file as of a seq that the draft remembers. */
  fileAt(path: string, seq: number): Version | undefined {
    for (let index = this.recent.length - (this.seq - seq); index < this.recent.length; index++) {
      if (this.recent[index]?.has(path)) return this.recent[index]?.get(path);
    }
    return this.file(path);
  }

  /** Puts files in the tree, until `keep` or `undo`. A file that collides with another is left out. */
  async apply(differences: Difference[], { isChecked = false } = {}): Promise<Collision[]> {
    const collisions: Collision[] = [];
    const deletionsFirst = [
      ...differences.filter(({ after }) => !after),
      ...differences.filter(({ after }) => after),
    ];
    await eachInTurns(deletionsFirst, ({ path, before, after }) => {
      const collision = before || isChecked ? undefined : this.collision(path);
      if (collision) collisions.push(collision);
      else {
        this.applied.push([path, this.file(path)]);
        this.set(path, after);
      }
    });
    return collisions;
  }

  /** Makes all that has been applied the next change. */
  async keep(): Promise<void> {
    const replaced: Replaced = new Map();
    await eachInTurns(this.applied.reverse(), (entry) => replaced.set(...entry));
    this.recent.push(replaced);
    if (this.recent.length > CHANGES_REMEMBERED) this.recent.shift();
    this.applied = [];
    this.seq++;
  }

  async undo(): Promise<void> {
    await eachInTurns(this.applied.reverse(), ([path, replaced]) => this.set(path, replaced));
    this.applied = [];
  }

  private entry(path: string): Version | undefined {
    const [folder, name] = splitPath(path);
    return this.folders.get(folder)?.entries.get(name);
  }

  private async loadAbove(path: string): Promise<void> {
    for (const folder of ["", ...foldersAbove(path)]) {
      if (!this.folders.has(folder) && !(await this.loadFolder(folder))) return;
    }
  }

  private async loadFolder(path: string): Promise<boolean> {
    const entry = path === "" ? { mode: FOLDER, oid: this.start.tree } : this.entry(path);
    if (entry?.mode !== FOLDER) return false;
    const tree = await this.start.objects.tree(entry.oid);
    if (!this.folders.has(path)) this.folders.set(path, { entries: new Map(tree) });
    return true;
  }

  private collision(path: string): Collision | undefined {
    for (const step of [...foldersAbove(path), path]) {
      const [parent, name] = splitPath(step);
      const folder = this.folders.get(parent) as Folder;
      const entry = folder.entries.get(name);
      if (entry?.mode === FOLDER && step !== path) continue;
      if (entry) return { path, other: step, kind: "file-and-folder" };
      folder.folded ??= new Map([...folder.entries.keys()].map((known) => [foldName(known), known]));
      const twin = folder.folded.get(foldName(name));
      return twin === undefined ? undefined : { path, other: joinPath(parent, twin), kind: "same-name" };
    }
    return undefined;
  }

  /** As in Git, a folder exists for just as long as it holds a file. */
  private set(path: string, version: Version | undefined): void {
    const [parent, name] = splitPath(path);
    let folder = this.folders.get(parent);
    if (!folder) {
      folder = { entries: new Map() };
      this.folders.set(parent, folder);
      this.set(parent, NEW_FOLDER);
    }
    if (version) {
      folder.entries.set(name, version);
      folder.folded?.set(foldName(name), name);
      return;
    }
    folder.entries.delete(name);
    folder.folded?.delete(foldName(name));
    if (folder.entries.size === 0 && parent !== "") {
      this.folders.delete(parent);
      this.set(parent, undefined);
    }
  }
}
