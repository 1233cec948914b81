import { execFile } from "node:child_process";
import { lstatSync, readdirSync, type Stats, utimesSync } from "node:fs";
import { isAwaited } from "../../../model/document.ts";
import { PARSED_FOLDER } from "../../../model/paths.ts";
import { quietly, readWholeJson, replaceFile } from "../../../system/files.ts";
import type { Workspace } from "../state/workspace.ts";
import { MANIFEST, type Manifest, writeManifest } from "./manifest.ts";

interface Times {
  /** What last changed before this time has been looked at. */
  sinceMs: number;
  /** The times of what Cairn has written or looked at since. */
  known: Record<string, number>;
  /** What Cairn has written empty. A power cut may empty any other file and leave its times. */
  empty: string[];
  /** Whether the manifest has no pending document. */
  isComplete: boolean;
}

const FILE_NAME = "text-times.json";
/** The size of a manifest of about 1,000 documents. */
const LONG_MANIFEST_BYTES = 128 * 1024;

/** Tells what others have changed in `_parsed/` by its change times, which no program can set. It reads no file there. */
export class TextTimes {
  /** Without a record, everything may have been changed. */
  readonly hasRecord: boolean;
  isComplete: boolean;
  private readonly known: Map<string, number>;
  private readonly empty: Set<string>;
  private sinceMs: number;
  /** What the last survey found that is not older than `sinceMs`. */
  private recent?: Map<string, number>;
  private surveyedMs = 0;

  constructor(private readonly workspace: Workspace) {
    const times = readWholeJson<Times>(workspace.own(FILE_NAME));
    this.hasRecord = times !== undefined;
    this.isComplete = times?.isComplete ?? false;
    this.empty = new Set(times?.empty);
    this.sinceMs = times?.sinceMs ?? 0;
    this.known = new Map(Object.entries(times?.known ?? {}));
  }

  isUntouched(path: string): boolean {
    return this.isAsKnown(path, this.statOf(path));
  }

  /** Whether it is a file that somebody is known to have written to. */
  isEdited(path: string): boolean {
    const stats = this.statOf(path);
    return this.hasRecord && stats?.isFile() === true && !this.isAsKnown(path, stats);
  }

  private isAsKnown(path: string, stats: Stats | undefined): boolean {
    if (!stats || (stats.isFile() && stats.size === 0 && !this.empty.has(path))) return false;
    return stats.ctimeMs < this.sinceMs || stats.ctimeMs === this.known.get(path);
  }

  /** The files and folders that have changed. A folder changes with each name that comes or goes. */
  async survey(): Promise<Set<string>> {
    const recent = new Map<string, number>();
    const touched = new Set<string>();
    const found = await this.findRecent();
    const visit = (path: string): void => {
      const stats = this.statOf(path);
      if (stats && stats.ctimeMs >= this.sinceMs) recent.set(path, stats.ctimeMs);
      if (stats && !this.isAsKnown(path, stats)) touched.add(path);
      if (found || !stats?.isDirectory()) return;
      const names = quietly(() => readdirSync(`${this.workspace.root}/${path}`)) ?? [];
      for (const name of names) visit(`${path}/${name}`);
    };
    for (const path of found ?? [PARSED_FOLDER]) visit(path);
    this.recent = recent;
    for (const time of recent.values()) this.surveyedMs = Math.max(this.surveyedMs, time);
    return touched;
  }

  noteWritten(path: string): void {
    const { ctimeMs: time = 0, size } = this.statOf(path) ?? {};
    this.empty[size === 0 ? "add" : "delete"](path);
    this.known.set(path, time);
    this.recent?.set(path, time);
  }

  /** Writes the manifest, and saves. */
  saveWith(manifest: Manifest): void {
    writeManifest(this.workspace, manifest);
    this.noteWritten(MANIFEST);
    this.isComplete = ![...manifest.values()].some(isAwaited);
    this.save();
  }

  /** After a survey, this says that all it found has been dealt with. */
  save(): void {
    const times = [...(this.recent ?? this.known)];
    // It goes no further than the survey saw, since a text may have been edited after that.
    this.sinceMs = Math.max(this.sinceMs, this.surveyedMs);
    const known = Object.fromEntries(times.filter(([, time]) => time >= this.sinceMs));
    const { sinceMs, isComplete } = this;
    replaceFile(
      this.workspace.own(FILE_NAME),
      JSON.stringify({ sinceMs, known, empty: [...this.empty], isComplete } satisfies Times),
    );
  }

  /** `find` looks at many files far sooner than Node can. Undefined where there are few, or where it cannot. */
  private async findRecent(): Promise<string[] | undefined> {
    const { root } = this.workspace;
    if (!this.hasRecord || (this.statOf(MANIFEST)?.size ?? 0) < LONG_MANIFEST_BYTES) return undefined;
    // `find` takes the time from a file.
    const record = this.workspace.own(FILE_NAME);
    const seconds = Math.max(this.sinceMs - 1, 0) / 1000;
    if (!quietly(() => utimesSync(record, seconds, seconds) ?? true)) return undefined;
    const args = [PARSED_FOLDER, "(", "-cnewer", record, "-o", "-size", "0", ")", "-print0"];
    return new Promise((resolve) =>
      execFile("find", args, { cwd: root, maxBuffer: Number.POSITIVE_INFINITY }, (error, output) =>
        resolve(error ? undefined : output.split("\0").slice(0, -1)),
      ),
    );
  }

  private statOf(path: string) {
    return quietly(() => lstatSync(`${this.workspace.root}/${path}`, { throwIfNoEntry: false }));
  }
}
