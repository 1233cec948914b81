import { type BigIntStats, lstatSync } from "node:fs";
import { quietly, readJson, replaceFile } from "../../system/files.ts";

interface Saved {
  /** The clock's stamp when this was written. */
  clock: string;
  folders: [folder: string, stamp: string, foldersIn: string[]][];
}

/**
 * The folders that held just what the project knows when they were last listed. A folder's times change with every
 * name that comes or goes, so while they stand it need not be listed again. Git's untracked cache does the same.
 */
export class QuietFolders {
  private readonly root: string;
  private readonly file: string;
  private readonly clock: BigIntStats;
  private readonly before = new Map<string, Saved["folders"][number]>();
  private readonly now: Saved["folders"] = [];
  private readonly stamps = new Map<string, string>();
  private hasNews = false;

  /** `clockDir` is a folder in which this command has made a file. It tells the file system's own time. */
  constructor(root: string, file: string, clockDir: string) {
    this.root = root;
    this.file = file;
    this.clock = lstatSync(clockDir, { bigint: true });
    const saved = quietly(() => readJson<Saved>(file));
    // Some file systems keep no times for folders. There the clock stands still, and nothing is trusted.
    if (!saved || saved.clock === stampOf(this.clock)) return;
    for (const entry of saved.folders) this.before.set(entry[0], entry);
  }

  /** The folders in a quiet folder. Undefined when it must be listed. */
  foldersIn(folder: string): string[] | undefined {
    const stats = quietly(() => lstatSync(`${this.root}/${folder}`, { bigint: true }));
    // One that changed in the clock's present tick could change again unseen.
    if (stats?.dev !== this.clock.dev || stats.ctimeNs >= this.clock.ctimeNs) return undefined;
    const stamp = stampOf(stats);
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
    this.hasNews = true;
  }

  save(): void {
    const saved: Saved = { clock: stampOf(this.clock), folders: this.now };
    if (this.hasNews) replaceFile(this.file, JSON.stringify(saved));
  }
}

function stampOf({ ino, mtimeNs, ctimeNs }: BigIntStats): string {
  return `${ino} ${mtimeNs} ${ctimeNs}`;
}
