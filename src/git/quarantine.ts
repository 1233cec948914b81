import { createReadStream, mkdirSync, mkdtempSync, renameSync } from "node:fs";
import { join } from "node:path";
import { contractError } from "../model/contract.ts";
import { CairnError } from "../model/errors.ts";
import { removeFolder, syncToDisk } from "../system/files.ts";
import { Objects } from "./objects.ts";
import type { Repository } from "./repository.ts";
import { type GitContext, GitFailure, runGit } from "./run.ts";

/** A few bytes of a pack can announce gigabytes, which Git would unpack in memory. */
const MAX_ALLOCATION_BYTES = 256 * 1024 ** 2;

/** A pushed pack, checked by Git and readable, but no part of the repository until it is admitted. */
export class Quarantine {
  /** The repository's objects and the pack's. */
  readonly objects: Objects;
  /** The ids in the pack. */
  readonly carried = new Set<string>();
  private readonly dir: string;
  private readonly context: GitContext;
  private packName = "";

  private constructor(private readonly repository: Repository) {
    // Git does not look for packs in folders below its pack folder.
    this.dir = mkdtempSync(join(repository.packDir, "incoming-"));
    mkdirSync(join(this.dir, "pack"));
    const config = { ...repository.context.config, "core.fsync": "all", "core.bigFileThreshold": "32m" };
    this.context = {
      ...repository.context,
      objectsDir: this.dir,
      borrowedObjectsDirs: [repository.context.objectsDir],
      config,
      maxAllocationBytes: MAX_ALLOCATION_BYTES,
    };
    this.objects = new Objects(this.context, repository.objects.cache);
  }

  /** Thin packs are refused: completing one would pull in objects that the pusher may only know by id. */
  static async receive(
    repository: Repository,
    pack: AsyncIterable<Buffer>,
    maxBytes: number,
  ): Promise<Quarantine> {
    await repository.create();
    const quarantine = new Quarantine(repository);
    try {
      await quarantine.unpack(pack, maxBytes);
      return quarantine;
    } catch (error) {
      await quarantine.discard();
      if (!(error instanceof GitFailure) || CairnError.from(error).code === "unavailable") throw error;
      if (/allocate \d+ over limit|exceeds maximum allowed size/.test(error.message)) {
        const violation = {
          path: "",
          rule: "push-size",
          detail: "the pack, or an object in it, is too large",
        };
        throw contractError(
          [violation],
          "Put large files in LFS with `git lfs migrate import --above=5MB`, or push in parts.",
        );
      }
      const detail = `The pack was refused: ${error.message.replaceAll(repository.dir, "")}`;
      throw new CairnError("invalid", detail, {
        hint: "Run `git fsck --strict`, fix what it finds and push again.",
      });
    }
  }

  /** Moves the pack into the repository, durably. The index goes last, as Git finds a pack by it. */
  async admit(): Promise<void> {
    for (const name of [`${this.packName}.pack`, `${this.packName}.idx`]) {
      renameSync(join(this.dir, "pack", name), join(this.repository.packDir, name));
    }
    await syncToDisk(this.repository.packDir);
  }

  async discard(): Promise<void> {
    await this.objects.stopReader();
    await removeFolder(this.dir);
  }

  private async unpack(pack: AsyncIterable<Buffer>, maxBytes: number): Promise<void> {
    const args = ["index-pack", "--stdin", "--strict=badFilemode=error", `--max-input-size=${maxBytes}`];
    const written = await runGit(this.context, args, pack);
    this.packName = `pack-${/[0-9a-f]{40}/.exec(written.toString())?.[0]}`;
    const index = createReadStream(join(this.dir, "pack", `${this.packName}.idx`));
    const listing = await runGit(this.context, ["show-index"], index);
    for (const [oid] of listing.toString().matchAll(/[0-9a-f]{40}/g)) this.carried.add(oid);
  }
}
