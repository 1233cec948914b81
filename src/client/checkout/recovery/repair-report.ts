import { readFileSync } from "node:fs";
import { join } from "node:path";
import { quietly, readWholeJson, removeFile, replaceFile } from "../../../system/files.ts";
import { statInside } from "../../folder/disk.ts";
import { discardedFolder, setAside } from "../apply/swap.ts";
import { ownFolder } from "../state/state.ts";

export interface Repaired {
  /** Files in `_parsed/` that had been edited or deleted, and working files that looked torn. Their bytes were replaced. */
  repaired: string[];
  /** Where what they held is kept, outside the project. */
  discarded: string[];
}

/** Any command may repair, and then fail. So the paths are written down until a sync or submit reports them. */
export class RepairReport {
  readonly repaired: Set<string>;
  readonly discarded: Set<string>;
  private readonly file: string;
  private keptDir = discardedFolder();

  constructor(private readonly root: string) {
    this.file = join(ownFolder(root), "repairs.json");
    const earlier = readWholeJson<Repaired>(this.file);
    this.repaired = new Set(earlier?.repaired);
    this.discarded = new Set(earlier?.discarded);
  }

  /** A free path outside the project for a version of `path` that is given up. It is listed as discarded. */
  discardTo(path: string): string {
    if (this.discarded.has(join(this.keptDir, path))) this.keptDir = discardedFolder();
    this.discarded.add(join(this.keptDir, path));
    return join(this.keptDir, path);
  }

  /** Called just before `right` replaces a file in `_parsed/`. If the file differs from that, it is kept and reported. */
  keepIfEdited(path: string, right: Buffer | undefined): void {
    const isFile = statInside(this.root, path)?.isFile();
    if (right && isFile && quietly(() => readFileSync(join(this.root, path)))?.equals(right)) return;
    this.repaired.add(path);
    if (isFile) setAside(this.root, path, this.discardTo(path));
  }

  list(): Repaired {
    return { repaired: [...this.repaired].sort(), discarded: [...this.discarded].sort() };
  }

  save(): void {
    if (this.repaired.size + this.discarded.size > 0) replaceFile(this.file, JSON.stringify(this.list()));
  }

  /** The list for a reply, after which no later command reports it. */
  take(): Repaired {
    removeFile(this.file);
    return this.list();
  }
}
