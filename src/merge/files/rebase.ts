import { eachInTurns, mapInTurns } from "../../collections/turns.ts";
import { MAX_CONFLICTS_LISTED } from "../../model/change.ts";
import { type Clash, type Conflict, firstFew } from "../../model/errors.ts";
import { sameVersion, type Version } from "../../model/version.ts";
import { Budget } from "../budget.ts";
import type { MergeOptions, Versions } from "../merge-text.ts";
import { BOTH_ADDED } from "../sides.ts";
import type { Blobs } from "./blobs.ts";
import { mergeVersions } from "./merge-versions.ts";
import type { Move } from "./moves.ts";
import {
  type Edit,
  type EditAtHead,
  isContested,
  type Renames,
  traceRenames,
  type Upstream,
} from "./renames.ts";
import { nameClash, wholeFileClash } from "./whole-file.ts";

export type { Blobs, Edit, Upstream };

export interface Rebased {
  /** What each path must be once the edits lie on the head. Paths in conflict are left out. */
  files: Map<string, Version | undefined>;
  /** The final paths where the work of both sides was combined. */
  merged: string[];
  conflicts: Conflict[];
  /** The files that were moved and then did not merge, by the name that the writer has for each. */
  moves: Map<string, ClashingMove>;
}

/** What a file was merged with under the name `to`. */
export interface ClashingMove {
  to: string;
  base: Version;
  theirs: Version;
}

const STEPS_PER_REBASE = 300_000_000;

/** Lays edits made from older versions on the head. Callers check for a file against a folder. */
export async function rebase(
  edits: Edit[],
  upstream: Upstream,
  blobs: Blobs,
  options: MergeOptions = {},
): Promise<Rebased> {
  const heads = await mapInTurns(edits, (edit) => upstream.get(edit.path), 256);
  const entries = edits.map((edit, index) => ({ edit, head: heads[index] }));
  const plan = new Plan(blobs, options);
  await eachInTurns(entries, (entry) => plan.assume(entry));
  const contested = entries.filter(isContested);
  if (contested.length === 0) return plan.result();
  const renames = await traceRenames(entries, upstream, blobs);
  // Added files come last, since one may turn out to be the new name of a deleted file.
  await eachInTurns(contested, (entry) => entry.edit.base && plan.settle(entry, entry.edit.base, renames));
  await eachInTurns(
    contested,
    ({ edit, head }) => edit.base || plan.settleAdded(edit, head as Version, edit.mine as Version),
  );
  return plan.result();
}

/** The outcome so far. It starts as if nothing were contested. */
class Plan {
  private readonly files: Rebased["files"] = new Map();
  private readonly merged = new Set<string>();
  private readonly conflicts = new Map<string, Conflict>();
  private readonly moves: Rebased["moves"] = new Map();
  /** The new names that an edit has followed. */
  private readonly followed = new Set<string>();
  private readonly refusedMoves = new Set<Move>();
  private readonly options: MergeOptions & { budget: Budget };

  constructor(
    private readonly blobs: Blobs,
    options: MergeOptions,
  ) {
    this.options = { budget: new Budget(STEPS_PER_REBASE), ...options };
  }

  assume({ edit, head }: EditAtHead): void {
    this.files.set(edit.path, sameVersion(edit.base, edit.mine) ? head : edit.mine);
  }

  result(): Rebased {
    const { files, merged, conflicts, moves } = this;
    for (const path of conflicts.keys()) files.delete(path);
    return { files, merged: [...merged], conflicts: [...conflicts.values()], moves };
  }

  /** Settles a file that existed, and that both sides touched. */
  async settle({ edit: { path, mine }, head }: EditAtHead, base: Version, renames: Renames): Promise<void> {
    if (mine && head) return void (await this.merge(path, [path], { base, theirs: head, mine }));
    if (mine) return this.followTheirs(path, base, mine, renames);
    const move = renames.mine.get(path);
    if (move) return this.followMine(path, move, base, head, renames);
    if (head) await this.refuseWhole(path, "You deleted it, and they changed it.", { base, theirs: head });
  }

  async settleAdded({ path, isBlind }: Edit, theirs: Version, mine: Version): Promise<void> {
    if (this.followed.has(path) || this.conflicts.has(path) || sameVersion(theirs, mine)) return;
    const reason = BOTH_ADDED;
    if (isBlind && theirs.oid !== mine.oid) return this.refuseWhole(path, reason, { theirs, mine });
    await this.merge(path, [path], { theirs, mine }, () => reason);
  }

