import { createWriteStream, existsSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { CairnError } from "../model/errors.ts";
import type { Pointer } from "../model/pointer.ts";
import { removeFolder } from "../system/files.ts";
import { Objects } from "./objects.ts";
import { type GitContext, GitFailure, runGit, startGit } from "./run.ts";

export interface SourceCommit {
  id: string;
  /** Name and address. */
  author: string;
  /** In ISO 8601, with the author's own offset. */
  date: string;
  message: string;
}

/** A temporary clone of someone else's repository, made with the user's own Git settings and credentials. */
export class SourceRepository {
  readonly objects: Objects;
  private readonly dir = mkdtempSync(join(tmpdir(), "cairn-import-"));
  private readonly context: GitContext = { gitDir: join(this.dir, "clone.git") };
  private fetching?: Promise<unknown>;

  private constructor(private readonly source: string) {
    this.objects = new Objects(this.context);
  }

  /** Clones the default branch of a URL or a path; only its newest commit, unless `history`. */
  static async clone(source: string, history: boolean): Promise<SourceRepository> {
    const repository = new SourceRepository(existsSync(source) ? resolve(source) : source);
    const { gitDir } = repository.context;
    const options = ["--quiet", "--bare", "--single-branch", "--no-tags", ...(history ? [] : ["--depth=1"])];
    try {
      await runGit({ gitDir, asUser: true }, ["clone", ...options, "--", repository.source, gitDir]);
      return repository;
    } catch (error) {
      await repository.remove();
      if (!(error instanceof GitFailure)) throw error;
      throw new CairnError("failed", error.message.replace(/\/\/[^/\s]*@/g, "//"), {
        hint: "Check that `git clone` can read it without asking for a password.",
      });
    }
  }

  /** Oldest first, by first parents. */
  async commits(): Promise<SourceCommit[]> {
    const format = [
      "--first-parent",
      "--reverse",
      "--encoding=UTF-8",
      "-z",
      "--format=%H%n%an <%ae>%n%aI%n%B",
    ];
    const log = await runGit(this.context, ["log", ...format, "--ignore-missing", "HEAD", "--"]);
    return log
      .toString()
      .split("\0")
      .slice(0, -1)
      .map((entry) => {
        const [id = "", author = "", date = "", ...message] = entry.split("\n");
        return { id, author, date, message: message.join("\n").trim() };
      });
  }

  /** A file with the bytes that one of the source's LFS pointers stands for, if they can be had. */
  async largeFile({ oid }: Pointer): Promise<string | undefined> {
    const find = () =>
      [this.context.gitDir, this.source, join(this.source, ".git")]
        .map((gitDir) => join(gitDir, "lfs", "objects", oid.slice(0, 2), oid.slice(2, 4), oid))
        .find((file) => existsSync(file));
    if (find()) return find();
    const asUser = {
      ...this.context,
      asUser: true,
      config: { "lfs.storage": join(this.context.gitDir, "lfs") },
    };
    // It fails if any one file is missing, and still fetches the others.
    this.fetching ??= runGit(asUser, ["lfs", "fetch", "--all", "origin", "HEAD"]).catch(() => {});
    await this.fetching;
    return find();
  }

  /** Writes a blob to a temporary file, without holding it in memory. */
  async blobFile(oid: string): Promise<string> {
    const file = join(this.dir, oid);
    if (existsSync(file)) return file;
    const { child, finished } = startGit(this.context, ["cat-file", "blob", oid]);
    await Promise.all([pipeline(child.stdout, createWriteStream(file)), finished]);
    return file;
  }

  async remove(): Promise<void> {
    await this.objects.stopReader();
    await removeFolder(this.dir);
  }
}
