import { groupBy } from "../../../collections/group-by.ts";
import type { IndexFile } from "../../../git/index-file.ts";
import { foldersAbove, withinAny } from "../../../model/paths.ts";
import type { Difference } from "../../../model/version.ts";
import { readWholeJson } from "../../../system/files.ts";
import type { Unflushed } from "../../../system/unflushed.ts";

interface Sources {
  index: IndexFile;
  unflushed: Unflushed;
  own(name: string): string;
}

/** Apart from `state.json`, so that it outlasts damage to that file, which every sync rewrites. */
export const DOWNLOADED_FILE = "downloaded.json";

/** A downloaded folder, or a path that was evicted from one. The root is "". */
type Rule = [path: string, isDownloaded: boolean];

export const WHOLE_PROJECT: Rule[] = [["", true]];

/** The folders whose large files are kept real, also those that arrive later. The rule nearest to a path decides. */
export class DownloadedFolders {
  private readonly rules: Map<string, boolean>;

  constructor(private readonly workspace: Sources) {
    this.rules = new Map(readWholeJson<Rule[]>(workspace.own(DOWNLOADED_FILE)));
  }

  get isEmpty(): boolean {
    return this.rules.size === 0;
  }

  covers(path: string): boolean {
    const nearest = ["", ...foldersAbove(path), path].findLast((scope) => this.rules.has(scope));
    return nearest !== undefined && this.rules.get(nearest) === true;
  }

  /** Replaces the rules at and inside `scopes`. */
  async set(scopes: string[], isDownloaded: boolean): Promise<void> {
    await this.change(() => {
      this.forget(scopes);
      for (const scope of scopes)
        if (this.covers(scope) !== isDownloaded) this.rules.set(scope, isDownloaded);
    });
  }

  /** Ends the eviction of these files. Outside a downloaded folder a file needs no rule: it stays as it is on disk. */
  async readmit(files: string[]): Promise<void> {
    await this.change(() => this.forget(files));
  }

  /** A rule also holds under the new name of a folder or file that `files` moves. Safe to repeat. */
  async followMoves(files: Difference[]): Promise<void> {
    const removed = this.isEmpty ? [] : files.filter(({ after }) => !after);
    if (removed.length === 0) return;
    const added = groupBy(
      files.filter(({ before }) => !before),
      ({ after }) => after?.oid,
    );
    const gone = new Set(removed.map(({ path }) => path));
    const judged = new Set<string>();
    await this.change(() => {
      for (const { path, before } of removed) {
        const [target, another] = added.get(before?.oid) ?? [];
        if (!target || another) continue;
        for (const scope of [...foldersAbove(path), path]) {
          const [rule, rest] = [this.rules.get(scope), path.slice(scope.length)];
          if (rule === undefined || judged.has(scope) || !target.path.endsWith(rest)) continue;
          judged.add(scope);
          const to = target.path.slice(0, target.path.length - rest.length);
          if (!this.rules.has(to) && this.isEmptied(scope, gone) && this.isEmptied(to, gone))
            this.rules.set(to, rule);
        }
      }
    });
  }

  /** Whether the checkout's position has no file in this folder, but for those that are `gone`. */
  private isEmptied(folder: string, gone: Set<string>): boolean {
    const { files, folders } = this.workspace.index.list(folder);
    return (
      files.every((name) => gone.has(`${folder}/${name}`)) &&
      folders.every((name) => this.isEmptied(`${folder}/${name}`, gone))
    );
  }

  private forget(scopes: string[]): void {
    for (const path of [...this.rules.keys()].filter(withinAny(scopes))) this.rules.delete(path);
  }

  private async change(edit: () => void): Promise<void> {
    const before = JSON.stringify([...this.rules]);
    edit();
    const after = JSON.stringify([...this.rules]);
    if (after === before) return;
    this.workspace.unflushed.replace(this.workspace.own(DOWNLOADED_FILE), after);
    await this.workspace.unflushed.flush();
  }
}
