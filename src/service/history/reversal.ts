import { Budget } from "../../merge/budget.ts";
import { type Alteration, doubtfulMoves } from "../../merge/diff/renames.ts";
import { mergeVersions } from "../../merge/files/merge-versions.ts";
import { isAppendable } from "../../merge/formats.ts";
import { type Conflict, firstFew } from "../../model/errors.ts";
import { blobId, type Difference, sameVersion, type Version } from "../../model/version.ts";
import type { Past } from "./past.ts";
import type { RenamesByOldPath, Timeline } from "./timeline.ts";

/** One file through all its names: where it is and what it holds, with the changes so far taken back. */
interface Tracked {
  path: string;
  version?: Version;
  /** The result of a merge, which no repository holds. */
  bytes?: Buffer;
}

const MAX_MERGE_STEPS = 2_000_000_000;

/**
 * The head with changes taken back one by one, newest first. Each step is a three-way merge from the change's
 * result towards its start, so whatever others did before, between or after stays.
 */
export class Reversal {
  private readonly timeline: Timeline;
  private readonly past: Past;
  private readonly atHead = new Map<string, Tracked>();
  private readonly revived: Tracked[] = [];
  /** By path, which file had that name just before each step taken. */
  private readonly met = new Map<string, { seq: number; file: Tracked }[]>();
  private readonly reasons = new Map<string, string>();
  /** By the seq of the change that made them. */
  private readonly doubtfulMoves = new Map<number, Map<string, string[]>>();
  private readonly budget = new Budget(MAX_MERGE_STEPS);

  constructor(timeline: Timeline) {
    this.timeline = timeline;
    this.past = timeline.past;
  }

  async takeBack(seq: number): Promise<void> {
    const alterations = await this.past.alterations(seq - 1, seq);
    const renames = await this.timeline.renamesOf(
      alterations.map(({ path }) => path),
      seq,
    );
    for (const alteration of alterations) {
      const { path, from, before, after } = alteration;
      const file = after ? await this.follow(path, seq, renames) : { path, version: before };
      if (after) await this.revert(file, alteration, seq);
      else this.revived.push(file);
      // A name that someone gave it later is their edit, and stays.
      if (from !== undefined && file.path === path) file.path = from;
      if (from !== undefined) this.meet(path, seq, { path });
      this.meet(from ?? path, seq, file);
    }
  }

  /** What must change at the head, or why it cannot. */
  async result(): Promise<{ differences: Difference[]; conflicts: Conflict[] }> {
    const wanted = new Map<string, Version | undefined>(
      [...this.atHead.keys()].map((path) => [path, undefined]),
    );
    for (const { path, version, bytes } of [...this.atHead.values(), ...this.revived]) {
      if (!version) continue;
      const there = wanted.has(path) ? wanted.get(path) : await this.past.file(path, this.past.head.seq);
      if (there && !sameVersion(there, version)) this.refuse(path, "Another file has taken its name since.");
      if (bytes) this.past.write(bytes);
      wanted.set(path, version);
    }
    const differences: Difference[] = [];
    for (const [path, after] of wanted) {
      const before = await this.past.file(path, this.past.head.seq);
      if (!sameVersion(before, after)) differences.push({ path, before, after });
    }
    return { differences, conflicts: [...this.reasons].map(([path, reason]) => ({ path, reason })) };
  }

  /** The file that was at `path` after change `seq`. */
  private async follow(path: string, seq: number, renames: RenamesByOldPath): Promise<Tracked> {
    const rename = renames.get(path)?.find((later) => later.seq > seq);
    const met = this.met.get(path)?.findLast((later) => later.seq > seq);
    if (met && (!rename || met.seq <= rename.seq)) return met.file;
    if (rename) return this.follow(rename.to, rename.seq, renames);
    const file = this.atHead.get(path) ?? { path, version: await this.past.file(path, this.past.head.seq) };
    this.atHead.set(path, file);
    return file;
  }

  private async revert(file: Tracked, { before, after }: Alteration, seq: number): Promise<void> {
    const { path, version } = file;
    if (!version && !before) return this.refuseIfMoved(path, seq);
    if (this.reasons.has(path) || sameVersion(version, before)) return;
    if (sameVersion(version, after)) return void Object.assign(file, { version: before, bytes: undefined });
    if (!version) return this.refuse(path, `It has been deleted since change ${seq}.`);
    const base = after as Version;
    const mine = before ?? (await this.blank(path, base));
    if (!mine) return this.refuse(path, `Change ${seq} added it, and it has been edited since.`);
    // Only the latest merge of each file is kept, since a long run would otherwise hold every one.
    let merged: Buffer | undefined;
    const blobs = {
      readLarge: this.past.readLarge,
      read: async (oid: string) => (oid === version.oid && file.bytes) || this.past.read(oid),
      write: (bytes: Buffer) => {
        merged = bytes;
        return blobId(bytes);
      },
    };
    const outcome = await mergeVersions(path, { base, theirs: version, mine }, blobs, {
      budget: this.budget,
      undo: true,
    });
    if ("reason" in outcome)
      return this.refuse(path, `A later edit is in the way of undoing change ${seq}. ${outcome.reason}`);
    if (outcome.merged.oid !== version.oid) file.bytes = merged;
    file.version = outcome.merged;
  }

  /** A file that was added and is gone needs no undoing, unless it lives on where it could not be followed. */
  private async refuseIfMoved(path: string, addedAt: number): Promise<void> {
    const [{ seq } = { seq: addedAt }] = await this.timeline.find({ path, since: addedAt }, 1);
    const moves =
      this.doubtfulMoves.get(seq) ??
      (await doubtfulMoves(await this.past.differences(seq - 1, seq), this.past));
    this.doubtfulMoves.set(seq, moves);
    const names = moves.get(path)?.map((name) => JSON.stringify(name));
    if (names)
      this.refuse(
        path,
        `Change ${addedAt} added it, and change ${seq} may have moved it to ${firstFew(names)}.`,
      );
  }

  /** What to go back to for a log that others have added to: none of its first writer's lines but a table's header. */
  private async blank(path: string, { mode }: Version): Promise<Version | undefined> {
    if (!isAppendable(path)) return undefined;
    return { mode, oid: this.past.write(Buffer.alloc(0)) };
  }

  private meet(path: string, seq: number, file: Tracked): void {
    if (!this.met.get(path)?.push({ seq, file })) this.met.set(path, [{ seq, file }]);
  }

  private refuse(path: string, reason: string): void {
    if (!this.reasons.has(path)) this.reasons.set(path, reason);
  }
}
