import { posix } from "node:path";
import { groupBy } from "../../collections/group-by.ts";
import { eachInTurns, groupInTurns } from "../../collections/turns.ts";
import { EMPTY_BLOB, SYMLINK, type Version } from "../../model/version.ts";
import { Budget, ifOverBudget } from "../budget.ts";
import type { BlobReader } from "./blobs.ts";
import { type SimilarPair, similarFiles } from "./similarity.ts";

export type Files = ReadonlyMap<string, Version>;

/** Where a removed file went. It is not `certain` when several files tie, at either end. */
export interface Move {
  to: string[];
  certain: boolean;
}

/** By removed path. */
export type Moves = Map<string, Move>;

interface MoveOptions extends BlobReader {
  /** The removed paths that the caller cares about. No blob is read if identical blobs settle these. */
  wanted?: string[];
  budget?: Budget;
}

/** What the search for renames may take. */
export function moveBudget(): Budget {
  return new Budget(100_000_000);
}

/**
 * Finds where removed files went: to an identical blob, or else to the most similar text.
 * The same base name breaks a tie. Past the budget only identical blobs pair.
 */
export async function findMoves(removed: Files, added: Files, options: MoveOptions): Promise<Moves> {
  const pairing = new Pairing(await withContent(removed), await withContent(added));
  await pairing.pairBy((path, version) => `${identityOf(version)} ${posix.basename(path)}`);
  await pairing.pairBy((_path, version) => identityOf(version));
  const { sources, targets, moves } = pairing;
  const { read, wanted = [...sources.keys()], budget = moveBudget() } = options;
  if (targets.size === 0 || !wanted.some((path) => sources.has(path))) return moves;
  const compare = options.heavyWork?.similarFiles ?? similarFiles;
  const pairs = await compare(sources, targets, read, budget).catch((e) => ifOverBudget(e, []));
  const tiers = groupBy(pairs, ({ from, to, score }) => {
    const sameName = posix.basename(from) === posix.basename(to);
    return score + (sameName ? Number.EPSILON : 0);
  });
  await eachInTurns(
    [...tiers].sort(([a], [b]) => b - a),
    ([, tier]) => pairing.pairEquals(tier),
  );
  return moves;
}

/** The files that are still free, and the moves found so far. */
class Pairing {
  readonly moves: Moves = new Map();

  constructor(
    readonly sources: Map<string, Version>,
    readonly targets: Map<string, Version>,
  ) {}

  /** Pairs the files that have the same key. */
  async pairBy(keyOf: (path: string, version: Version) => string): Promise<void> {
    const group = (files: Files) =>
      groupInTurns(files.keys(), (path) => keyOf(path, files.get(path) as Version));
    const targets = await group(this.targets);
    await eachInTurns(await group(this.sources), ([key, from]) => {
      const to = targets.get(key);
      if (to) this.take(from, { to, certain: from.length === 1 && to.length === 1 });
    });
  }

  /** Pairs files by pairs that are all as good as each other. */
  pairEquals(tier: SimilarPair[]): void {
    const free = tier.filter(({ from, to }) => this.sources.has(from) && this.targets.has(to));
    const suitors = groupBy(free, ({ to }) => to);
    for (const [from, pairs] of groupBy(free, ({ from }) => from)) {
      const to = pairs.map((likeness) => likeness.to);
      this.take([from], { to, certain: to.length === 1 && suitors.get(to[0] as string)?.length === 1 });
    }
  }

  private take(from: string[], move: Move): void {
    for (const path of move.to) this.targets.delete(path);
    for (const path of from) {
      this.sources.delete(path);
      this.moves.set(path, move);
    }
  }
}

async function withContent(files: Files): Promise<Map<string, Version>> {
  const kept = new Map<string, Version>();
  await eachInTurns(files, ([path, version]) => version.oid !== EMPTY_BLOB && kept.set(path, version));
  return kept;
}

function identityOf({ oid, mode }: Version): string {
  return mode === SYMLINK ? `link ${oid}` : oid;
}