  private async followTheirs(path: string, base: Version, mine: Version, renames: Renames): Promise<void> {
    const move = renames.theirs.get(path);
    if (!move) return this.refuseWhole(path, "You changed it, and they deleted it.", { base, mine });
    const to = move.to[0] as string;
    const names = firstFew(move.to);
    const clashes = [nameClash(path, names, path)];
    if (!move.certain)
      return this.refuse([path], `You changed it, and they may have moved it to ${names}.`, clashes);
    const own = renames.byPath.get(to)?.edit;
    const written = own !== undefined && !sameVersion(own.base, own.mine);
    if (written || this.followed.has(to)) {
      const reason = `They moved ${path} to ${to}, which you also wrote.`;
      return this.refuse(written ? [path, to] : [path], reason, clashes);
    }
    const theirs = renames.arrivals.get(to) as Version;
    await this.mergeMoved([path], { to, base, theirs }, mine, `They moved it to ${to}.`);
    const conflict = this.conflicts.get(path);
    if (conflict) conflict.movedTo = to;
  }

  private async followMine(
    path: string,
    move: Move,
    base: Version,
    head: Version | undefined,
    renames: Renames,
  ): Promise<void> {
    if (!move.certain) return this.refuseUnclear(path, move, head);
    const to = move.to[0] as string;
    const { edit, head: there } = renames.byPath.get(to) as EditAtHead;
    const mine = edit.mine as Version;
    const pair = [path, to];
    const moved = `You moved ${path} to ${to}`;
    const refuse = (reason: string, theirName: string | null) =>
      this.refuse(pair, reason, [nameClash(path, theirName, to)]);
    if (head && there) return refuse(`${moved}. They changed the one and added the other.`, path);
    if (head) return this.mergeMoved(pair, { to, base, theirs: head }, mine, `${moved}.`);
    const theirMove = renames.theirs.get(path);
    if (there && theirMove?.to.includes(to))
      return this.mergeMoved(pair, { to, base, theirs: there }, mine, `Both moved ${path} to ${to}.`);
    const theirNames = theirMove && firstFew(theirMove.to);
    if (theirNames) return refuse(`${moved}, and they moved it to ${theirNames}.`, theirNames);
    if (!sameVersion(there, mine)) refuse(`${moved}, and they deleted it.`, null);
  }

  private refuseUnclear(path: string, move: Move, head: Version | undefined): void {
    const names = firstFew(move.to);
    const reason = `They ${head ? "changed" : "moved or deleted"} ${path}, and you may have moved it to ${names}.`;
    // Many files can share one move, whose paths need refusing only once.
    const paths = this.refusedMoves.has(move) ? [path] : [path, ...move.to];
    this.refuse(paths, reason, [nameClash(path, head ? path : null, names)]);
    this.refusedMoves.add(move);
  }

  /** The last of the `edited` paths is where the writer has the file. */
  private async mergeMoved(edited: string[], move: ClashingMove, mine: Version, context: string) {
    const { to, base, theirs } = move;
    const isMerged = await this.merge(to, edited, { base, theirs, mine }, (why) => `${context} ${why}`);
    if (!isMerged) this.moves.set(edited.at(-1) as string, move);
  }

  /** Puts the merge at `to` and removes the other `edited` paths, or refuses them all. */
  private async merge(
    to: string,
    edited: string[],
    versions: Versions<Version>,
    explain = (why: string) => why,
  ): Promise<boolean> {
    const outcome = await mergeVersions(to, versions, this.blobs, this.options);
    if ("reason" in outcome) {
      this.refuse(edited, explain(outcome.reason), outcome.clashes, outcome.moreClashes);
      return false;
    }
    for (const path of edited) this.files.set(path, undefined);
    this.files.set(to, outcome.merged);
    this.followed.add(to);
    if (!sameVersion(versions.theirs, versions.mine)) this.merged.add(to);
    return true;
  }

  private async refuseWhole(
    path: string,
    reason: string,
    versions: Partial<Versions<Version>>,
  ): Promise<void> {
    const blobs = this.conflicts.size < MAX_CONFLICTS_LISTED ? this.blobs : undefined;
    this.refuse([path], reason, [await wholeFileClash(versions, blobs)]);
  }

  private refuse(paths: string[], reason: string, clashes: Clash[], moreClashes?: number): void {
    for (const path of paths)
      if (!this.conflicts.has(path)) this.conflicts.set(path, { path, reason, clashes, moreClashes });
  }
}
