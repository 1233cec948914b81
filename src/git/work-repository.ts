import { existsSync, mkdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { RESERVED_NAMES } from "../model/paths.ts";
import { EMPTY_TREE, type ObjectType, type Version } from "../model/version.ts";
import { appendLine, readStart, readText, writeChunks } from "../system/files.ts";
import { Unflushed } from "../system/unflushed.ts";
import { looseObject } from "./object-formats.ts";
import { type CommittedChange, changesIn } from "./raw-diff.ts";
import { MAIN, NO_COMMIT } from "./refs.ts";
import { type GitContext, GitFailure, runGit } from "./run.ts";

/** Whatever the agent has set in the checkout, Git looks at every file and changes no byte. */
const SETTINGS = {
  "core.fileMode": "true",
  "core.symlinks": "true",
  "core.fsmonitor": "false",
  "core.hooksPath": "/dev/null",
  "core.trustctime": "true",
  "core.checkStat": "default",
  "core.ignoreStat": "false",
  "core.sparseCheckout": "false",
  "core.splitIndex": "false",
  "core.protectNTFS": "false",
  "index.version": "2",
};

export const UPSTREAM = "refs/remotes/origin/main";
const MAX_LOOKS = 5;
const SUBMODULE = "160000";

/** The `.git` folder of a checkout. */
export class WorkRepository {
  readonly gitDir: string;
  readonly packDir: string;
  readonly context: GitContext;
  /** Refs and indexes change only when this is flushed. */
  readonly unflushed = new Unflushed();

  constructor(
    readonly root: string,
    gitDir = join(root, ".git"),
  ) {
    this.gitDir = gitDir;
    this.packDir = join(gitDir, "objects", "pack");
    this.context = { gitDir, workTree: root, config: SETTINGS };
  }

  /** `credentialHelper` lets the agent's own `git pull` sign in, with no secret on disk. */
  create({ url, credentialHelper }: { url: string; credentialHelper?: string }): void {
    for (const folder of ["objects/pack", "refs/heads", "refs/remotes/origin", "info"]) {
      mkdirSync(join(this.gitDir, folder), { recursive: true });
      this.unflushed.addName(this.gitDir, folder);
    }
    const config = [
      "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n\tlogallrefupdates = true",
      `[remote "origin"]\n\turl = ${JSON.stringify(url)}\n\tfetch = +${MAIN}:${UPSTREAM}`,
      `[branch "main"]\n\tremote = origin\n\tmerge = ${MAIN}`,
      credentialHelper
        ? `[credential]\n\thelper =\n\thelper = ${JSON.stringify(credentialHelper)}\n\tuseHttpPath = true`
        : "",
    ];
    const files = {
      config: `${config.join("\n")}\n`,
      HEAD: `ref: ${MAIN}\n`,
      "info/attributes": "* -text -ident -filter !working-tree-encoding\n",
      "info/exclude": RESERVED_NAMES.map((name) => `/${name}\n`).join(""),
    };
    for (const [name, text] of Object.entries(files)) {
      if (existsSync(join(this.gitDir, name))) continue;
      writeFileSync(join(this.gitDir, name), text);
      this.unflushed.addWithName(this.gitDir, name);
    }
  }

  writeObject(oid: string, type: ObjectType, bytes: Buffer): void {
    const folder = join(this.gitDir, "objects", oid.slice(0, 2));
    if (mkdirSync(folder, { recursive: true })) this.unflushed.add(dirname(folder));
    const draft = join(folder, `tmp_obj_${process.pid}`);
    writeFileSync(draft, looseObject(type, bytes));
    renameSync(draft, join(folder, oid.slice(2)));
    this.unflushed.addWithName(folder, oid.slice(2));
  }

  /** `name` ends in `.pack` or `.idx`. Git finds a pack by its index, so that goes last. */
  async writePackFile(name: string, bytes: AsyncIterable<Buffer>): Promise<void> {
    const draft = join(this.packDir, "tmp_pack_cairn");
    await writeChunks(draft, bytes);
    renameSync(draft, join(this.packDir, name));
    this.unflushed.addWithName(this.packDir, name);
  }

  /** Tells Git not to look for this commit's parents, unless the agent has fetched them itself. */
  markShallow(commit: string): void {
    if (this.readRef(UPSTREAM) !== commit) this.cutHistory(commit);
  }

  cutHistory(commit: string): void {
    appendLine(join(this.gitDir, "shallow"), `${commit}\n`);
    this.unflushed.addWithName(this.gitDir, "shallow");
  }

  /** Makes the agent's own Git see `commit` as checked out. Commits that the agent made stay in the reflog. */
  showHead(commit: string): void {
    const log = join("logs", UPSTREAM);
    for (const name of [MAIN, UPSTREAM, log]) {
      if (existsSync(join(this.gitDir, name))) continue;
      mkdirSync(join(this.gitDir, dirname(name)), { recursive: true });
      this.unflushed.addName(this.gitDir, name);
    }
    // A shallow history has gaps, so only this log tells later that the commit was the server's.
    const entry = `${this.readRef(UPSTREAM) ?? NO_COMMIT} ${commit} Cairn <> ${Math.floor(Date.now() / 1000)} +0000\tcairn\n`;
    appendLine(join(this.gitDir, log), entry);
    this.unflushed.add(join(this.gitDir, log));
    for (const ref of [MAIN, UPSTREAM]) this.unflushed.replace(join(this.gitDir, ref), `${commit}\n`);
    if (this.readRef("HEAD") !== `ref: ${MAIN}`)
      this.unflushed.replace(join(this.gitDir, "HEAD"), `ref: ${MAIN}\n`);
  }

  /** A quick look for the blank files that a power cut leaves. `commit` is the one that Git was last shown. */
  looksWhole(commit: string | null): boolean {
    const isBlank = (name: string) =>
      existsSync(`${this.gitDir}/${name}`) && !readStart(`${this.gitDir}/${name}`, 1)[0];
    if (!/^(ref: \S|\w{40})/.test(this.readRef("HEAD") ?? "") || isBlank("config") || isBlank("index"))
      return false;
    if (commit === null) return true;
    // The agent may have deleted either ref.
    const isTorn = (ref: string) => !/^(ref: \S|\w{40})/.test(this.readRef(ref) ?? commit);
    return !isTorn(MAIN) && !isTorn(UPSTREAM) && !isBlank(`objects/${commit.slice(0, 2)}/${commit.slice(2)}`);
  }

  /** Whether the agent's own Git still has `commit` checked out. */
  isAt(commit: string | null): boolean {
    return this.readRef("HEAD") === `ref: ${MAIN}` && this.readRef(MAIN) === commit;
  }

  /** Git trusts an entry only if its file is older than the index, so `checkedAt` must not be later than the look. */
  writeIndex(file: string, bytes: Buffer, checkedAt: Date): void {
    this.unflushed.replace(file, bytes, checkedAt);
  }

  /** The files whose size, times or mode are not as `indexFile` records them. Their content may still be. */
  async touchedFiles(indexFile: string): Promise<string[]> {
    for (let tries = 1; ; tries++) {
      try {
        const args = ["diff-files", "--name-only", "-z", "--no-renames"];
        return (await runGit({ ...this.context, indexFile }, args)).toString().split("\0").slice(0, -1);
      } catch (error) {
        // Git maps a fresh file into memory to compare it, and dies of SIGBUS if a writer shortens it just then.
        // By the next try the file's times tell that it has changed.
        if (!(error instanceof GitFailure) || error.exitCode !== null || tries === MAX_LOOKS) throw error;
      }
    }
  }

  /** A quick check. The index that Cairn writes is older than the branch, so a newer one was written by Git. */
  mayHaveStaged(commit: string | null): boolean {
    const timeOf = (name: string) =>
      statSync(join(this.gitDir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    return commit !== null && (!this.isAt(commit) || timeOf("index") >= timeOf(MAIN));
  }

  /** The files that the agent has staged, and whose staged version is neither in its `HEAD` nor in the working file. */
  async onlyStaged(): Promise<Map<string, Version>> {
    const head = (await this.mergeBase("HEAD", "HEAD")) ?? EMPTY_TREE;
    const staged = await runGit(this.context, ["diff-index", "--cached", "-z", "--no-renames", head]);
    if (staged.length === 0) return new Map();
    const args = ["diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--no-textconv"];
    const differing = new Set((await runGit(this.context, args)).toString().split("\0"));
    const versions = new Map<string, Version>();
    for (const { path, version } of changesIn(staged))
      if (version && version.mode !== SUBMODULE && differing.has(path)) versions.set(path, version);
    return versions;
  }

  /** Whether the agent has left a merge of its own half done, be it by a pull, a rebase or a stash. */
  async isMerging(): Promise<boolean> {
    const has = (name: string) => existsSync(join(this.gitDir, name));
    if (["MERGE_HEAD", "rebase-merge", "rebase-apply"].some(has)) return true;
    return has("AUTO_MERGE") && (await runGit(this.context, ["ls-files", "--unmerged"])).length > 0;
  }

  /** The newest of the server's commits that the agent's own Git stands on. `known` is the likely answer. */
  async serverCommit(known: string | null): Promise<string | null> {
    if (this.isAt(known) && this.readRef(UPSTREAM) === known) return known;
    return (
      (await this.mergeBase(UPSTREAM, "HEAD")) ??
      (await this.mergeBase("--fork-point", UPSTREAM, "HEAD")) ??
      known
    );
  }

  /** The commits from the agent's `HEAD` back to `base`, newest first and without `base`. */
  async commitsSince(base: string): Promise<string[]> {
    const output = await runGit(this.context, ["rev-list", "--ancestry-path", `${base}..HEAD`]);
    return output.toString().split("\n").slice(0, -1);
  }

  /** Those of `commitsSince(base)` that none of `tips` has in its history. */
  async commitsApartFrom(base: string, tips: string[]): Promise<string[]> {
    const args = ["rev-list", "--ignore-missing", "HEAD", "--not", base, ...tips];
    return (await runGit(this.context, args)).toString().split("\n").slice(0, -1);
  }

  /** Each version that a file got in the commits after `from`, newest first. */
  async changesSince(from: string, to = "HEAD"): Promise<CommittedChange[]> {
    const commits = (await runGit(this.context, ["rev-list", `${from}..${to}`])).toString();
    const output = await runGit(this.context, ["diff-tree", "--stdin", "-r", "-z", "--no-renames"], commits);
    return [...changesIn(output)].filter((change): change is CommittedChange => change.version !== undefined);
  }

  /** The newest of the server's commits that the agent's own Git has. */
  upstream(): string | null {
    return this.readRef(UPSTREAM);
  }

  /** When the agent first fetched after `showHead`, or else when that ran. */
  upstreamSinceMs(): number {
    const file = join(this.gitDir, "logs", UPSTREAM);
    const fetches = readText(file)?.split("\tcairn\n").at(-1)?.split("\n").slice(0, -1) ?? [];
    // The log itself has only seconds.
    const seconds = fetches.length > 1 && /> (\d+) /.exec(fetches[0] as string)?.[1];
    return seconds ? Number(seconds) * 1000 : (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  }

  /** The blob that the agent's own Git last wrote into the working file, or found there. */
  async lastSeen(path: string): Promise<string | undefined> {
    const entry = (
      await runGit(this.context, ["ls-files", "--stage", "--debug", "--", `:(literal)${path}`])
    ).toString();
    // A reset or a stash wipes the times that tell.
    const wasReset = this.readRef("ORIG_HEAD") === this.readRef(MAIN);
    return wasReset || /^ +mtime: [1-9]/m.test(entry) ? /^\d+ (\w+)/.exec(entry)?.[1] : undefined;
  }

  async isAncestor(older: string, newer: string): Promise<boolean> {
    return (await this.mergeBase(older, newer)) === older;
  }

  /** Whether the agent has ever moved by `git reset`, which may leave the files where they were. */
  hasBeenReset(): boolean {
    return /^(\w+) (?!\1).*\treset: /m.test(readText(join(this.gitDir, "logs/HEAD")) ?? "");
  }

  /** What `to` has at each path where it differs from `from`. */
  async changedBetween(from: string, to: string): Promise<Map<string, Version | undefined>> {
    const output = await runGit(this.context, ["diff-tree", "-r", "-z", "--no-renames", from, to]);
    return new Map(Array.from(changesIn(output), ({ path, version }) => [path, version]));
  }

  readRef(name: string): string | null {
    const loose = readText(`${this.gitDir}/${name}`)?.trim();
    return loose ?? readText(join(this.gitDir, "packed-refs"))?.match(`(\\w+) ${name}\n`)?.[1] ?? null;
  }

  private async mergeBase(...args: string[]): Promise<string | undefined> {
    try {
      return (await runGit(this.context, ["merge-base", ...args])).toString().trim();
    } catch (error) {
      if (error instanceof GitFailure) return undefined;
      throw error;
    }
  }
}
