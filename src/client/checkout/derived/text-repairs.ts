import { readFileSync } from "node:fs";
import { join } from "node:path";
import { quietly } from "../../../system/files.ts";
import { statInside } from "../../folder/disk.ts";
import { discardedFolder, setAside } from "../apply/swap.ts";

/** The files in `_parsed/` that somebody had edited or deleted, and that have been written again. */
export class DerivedRepairs {
  readonly repaired: string[] = [];
  /** Where the edited ones are kept, outside the project. */
  readonly discarded: string[] = [];
  private readonly root: string;
  private readonly keptDir = discardedFolder();
  private touched = new Set<string>();
  private lost = new Set<string>();

  constructor(root: string) {
    this.root = root;
  }

  /** `lost` are the manifest's texts that are gone or among the `touched`. */
  suspect(touched: Set<string>, lost: string[]): void {
    this.touched = touched;
    this.lost = new Set(lost);
  }

  isSuspect(path: string): boolean {
    return this.lost.has(path) || (this.touched.has(path) && statInside(this.root, path)?.isFile() === true);
  }

  /** Moves away the edited texts that were not replaced, so that no search finds them. */
  clearSuspects(): void {
    for (const path of this.lost) if (this.touched.has(path)) this.keepIfEdited(path, undefined);
    this.suspect(new Set(), []);
  }

  /** Called just before `right` replaces a file. If the file differs from that, it is kept and reported. */
  keepIfEdited(path: string, right: Buffer | undefined): void {
    const stats = statInside(this.root, path);
    this.lost.delete(path);
    if (right && stats?.isFile() && quietly(() => readFileSync(join(this.root, path)))?.equals(right)) return;
    this.repaired.push(path);
    if (!stats?.isFile()) return;
    setAside(this.root, path, join(this.keptDir, path));
    this.discarded.push(join(this.keptDir, path));
  }
}
