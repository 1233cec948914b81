import type { Blobs, Edit, Rebased } from "../../../merge/files/rebase.ts";
import type { AddedAndRemoved } from "../../../merge/files/renames.ts";
import type { Conflict } from "../../../model/errors.ts";
import { type Difference, sameVersion, type Version } from "../../../model/version.ts";

/** One path that is not in step with the head. */
export interface Behind extends Edit {
  theirs?: Version;
}

export interface SyncInput {
  behind: Behind[];
  /** What the head changed. It shows where a file that is gone has moved to. */
  incoming: Difference[];
  /** The files added and deleted here at other paths. They show where the writer has moved a file to. */
  elsewhere(): Promise<Edit[]>;
  blobs: Blobs;
}

export interface SyncPlan {
  /** The working files that must change; undefined removes one. */
  writes: Map<string, Version | undefined>;
  /** Paths that keep their file and their base. Every other path's base becomes the head's version. */
  held: Set<string>;
  merged: string[];
  conflicts: Conflict[];
  moves: Rebased["moves"];
}

/** Decides what a sync does to each file. It reads and changes nothing on disk. */
export async function planSync({ behind, incoming, elsewhere, blobs }: SyncInput): Promise<SyncPlan> {
  const plan: SyncPlan = { writes: new Map(), held: new Set(), merged: [], conflicts: [], moves: new Map() };
  const edits = behind.filter(({ base, mine }) => !sameVersion(base, mine));
  const targets = new Map(behind.map(({ path, theirs }) => [path, theirs]));
  const local = new Map(behind.map(({ path, mine }) => [path, mine]));

  if (edits.length > 0) {
    const theirMoves = addedAndRemovedIn(incoming, targets);
    const mayBeMoved = edits.some(({ base, mine }) => base && !mine);
    for (const edit of mayBeMoved ? await elsewhere() : []) {
      edits.push(edit);
      targets.set(edit.path, edit.base);
      local.set(edit.path, edit.mine);
    }
    const { rebaseEdits } = await import("../../../merge/files/rebase-edits.ts");
    const upstream = {
      get: async (path: string) => targets.get(path),
      addedAndRemovedSince: async () => theirMoves,
    };
    const rebased = await rebaseEdits(edits, upstream, blobs);
    for (const { path } of edits) if (!rebased.files.has(path)) plan.held.add(path);
    for (const [path, version] of rebased.files) targets.set(path, version);
    plan.merged = rebased.merged;
    plan.conflicts = rebased.conflicts;
    plan.moves = rebased.moves;
  }
  for (const [path, target] of targets) {
    if (!plan.held.has(path) && !sameVersion(target, local.get(path))) plan.writes.set(path, target);
  }
  return plan;
}

/** An edit can follow a file only to one of the `writable` paths. */
function addedAndRemovedIn(incoming: Difference[], writable: ReadonlyMap<string, unknown>): AddedAndRemoved {
  const added = new Map<string, Version>();
  const removed = new Map<string, Version>();
  for (const { path, before, after } of incoming) {
    if (before && !after) removed.set(path, before);
    if (after && !before && writable.has(path)) added.set(path, after);
  }
  return { added, removed };
}
