import { type BigIntStats, lstatSync, statfsSync } from "node:fs";
import { quietly, readWholeJson, replaceFile } from "../../system/files.ts";

type CachedFolder = [folder: string, stamp: string, foldersIn: string[]];

/** Linux's ids of ext4, XFS, Btrfs, tmpfs, OverlayFS, ZFS and F2FS. Others may cache or invent a folder's times. */
const TRUSTED_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010];

export function keepsFolderTimes(root: string): boolean {
  return TRUSTED_FILE_SYSTEMS.includes(statfsSync(root).type);
}

/**
 * The folders that held just what the project knows when they were last listed. A folder's times change with every
 * name that comes or goes, so while they stay the same it need not be listed again. Git's untracked cache does the same.
 */
export class FolderCache {
  private readonly clock: BigIntStats;
  private readonly before = new Map<string, CachedFolder>();
  private readonly now: CachedFolder[] = [];
  private readonly stamps = new Map<string, string>();
  private hasChanged = false;

  /** `clockDir` is a folder in which this command has made a file. It tells the file system's own time. */
  constructor(
    private readonly root: string,
    private readonly file: string,
    clockDir: string,
  ) {
    this.clock = lstatSync(clockDir, { bigint: true });
    for (const entry of readWholeJson<CachedFolder[]>(file) ?? []) this.before.set(entry[0], entry);
  }

  /** The subfolders of an unchanged folder. Undefined when it must be listed. */
  foldersIn(folder: string): string[] | undefined {
    const stats = quietly(() => lstatSync(`${this.root}/${folder}`, { bigint: true }));
    // One that changed in the clock's present tick could change again unseen.
    if (stats?.dev !== this.clock.dev || stats.ctimeNs >= this.clock.ctimeNs) return undefined;
    const stamp = `${stats.ino} ${stats.mtimeNs} ${stats.ctimeNs}`;
    const entry = this.before.get(folder);
    if (entry?.[1] !== stamp) return void this.stamps.set(folder, stamp);
    this.now.push(entry);
    return entry[2];
  }

  /** For a folder that has been listed since `foldersIn` was asked about it. */
  note(folder: string, foldersIn: string[]): void {
    const stamp = this.stamps.get(folder);
    if (stamp === undefined) return;
    this.now.push([folder, stamp, foldersIn]);
    this.hasChanged = true;
  }

  save(): void {
    if (this.hasChanged) replaceFile(this.file, JSON.stringify(this.now));
  }
}
