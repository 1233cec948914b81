import { type Conflict, firstFew } from "../../model/errors.ts";
import { EXECUTABLE, SYMLINK, sameVersion, type Version } from "../../model/version.ts";
import { Budget } from "../budget.ts";
import type { Sides } from "../sides.ts";
import { type Blobs, mergeVersions } from "./merge-versions.ts";
import type { Move } from "./moves.ts";
import { type Edit, isContested, type Placed, type Renames, traceRenames, type Upstream } from "./renames.ts";

export type { Blobs, Edit, Upstream };

export interface Rebased {
  /** What each path must be once the edits lie on the head. Paths in conflict are left out. */
  files: Map<string, Version | undefined>;
  /** The final paths where the work of both sides was combined. */
  merged: string[];
  conflicts: Conflict[];
}

const STEPS_PER_REBASE = 300_000_000;

/** Lays edits made from older versions on the head. Callers check for a file against a folder. */
export async function rebase(edits: Edit[], upstream: Upstream, blobs: Blobs): Promise<Rebased> {
  const heads = await Promise.all(edits.map((edit) => upstream.get(edit.path)));
  const placed = edits.map((edit, index) => ({ edit, head: heads[index] }));
  const plan = new Plan(placed, blobs);
  const contested = placed.filter(isContested);
  if (contested.length === 0) return plan.result();
  const renames = await traceRenames(placed, upstream, (oid) => blobs.read(oid));
  // Added files come last, since one may turn out to be the new name of a deleted file.
  for (const entry of contested) if (entry.edit.base) await plan.settle(entry, entry.edit.base, renames);
  for (const { edit, head } of contested) {
    if (!edit.base) plan.settleAdded(edit.path, head as Version, edit.mine as Version);
  }
  return plan.result();
}

/** The outcome so far. It starts as if nothing were contested. */
class Plan {
  private readonly files: Rebased["files"] = new Map();
  private readonly merged = new Set<string>();
  private readonly reasons = new Map<string, string>();
  /** The new names that an edit has followed. */
  private readonly followed = new Set<string>();
  private readonly refusedMoves = new Set<Move>();
  private readonly budget = new Budget(STEPS_PER_REBASE);
  private readonly blobs: Blobs;

  constructor(placed: Placed[], blobs: Blobs) {
    this.blobs = blobs;
    for (const { edit, head } of placed) {
      this.files.set(edit.path, sameVersion(edit.base, edit.mine) ? head : edit.mine);
    }
  }

  result(): Rebased {
    const conflicts = [...this.reasons].map(([path, reason]) => ({ path, reason }));
    for (const { path } of conflicts) this.files.delete(path);
    return { files: this.files, merged: [...this.merged], conflicts };
  }

  /** Settles a file that existed, and that both sides touched. */
  async settle({ edit: { path, mine }, head }: Placed, base: Version, renames: Renames): Promise<void> {
    if (mine && head) return this.merge(path, [path], { base, theirs: head, mine });
    if (mine) return this.followTheirs(path, base, mine, renames);
    const move = renames.mine.get(path);
    if (move) return this.followMine(path, move, base, head, renames);
    if (head) this.refuse([path], "You deleted it, and they changed it.");
  }

  settleAdded(path: string, theirs: Version, mine: Version): void {
    if (this.followed.has(path) || sameVersion(theirs, mine)) return;
    if (theirs.oid !== mine.oid || theirs.mode === SYMLINK || mine.mode === SYMLINK) {
      this.refuse([path], "Both added it, with different content.");
    } else if (!this.reasons.has(path)) {
      this.files.set(path, { oid: mine.oid, mode: EXECUTABLE });
      this.merged.add(path);
    }
  }

  private async followTheirs(path: string, base: Version, mine: Version, renames: Renames): Promise<void> {
    const move = renames.theirs.get(path);
    if (!move) return this.refuse([path], "You changed it, and they deleted it.");
    const to = move.to[0] as string;
    if (!move.certain) {
      return this.refuse([path], `You changed it, and they may have moved it to ${firstFew(move.to)}.`);
    }
    const own = renames.placed.get(to)?.edit;
    const written = own !== undefined && !sameVersion(own.base, own.mine);
    if (written || this.followed.has(to)) {
      return this.refuse(written ? [path, to] : [path], `They moved ${path} to ${to}, which you also wrote.`);
    }
    const theirs = renames.arrivals.get(to) as Version;
    await this.merge(to, [path], { base, theirs, mine }, `They moved it to ${to}. `);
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
    const { edit, head: there } = renames.placed.get(to) as Placed;
    const mine = edit.mine as Version;
    const pair = [path, to];
    const moved = `You moved ${path} to ${to}`;
    if (head && there) return this.refuse(pair, `${moved}. They changed the one and added the other.`);
    if (head) return this.merge(to, pair, { base, theirs: head, mine }, `${moved}. `);
    const theirMove = renames.theirs.get(path);
    if (there && theirMove?.to.includes(to)) {
      return this.merge(to, pair, { base, theirs: there, mine }, `Both moved ${path} to ${to}. `);
    }
    if (theirMove) return this.refuse(pair, `${moved}, and they moved it to ${firstFew(theirMove.to)}.`);
    if (!sameVersion(there, mine)) this.refuse(pair, `${moved}, and they deleted it.`);
  }

  private refuseUnclear(path: string, move: Move, head: Version | undefined): void {
    const theyDid = head ? "changed" : "moved or deleted";
    const reason = `They ${theyDid} ${path}, and you may have moved it to ${firstFew(move.to)}.`;
    // Many files can share one move, whose paths need refusing only once.
    this.refuse(this.refusedMoves.has(move) ? [path] : [path, ...move.to], reason);
    this.refusedMoves.add(move);
  }

  /** Puts the merge at `to` and removes the other `edited` paths, or refuses them all. */
  private async merge(to: string, edited: string[], versions: Sides<Version>, context = ""): Promise<void> {
    const outcome = await mergeVersions(to, versions, this.blobs, this.budget);
    if ("reason" in outcome) return this.refuse(edited, context + outcome.reason);
    for (const path of edited) this.files.set(path, undefined);
    this.files.set(to, outcome.merged);
    this.followed.add(to);
    if (!sameVersion(versions.theirs, versions.mine)) this.merged.add(to);
  }

  private refuse(paths: string[], reason: string): void {
    for (const path of paths) if (!this.reasons.has(path)) this.reasons.set(path, reason);
  }
}
