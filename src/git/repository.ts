import { existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { crashPoint } from "../system/crash-point.ts";
import { makeDurableFolder, replaceFile, syncToDisk, unlessMissing } from "../system/files.ts";
import { type NewCommit, NewCommits } from "./new-commits.ts";
import { type ObjectCache, Objects } from "./objects.ts";
import type { GitContext } from "./run.ts";
import type { Scratch } from "./scratch.ts";
import { Snapshot } from "./snapshot.ts";

/** Git's own collection cannot see the ledger, so it must never prune here. */
const CONFIG = `[core]
\trepositoryformatversion = 1
\tbare = true
[extensions]
\tpreciousObjects = true
[gc]
\tauto = 0
`;

/** Keeps Git's memory small however large the packs grow. */
const SETTINGS = {
  "core.createObject": "rename",
  // On macOS, Git by default leaves what it flushes in the drive's own cache.
  "core.fsyncMethod": "fsync",
  "core.packedGitWindowSize": "16m",
  "core.packedGitLimit": "128m",
  "core.deltaBaseCacheLimit": "32m",
};

/** For packs that are made in the background, and kept. */
const PACKING = { "core.fsync": "all", "pack.threads": "1", "pack.windowMemory": "64m" };

/** One bare repository. It comes into being with its first write. */
export class Repository {
  readonly packDir: string;
  readonly context: GitContext & { objectsDir: string };
  readonly objects: Objects;
  private readonly syncingFolders = new Set<Promise<void>>();
  private created = false;

  constructor(
    readonly dir: string,
    readonly scratch: Scratch,
    cache?: ObjectCache,
  ) {
    this.packDir = join(dir, "objects", "pack");
    this.context = { gitDir: scratch.gitDir, objectsDir: join(dir, "objects"), config: SETTINGS };
    this.objects = new Objects(this.context, cache);
  }

  get durableContext(): GitContext {
    return { ...this.context, config: { ...SETTINGS, ...PACKING } };
  }

  /** How much its packs take. */
  bytes(): number {
    return (unlessMissing(() => listPacks(this.packDir)) ?? []).reduce((total, { size }) => total + size, 0);
  }

  snapshot(commit: string | null): Promise<Snapshot> {
    return Snapshot.at(this.objects, commit);
  }

  async create(): Promise<void> {
    if (this.created) return;
    if (!existsSync(join(this.dir, "HEAD"))) {
      await makeDurableFolder(this.packDir, this.syncingFolders);
      mkdirSync(join(this.dir, "refs", "heads"), { recursive: true });
      replaceFile(join(this.dir, "config"), CONFIG);
      replaceFile(join(this.dir, "HEAD"), "ref: refs/heads/main\n");
    }
    this.created = true;
  }

  /** Writes a line of commits on `parent`, durably, and returns their ids. */
  async write(parent: string | null, commits: NewCommit[]): Promise<string[]> {
    await this.create();
    const line = new NewCommits(await this.snapshot(parent));
    const ids = [];
    for (const commit of commits) ids.push(await line.add(commit));
    await line.pack.saveIn(this.packDir);
    crashPoint("accept:pack-written");
    await syncToDisk(this.packDir);
    await line.remember();
    return ids;
  }

  /** Lets an operator clone the folder with plain Git. Cairn itself never reads this ref. */
  writeMainRef(commit: string): void {
    replaceFile(join(this.dir, "refs", "heads", "main"), `${commit}\n`);
  }
}

/** The packs that Git can find, which are those with an index. */
export function listPacks(packDir: string): { name: string; size: number }[] {
  return readdirSync(packDir).flatMap((entry) => {
    const name = /^(pack-\w+)\.idx$/.exec(entry)?.[1];
    const stats = name && statSync(join(packDir, `${name}.pack`), { throwIfNoEntry: false });
    return stats ? [{ name, size: stats.size }] : [];
  });
}
