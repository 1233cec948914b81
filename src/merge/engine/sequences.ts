import { bisect } from "../../collections/bisect.ts";
import type { Budget } from "../budget.ts";
import { ABSENT } from "./node.ts";

/** Marks a longest run of rising numbers, passing over `ABSENT`. Of paired nodes, these are the ones that did not move. */
export function longestRising(numbers: ArrayLike<number>): Uint8Array {
  const ends: number[] = [];
  const previous = new Int32Array(numbers.length);
  for (let index = 0; index < numbers.length; index++) {
    const number = numbers[index] as number;
    if (number === ABSENT) continue;
    const isBelow = (length: number) => (numbers[ends[length] as number] as number) < number;
    const length = ends.length === 0 || isBelow(ends.length - 1) ? ends.length : bisect(ends.length, isBelow);
    previous[index] = length === 0 ? ABSENT : (ends[length - 1] as number);
    ends[length] = index;
  }
  const marks = new Uint8Array(numbers.length);
  for (let index = ends.at(-1) ?? ABSENT; index !== ABSENT; index = previous[index] as number)
    marks[index] = 1;
  return marks;
}

export interface Alignment {
  /** For each old item, the new one that it is or became, or `ABSENT`. */
  partners: Int32Array;
  /** Whether another alignment, about as cheap, pairs the old item differently. */
  doubtful: Uint8Array;
}

/** Two lists of numbered values. */
export interface Sequences {
  before: Int32Array;
  after: Int32Array;
  /** Marks the old items that are one of a kind. Hardly anyone edits such an item into a value that was there before. */
  distinct: Uint8Array;
  /** Values below this were there before. */
  firstNew: number;
}

/** An edit in place is likelier than a deletion or an insertion. */
const EDIT_COST = 1;
const SHIFT_COST = 2;
/** Readings whose costs differ by no more than this are about as good. */
const MARGIN = 2;
const UNREACHABLE = 1 << 29;
const MAX_CELLS = 12_000_000;

/**
 * Lines up two sequences by the cheapest edits, and tells for each old item whether that is the only good reading.
 * Undefined when they differ too much to tell.
 */
export function alignSequences(sequences: Sequences, budget: Budget): Alignment | undefined {
  const { before, after } = sequences;
  const growth = after.length - before.length;
  for (let spare = 1; ; spare *= 2) {
    const band = { low: Math.min(0, growth) - spare, width: Math.abs(growth) + 2 * spare + 1 };
    const cells = (before.length + 1) * band.width;
    if (cells > MAX_CELLS) return undefined;
    budget.spend(cells);
    const forward = costTable(sequences, band);
    const best = forward[before.length * band.width + growth - band.low] as number;
    const cheapestOutside = SHIFT_COST * (band.width + 1);
    if (best + MARGIN < cheapestOutside) return readTables(sequences, band, forward, best);
  }
}

function editCost({ before, after, distinct, firstNew }: Sequences, i: number, j: number): number {
  if (before[i] === after[j]) return 0;
  return distinct[i] && (after[j] as number) < firstNew ? 2 * SHIFT_COST - EDIT_COST : EDIT_COST;
}

/** The diagonals that are worked out: those where the new index less the old is `low` or up to `width` more. */
interface Band {
  low: number;
  width: number;
}

/** What it costs to turn each start of `before` into each start of `after`, a row for each old index. */
function costTable(sequences: Sequences, { low, width }: Band): Int32Array {
  const { before, after } = sequences;
  const costs = new Int32Array((before.length + 1) * width).fill(UNREACHABLE);
  for (let i = 0; i <= before.length; i++) {
    for (let k = Math.max(0, -i - low); k < width && i + low + k <= after.length; k++) {
      const j = i + low + k;
      const cell = i * width + k;
      let cost = i === 0 && j === 0 ? 0 : UNREACHABLE;
      if (i > 0 && j > 0) cost = (costs[cell - width] as number) + editCost(sequences, i - 1, j - 1);
      if (i > 0 && k + 1 < width) cost = Math.min(cost, (costs[cell - width + 1] as number) + SHIFT_COST);
      if (k > 0) cost = Math.min(cost, (costs[cell - 1] as number) + SHIFT_COST);
      costs[cell] = cost;
    }
  }
  return costs;
}

function readTables(sequences: Sequences, band: Band, forward: Int32Array, best: number) {
  const { before, after, distinct, firstNew } = sequences;
  const { low, width } = band;
  // The band is symmetric, so the table of the reversed sequences, read backwards, has the costs to the end.
  const reversed = {
    before: before.toReversed(),
    after: after.toReversed(),
    distinct: distinct.toReversed(),
    firstNew,
  };
  const backward = costTable(reversed, band).reverse();
  const alignment = { partners: new Int32Array(before.length), doubtful: new Uint8Array(before.length) };
  let free = 0;
  for (let i = 0; i < before.length; i++) {
    let fates = 0;
    let mayBeDeleted = false;
    let partner: number | undefined;
    for (let k = Math.max(0, -i - low); k < width && i + low + k <= after.length; k++) {
      const j = i + low + k;
      const cell = i * width + k;
      const spent = (forward[cell] as number) - best;
      const kept = spent + editCost(sequences, i, j) + (backward[cell + width] as number);
      const deleted = k > 0 ? spent + SHIFT_COST + (backward[cell + width - 1] as number) : UNREACHABLE;
      if (kept <= MARGIN) fates++;
      mayBeDeleted ||= deleted <= MARGIN;
      if (partner !== undefined || j < free || (kept > 0 && deleted > 0)) continue;
      partner = kept === 0 ? j : ABSENT;
      free = kept === 0 ? j + 1 : j;
    }
    alignment.partners[i] = partner ?? ABSENT;
    alignment.doubtful[i] = Number(fates + Number(mayBeDeleted) > 1);
  }
  return alignment;
}

export function range(start: number, end: number): number[] {
  const numbers: number[] = [];
  for (let number = start; number < end; number++) numbers.push(number);
  return numbers;
}
