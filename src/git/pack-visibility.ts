import { readdir } from "node:fs/promises";
import { LRUCache } from "lru-cache";
import { getOrInsert } from "../collections/get-or-insert.ts";
import { CairnError } from "../model/errors.ts";
import type { Repository } from "./repository.ts";
import { GitFailure, runGit } from "./run.ts";

const MISSING =
  /^The Git object \w+ is missing|^git \S+ failed: .*(bad (tree )?object|unable to read|could not read|missing \w+ object|not a valid|invalid revision range|not a git repository|cannot be accessed)/is;

/** Whether an error's message says that Git lacks an object, which on a shared file system may be on its way. */
export function isAboutMissingObject(message: string): boolean {
  return MISSING.test(message);
}

export function latePackError(): CairnError {
  return new CairnError("unavailable", "Part of the project's repository has not reached this server.", {
    hint: "Try again shortly. If it stays so, its operator should run `cairn verify`.",
  });
}

/** Tells whether this machine can read a commit yet, in a repository that other machines write too. */
export class PackVisibility {
  /** Commits whose whole history is in `packs`. */
  private readonly readable = new LRUCache<string, true>({ max: 16 });
  private readonly checks = new Map<string, Promise<boolean>>();
  private packs: string[] = [];

  constructor(private readonly repository: Repository) {}

  /** For a commit that this process wrote. */
  markReadable(commit: string): void {
    this.readable.set(commit, true);
  }

  /** Whether every commit up to this one can be read. A pack holds a commit together with what it added. */
  async canRead(commit: string): Promise<boolean> {
    await this.listPacks();
    if (this.readable.get(commit)) return true;
    return getOrInsert(this.checks, commit, () =>
      this.askGit(commit).finally(() => this.checks.delete(commit)),
    );
  }

  /** Forgets what was readable once a pack is gone, since the pack that replaced it may be late. */
  private async listPacks(): Promise<void> {
    const names = await readdir(this.repository.packDir).catch((): string[] => []);
    if (!this.packs.every((name) => names.includes(name))) this.readable.clear();
    this.packs = names.filter((name) => /^pack-\w+\.(idx|pack)$/.test(name));
  }

  private async askGit(commit: string): Promise<boolean> {
    const [known] = this.readable.keys();
    try {
      await runGit(this.repository.context, ["rev-list", "--quiet", commit, ...(known ? [`^${known}`] : [])]);
    } catch (error) {
      if (!(error instanceof GitFailure)) throw error;
      this.readable.clear();
      return false;
    }
    this.markReadable(commit);
    // Git may have read a pack that arrived after the last listing.
    await this.listPacks();
    return true;
  }
}
