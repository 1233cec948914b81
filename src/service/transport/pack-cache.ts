import { createReadStream, existsSync, openSync, type ReadStream } from "node:fs";
import { LRUCache } from "lru-cache";
import type { Starter } from "../../api/update.ts";
import { getOrInsert } from "../../collections/get-or-insert.ts";
import { type ExportedPack, exportPack, type PackContent } from "../../git/export-pack.ts";
import type { Repository } from "../../git/repository.ts";
import { removeFolder } from "../../system/files.ts";

const CHECK_MS = 1000;

export interface OpenPack extends Pick<ExportedPack, "name" | "packBytes" | "indexBytes"> {
  /** The pack and its index. They can be read to their ends whatever the cache drops, and must be destroyed otherwise. */
  files: ReadStream[];
}

/** Packs made for checkouts, kept a while because agents tend to start together. */
export class PackCache {
  /** The snapshot of each repository that was last packed for a first checkout. */
  readonly starters = new WeakMap<Repository, Starter & { commit: string }>();
  private readonly packs = new LRUCache<string, Promise<ExportedPack>>({
    max: 16,
    ttl: 10 * 60_000,
    ttlAutopurge: true,
    dispose: (pack) => void this.remove(pack),
  });

  /** Every pack on disk, with the folder of its repository. */
  private readonly onDisk = new Map<Promise<ExportedPack>, string>();

  constructor() {
    // Another process may be the one that purges.
    setInterval(() => this.dropRemoved(), CHECK_MS).unref();
  }

  /** Removes the packs that were made from a repository that is gone. */
  async dropRemoved(): Promise<void> {
    await Promise.all(
      [...this.onDisk].filter(([, source]) => !existsSync(source)).map(([pack]) => this.remove(pack)),
    );
  }

  /** `name` must determine `content` within the repository. */
  async open(repository: Repository, name: string, content: PackContent): Promise<OpenPack> {
    const key = `${repository.dir} ${name}`;
    const pack = getOrInsert(this.packs, key, () => {
      const exporting = exportPack(repository, content);
      exporting.catch(() => this.packs.delete(key));
      this.onDisk.set(exporting, repository.dir);
      return exporting;
    });
    // A removal waits for the same promise, behind this, so nothing else may be awaited before the files are open.
    const { packFile, indexFile, dir: _, ...facts } = await pack;
    const stream = (file: string) =>
      createReadStream(file, { fd: openSync(file, "r"), highWaterMark: 1024 ** 2 });
    return { ...facts, files: [stream(packFile), stream(indexFile)] };
  }

  private async remove(pack: Promise<ExportedPack>): Promise<void> {
    await pack.then(({ dir }) => removeFolder(dir)).catch(() => {});
    this.onDisk.delete(pack);
  }
}
