import { readFileSync } from "node:fs";
import { join } from "node:path";
import { quietly } from "../../system/files.ts";
import { statInside } from "../folder/disk.ts";
import { discardedFolder, setAside } from "./swap.ts";

/** The files in `_parsed/` that somebody had edited or deleted, and that have been written again. */
export class Repairs {
  readonly repaired: string[] = [];
  /** Where the edited ones are kept, outside the project. */
  readonly discarded: string[] = [];
  private readonly root: string;
  private readonly keptDir = discardedFolder();

  constructor(root: string) {
    this.root = root;
  }

  /** For a file that may have been touched, just before `right` takes its place. */
  makeWay(path: string, right: Buffer | undefined): void {
    const stats = statInside(this.root, path);
    if (right && stats?.isFile() && quietly(() => readFileSync(join(this.root, path)))?.equals(right)) return;
    this.repaired.push(path);
    if (!stats?.isFile()) return;
    setAside(this.root, path, join(this.keptDir, path));
    this.discarded.push(join(this.keptDir, path));
  }
}
