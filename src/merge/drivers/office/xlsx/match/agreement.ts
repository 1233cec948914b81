import { getOrInsert } from "../../../../../collections/get-or-insert.ts";
import { groupBy } from "../../../../../collections/group-by.ts";
import type { Budget } from "../../../../budget.ts";
import { type Cell, type Grid, isFilled, markOf } from "../cell.ts";

const SAMPLE_CELLS = 20_000;
/** A value that a row repeats more often says little about columns. */
const MAX_REPEATS = 8;

/**
 * Pairs columns by the cells that they have in common, row by row. That tells columns of similar figures apart.
 * Rows cannot be matched before columns are, so here they are known by a value that only they have.
 */
export function agreeingColumns(before: Grid, after: Grid, budget: Budget): Map<number, number> {
  const [old, fresh] = [sampleOf(before), sampleOf(after)];
  const [oldOwners, newOwners] = [ownersOf(old), ownersOf(fresh)];
  const rowVotes = new Votes<Marked[]>();
  for (const [mark, row] of oldOwners) {
    const partner = newOwners.get(mark);
    if (row && partner) rowVotes.add(row, partner);
  }
  const votes = new Votes<number>();
  const sizes = new Map<number, number>();
  for (const [row, partner] of rowVotes.winners()) {
    const byMark = groupBy(partner, ({ mark }) => mark);
    budget.spend(row.length + partner.length);
    for (const { mark, column } of row) {
      const alike = byMark.get(mark) ?? [];
      if (alike.length > MAX_REPEATS) continue;
      sizes.set(column, (sizes.get(column) ?? 0) + 1);
      for (const cell of alike) votes.add(column, cell.column);
    }
  }
  return votes.winners((column, count) => count >= 2 && count * 2 > (sizes.get(column) ?? 0));
}

interface Marked {
  column: number;
  mark: string;
}

function sampleOf({ rows }: Grid): Marked[][] {
  const sample: Marked[][] = [];
  for (let row = 0, count = 0; row < rows.length && count < SAMPLE_CELLS; row++) {
    const cells: Cell[] = rows[row]?.cells.filter(isFilled) ?? [];
    if (cells.length > 0) sample.push(cells.map((cell) => ({ column: cell.column, mark: markOf(cell) })));
    count += cells.length;
  }
  return sample;
}

/** The row that each value is in, or null if it is in several. */
function ownersOf(rows: Marked[][]): Map<string, Marked[] | null> {
  const owners = new Map<string, Marked[] | null>();
  for (const row of rows)
    for (const { mark } of row) owners.set(mark, owners.has(mark) && owners.get(mark) !== row ? null : row);
  return owners;
}

class Votes<T> {
  readonly #forward = new Map<T, Map<T, number>>();
  readonly #backward = new Map<T, Map<T, number>>();

  add(old: T, fresh: T): void {
    for (const [all, from, to] of [
      [this.#forward, old, fresh],
      [this.#backward, fresh, old],
    ] as const) {
      const counts = getOrInsert(all, from, () => new Map());
      counts.set(to, (counts.get(to) ?? 0) + 1);
    }
  }

  /** The pairs in which each has more votes for the other than for any third. */
  winners(isEnough: (old: T, count: number) => boolean = () => true): Map<T, T> {
    const bestOf = (counts: Map<T, number> | undefined) => {
      const [first, second] = [...(counts ?? [])].sort((a, b) => b[1] - a[1]);
      return first?.[1] === second?.[1] ? undefined : first;
    };
    const bestBackward = new Map([...this.#backward].map(([fresh, counts]) => [fresh, bestOf(counts)?.[0]]));
    const pairs = new Map<T, T>();
    for (const [old, counts] of this.#forward) {
      const best = bestOf(counts);
      if (best && bestBackward.get(best[0]) === old && isEnough(old, best[1])) pairs.set(old, best[0]);
    }
    return pairs;
  }
}
