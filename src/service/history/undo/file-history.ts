import pMap from "p-map";
import type { Version } from "../../../model/version.ts";
import type { Past } from "../past.ts";
import type { Timeline } from "../timeline.ts";

/** What one change did to one file. */
export interface Step {
  seq: number;
  before?: Version;
  after?: Version;
}

/** The file that was at `path` after change `at`. */
export interface FileAt {
  path: string;
  at: number;
}

/** By seq, the file's path before and after that change. */
type Names = Map<number, { before: string; after: string }>;

const MAX_CHANGES = 100_000;
const READS_AT_ONCE = 16;

/** The changes of one file, through all its names, from one of them on. Versions are looked up only when asked for. */
export class FileHistory {
  /** Oldest first. */
  readonly seqs: number[];

  private constructor(
    private readonly past: Past,
    private readonly names: Names,
  ) {
    this.seqs = [...names.keys()];
  }

  static async of(timeline: Timeline, file: FileAt, first: number): Promise<FileHistory> {
    const { path, at } = file;
    const hits = (await timeline.find({ path, at, since: first - 1 }, MAX_CHANGES)).reverse();
    const [earlier] = await timeline.find({ path, at, before: hits[0]?.seq }, 1);
    const names: Names = new Map();
    for (const [index, { seq, path }] of hits.entries())
      names.set(seq, { before: (hits[index - 1] ?? earlier)?.path ?? path, after: path });
    return new FileHistory(timeline.past, names);
  }

  has(seq: number): boolean {
    return this.names.has(seq);
  }

  steps(seqs: number[]): Promise<Step[]> {
    return pMap(seqs, (seq) => this.step(seq), { concurrency: READS_AT_ONCE });
  }

  async step(seq: number): Promise<Step> {
    const { before = "", after = "" } = this.names.get(seq) ?? {};
    return { seq, before: await this.past.file(before, seq - 1), after: await this.past.file(after, seq) };
  }
}
