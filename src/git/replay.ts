import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { batchesOf } from "../collections/turns.ts";
import { removeFolder } from "../system/files.ts";
import { copyHistory, isSpread } from "./copy-history.ts";
import type { Repository } from "./repository.ts";
import { type GitContext, runGit } from "./run.ts";

export interface ReplayOptions {
  /** The source's commit that becomes the root, with its whole tree. */
  root: string;
  /** Makes the root's id, and so every id after it, differ from those of any other replay. */
  mark: string;
  /** Replaces the root's message and author. */
  rootMessage?: string;
  /** A file or folder to leave out of every tree. */
  without?: string;
}

const REF = "refs/cairn/replay";
const COMMITS_AT_ONCE = 256;

/**
 * Copies a line of commits to another repository under new ids, with the same authors, messages and trees.
 * They are made in the scratch folder, and the target gets only what they reach.
 */
export class Replay {
  private readonly stage: GitContext;
  private done?: { original: string; copy: string };

  constructor(
    private readonly source: Repository,
    private readonly target: Repository,
    private readonly options: ReplayOptions,
  ) {
    const gitDir = source.scratch.makeGitDir(null);
    const objectsDir = join(gitDir, "objects");
    mkdirSync(join(objectsDir, "pack"), { recursive: true });
    const config = { ...source.context.config, "fastimport.unpackLimit": "0", "core.fsync": "none" };
    this.stage = { gitDir, objectsDir, borrowedObjectsDirs: [source.context.objectsDir], config };
  }

  /** Carries on up to `tip`, durably, and returns the id of its copy. */
  async extendTo(tip: string): Promise<string> {
    const { done } = this;
    if (done?.original === tip) return done.copy;
    const ids = await this.commitsUpTo(tip);
    const args = ["fast-import", "--quiet", "--done", "--date-format=raw-permissive"];
    const written = await runGit(this.stage, args, this.commands(ids));
    const copy = written.toString().trim();
    await copyHistory(this.stage, this.target, {
      tip: copy,
      since: done?.copy,
      isSpread: !done && isSpread(this.source),
    });
    this.done = { original: tip, copy };
    return copy;
  }

  close(): Promise<void> {
    return removeFolder(this.stage.gitDir);
  }

  /** Read through the running reader, since writers may be waiting and starting Git costs more. */
  private async commitsUpTo(tip: string): Promise<string[]> {
    const ids = [];
    for (let id = tip; id !== this.done?.original; ) {
      ids.push(id);
      if (id === this.options.root) break;
      id = (await this.source.objects.commit(id)).parents[0] as string;
    }
    return ids.reverse();
  }

  private async *commands(ids: string[]): AsyncGenerator<Buffer> {
    if (this.done) yield Buffer.from(`reset ${REF}\nfrom ${this.done.copy}\n\n`);
    for (const batch of batchesOf(ids, COMMITS_AT_ONCE))
      yield* await Promise.all(batch.map((id) => this.commitCommand(id)));
    yield Buffer.from(`get-mark :1\nreset ${REF}\n\ndone\n`);
  }

  /** Latin-1 carries the bytes of any encoding unchanged. */
  private async commitCommand(id: string): Promise<Buffer> {
    const { root, mark, rootMessage, without } = this.options;
    const text = (await this.source.objects.read(id)).toString("latin1");
    const [headers = ""] = text.split("\n\n", 1);
    const header = (name: string) => new RegExp(`(?:^|\n)(${name} [^\n]*)`).exec(headers)?.[1] ?? "";
    const isSnapshot = id === root && rootMessage !== undefined;
    const message = isSnapshot ? `${rootMessage}\n` : text.slice(headers.length + 2);
    const committer = header("committer");
    const lines = [
      `commit ${REF}\nmark :1`,
      isSnapshot ? "" : header("author"),
      id === root ? committer.replace(/ [^>]*>/, ` Cairn <${mark}@cairn.invalid>`) : committer,
      header("encoding"),
      `data ${message.length}\n${message}`,
      `M 040000 ${header("tree").slice("tree ".length)} ""`,
    ];
    return Buffer.concat([
      Buffer.from(`${lines.filter(Boolean).join("\n")}\n`, "latin1"),
      Buffer.from(without === undefined ? "\n" : `D "${without.replace(/[\\"]/g, "\\$&")}"\n\n`),
    ]);
  }
}
