import { groupBy } from "../../collections/group-by.ts";
import { sameVersion, type Version } from "../../model/version.ts";
import { type BlobReader, readerOf } from "./blobs.ts";
import { type Files, findMoves, type Move, type Moves, moveBudget } from "./moves.ts";

/** One path as I changed it. An absent version is a file that does not exist. */
export interface Edit {
  path: string;
  base?: Version;
  mine?: Version;
  /** The file was in the folder before it became a checkout. It has no common base with the project's file of that name. */
  isBlind?: boolean;
}

export interface Upstream {
  /** The version at the head. */
  get(path: string): Promise<Version | undefined>;
  /** Edits with one base get the same object. */
  addedAndRemovedSince(edit: Edit): Promise<AddedAndRemoved>;
}

/** The files that have come and gone between an edit's base and the head. */
export interface AddedAndRemoved {
  added: Files;
  removed: Files;
}

/** An edit, and what the head has at its path. */
export interface EditAtHead {
  edit: Edit;
  head: Version | undefined;
}

/** Where each side moved the files that the other touched. */
export interface Renames {
  mine: Moves;
  theirs: Moves;
  /** The head's versions at the paths that they moved files to. */
  arrivals: Files;
  byPath: Map<string, EditAtHead>;
}

export function isContested({ edit, head }: EditAtHead): boolean {
  return !sameVersion(edit.base, head) && !sameVersion(edit.base, edit.mine);
}

export async function traceRenames(
  entries: EditAtHead[],
  upstream: Upstream,
  blobs: BlobReader,
): Promise<Renames> {
  const budget = moveBudget();
  const byPath = new Map(entries.map((entry) => [entry.edit.path, entry]));
  const deleted = entries.filter(({ edit }) => edit.base && !edit.mine);
  const added = entries.filter(({ edit }) => !edit.base && edit.mine);
  const wanted = pathsOf(deleted.filter(isContested));
  const mine: Moves =
    wanted.length === 0
      ? new Map()
      : await findMoves(filesOf(deleted, "base"), filesOf(added, "mine"), {
          ...readerOf(blobs),
          wanted,
          budget,
        });
  dropRepeatedMoves(mine, byPath);

  const gone = entries.filter(({ edit, head }) => edit.base && !head);
  const isSought = (entry: EditAtHead) =>
    isContested(entry) && (entry.edit.mine || mine.has(entry.edit.path));
  const sought = gone.filter(isSought);
  const pathChanges = new Map<EditAtHead, AddedAndRemoved>();
  for (const entry of sought) pathChanges.set(entry, await upstream.addedAndRemovedSince(entry.edit));
  const theirs: Moves = new Map();
  const arrivals = new Map<string, Version>();
  for (const [changed, group] of groupBy(sought, (entry) => pathChanges.get(entry) as AddedAndRemoved)) {
    // Other removed files are included, since a new name may belong to one of them.
    const removed = new Map([...changed.removed, ...filesOf(group, "base")]);
    const wanted = pathsOf(group);
    const moves = await findMoves(removed, changed.added, { ...readerOf(blobs), wanted, budget });
    for (const path of wanted) {
      const move = moves.get(path);
      if (move) theirs.set(path, move);
      if (move?.certain) for (const to of move.to) arrivals.set(to, changed.added.get(to) as Version);
    }
  }
  return { mine, theirs, arrivals, byPath };
}

/** An ambiguous move is no conflict if the head already has the same result. */
function dropRepeatedMoves(moves: Moves, byPath: Map<string, EditAtHead>): void {
  const isAtHead = (path: string) => sameVersion(byPath.get(path)?.head, byPath.get(path)?.edit.mine);
  for (const [move, from] of groupBy(moves.keys(), (path) => moves.get(path) as Move)) {
    if (move.certain || !from.every(isAtHead) || !move.to.every(isAtHead)) continue;
    for (const path of from) moves.delete(path);
  }
}

function pathsOf(entries: EditAtHead[]): string[] {
  return entries.map(({ edit }) => edit.path);
}

function filesOf(entries: EditAtHead[], side: "base" | "mine"): Files {
  return new Map(entries.map(({ edit }) => [edit.path, edit[side] as Version]));
}
