import { groupBy } from "../../collections/group-by.ts";
import { sameVersion, type Version } from "../../model/version.ts";
import { type BlobReader, readerOf } from "./blobs.ts";
import { type Files, findMoves, type Move, type Moves, moveBudget } from "./moves.ts";

/** One path as I changed it. An absent version is a file that does not exist. */
export interface Edit {
  path: string;
  base?: Version;
  mine?: Version;
  /** Set where the writer never saw the project without this file. Theirs of that name is then no edit to merge with. */
  isBlind?: boolean;
}

export interface Upstream {
  /** The version at the head. */
  get(path: string): Promise<Version | undefined>;
  /** Edits with one base get the same object. */
  turnoverSince(edit: Edit): Promise<Turnover>;
}

/** The files that have come and gone between an edit's base and the head. */
export interface Turnover {
  added: Files;
  removed: Files;
}

/** An edit, and what the head has at its path. */
export interface Placed {
  edit: Edit;
  head: Version | undefined;
}

/** Where each side moved the files that the other touched. */
export interface Renames {
  mine: Moves;
  theirs: Moves;
  /** The head's versions at the paths that they moved files to. */
  arrivals: Files;
  placed: Map<string, Placed>;
}

export function isContested({ edit, head }: Placed): boolean {
  return !sameVersion(edit.base, head) && !sameVersion(edit.base, edit.mine);
}

export async function traceRenames(
  entries: Placed[],
  upstream: Upstream,
  blobs: BlobReader,
): Promise<Renames> {
  const budget = moveBudget();
  const placed = new Map(entries.map((entry) => [entry.edit.path, entry]));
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
  dropRepeatedMoves(mine, placed);

  const gone = entries.filter(({ edit, head }) => edit.base && !head);
  const isSought = (entry: Placed) => isContested(entry) && (entry.edit.mine || mine.has(entry.edit.path));
  const sought = gone.filter(isSought);
  const turnovers = new Map<Placed, Turnover>();
  for (const entry of sought) turnovers.set(entry, await upstream.turnoverSince(entry.edit));
  const theirs: Moves = new Map();
  const arrivals = new Map<string, Version>();
  for (const [turnover, group] of groupBy(sought, (entry) => turnovers.get(entry) as Turnover)) {
    // Files that need no following still compete for the new names.
    const removed = new Map([...turnover.removed, ...filesOf(group, "base")]);
    const wanted = pathsOf(group);
    const moves = await findMoves(removed, turnover.added, { ...readerOf(blobs), wanted, budget });
    for (const path of wanted) {
      const move = moves.get(path);
      if (move) theirs.set(path, move);
      if (move?.certain) for (const to of move.to) arrivals.set(to, turnover.added.get(to) as Version);
    }
  }
  return { mine, theirs, arrivals, placed };
}

/** An unclear move needs no settling when the head already shows it, whichever way it is read. */
function dropRepeatedMoves(moves: Moves, placed: Map<string, Placed>): void {
  const isAtHead = (path: string) => sameVersion(placed.get(path)?.head, placed.get(path)?.edit.mine);
  for (const [move, from] of groupBy(moves.keys(), (path) => moves.get(path) as Move)) {
    if (move.certain || !from.every(isAtHead) || !move.to.every(isAtHead)) continue;
    for (const path of from) moves.delete(path);
  }
}

function pathsOf(entries: Placed[]): string[] {
  return entries.map(({ edit }) => edit.path);
}

function filesOf(entries: Placed[], side: "base" | "mine"): Files {
  return new Map(entries.map(({ edit }) => [edit.path, edit[side] as Version]));
}
