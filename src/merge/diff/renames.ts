import { groupBy } from "../../collections/group-by.ts";
import { eachInTurns, groupInTurns, mapInTurns } from "../../collections/turns.ts";
import { splitPath } from "../../model/paths.ts";
import type { Difference, Version } from "../../model/version.ts";
import { type BlobReader, readerOf } from "../files/blobs.ts";
import { findMoves } from "../files/moves.ts";

/** A difference whose earlier side may have had another name. */
export interface FileDifference extends Difference {
  from?: string;
}

export interface Rename {
  from: string;
  to: string;
}

/** Joins each deleted file to the added file that it surely became. */
export async function withRenames(differences: Difference[], blobs: BlobReader): Promise<FileDifference[]> {
  const { removed, added } = await sidesOf(differences);
  if (removed.size === 0 || added.size === 0) return differences;
  const moves = await findMoves(removed, added, readerOf(blobs));
  const origins = new Map<string | undefined, string>();
  await eachInTurns(moves, ([from, { to, certain }]) => certain && origins.set(to[0], from));
  const renamed: FileDifference[] = [];
  await eachInTurns(differences, (difference) => {
    const { path, after } = difference;
    if (moves.get(path)?.certain) return;
    const from = origins.get(path);
    renamed.push(from === undefined ? difference : { path, from, before: removed.get(from), after });
  });
  return renamed;
}

/** For each deleted file that may live on, but not surely, the added files that tie for it or else bear its name. */
export async function doubtfulMoves(
  differences: Difference[],
  blobs: BlobReader,
): Promise<Map<string, string[]>> {
  const { removed, added } = await sidesOf(differences);
  const moves = await findMoves(removed, added, readerOf(blobs));
  const explained = new Set([...moves.values()].flatMap(({ to }) => to));
  const nameOf = (path: string) => splitPath(path)[1];
  const namesakes = groupBy(
    [...added.keys()].filter((path) => !explained.has(path)),
    nameOf,
  );
  const doubtful = new Map<string, string[]>();
  for (const path of removed.keys()) {
    const { to = namesakes.get(nameOf(path)), certain = false } = moves.get(path) ?? {};
    if (to && !certain) doubtful.set(path, to);
  }
  return doubtful;
}

async function sidesOf(differences: Difference[]) {
  const removed = new Map<string, Version>();
  const added = new Map<string, Version>();
  await eachInTurns(differences, ({ path, before, after }) => {
    if (before && !after) removed.set(path, before);
    if (after && !before) added.set(path, after);
  });
  return { removed, added };
}

/** For each folder that files moved into under their old names, the folder that most of them came from. */
export async function impliedFolderRenames(renames: Rename[]): Promise<Rename[]> {
  const votes: Rename[] = [];
  await eachInTurns(renames, (rename) => {
    let [[from, oldName], [to, newName]] = [splitPath(rename.from), splitPath(rename.to)];
    while (oldName === newName && from !== "" && to !== "") {
      votes.push({ from, to });
      [[from, oldName], [to, newName]] = [splitPath(from), splitPath(to)];
    }
  });
  return mapInTurns([...(await groupInTurns(votes, ({ to }) => to)).values()], (all) => {
    const bySource = [...groupBy(all, ({ from }) => from).values()];
    return bySource.reduce((most, some) => (some.length > most.length ? some : most))[0] as Rename;
  });
}
