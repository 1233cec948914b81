import { WHOLE_FILE } from "../../../merge/engine/location.ts";
import type { Clash } from "../../../model/errors.ts";
import type { FileHistory } from "./file-history.ts";
import { type MergeContext, mergeBack } from "./merge-back.ts";
import type { UndoRecord } from "./record.ts";
import type { Obstacle } from "./undo-file.ts";

/** The clashes that the undo would have had just after change `seq`: for each location in the file, the content there. */
interface Moment {
  seq: number;
  clashes: Map<string, string | null>;
}

/** A longer stretch of changes that ends with the clashes it began with is not looked into. */
const MAX_READ_ONE_BY_ONE = 16;
const MAX_BYTES_ONE_BY_ONE = 1024 ** 2;

/** The changes that wrote what clashes with an undo. Throws `OverBudget`. */
export async function findBlockers(
  context: MergeContext,
  history: FileHistory,
  record: UndoRecord,
  obstacle: Obstacle,
): Promise<number[]> {
  const seqs = history.seqs.filter((seq) => seq > obstacle.since && seq < obstacle.until);
  if (seqs.length < 2) return seqs;
  const size = await context.past.size(obstacle.versions.base);
  const oneByOne = Math.min(MAX_READ_ONE_BY_ONE, MAX_BYTES_ONE_BY_ONE / size);
  const momentAt = async (index: number): Promise<Moment> => {
    const seq = seqs[index] as number;
    const { after: theirs } = await history.step(seq);
    const result = await mergeBack(context, { ...obstacle.versions, theirs });
    // A merge that ran out of budget clashes everywhere.
    context.budget.spend(0);
    const contentOf = (clash: Clash) => (clash.where === WHOLE_FILE ? (theirs?.oid ?? null) : clash.theirs);
    const clashes = "clashes" in result ? result.clashes : [];
    return { seq, clashes: new Map(clashes.map((clash) => [clash.where, contentOf(clash)])) };
  };
  /** The moments after `low`, up to `high`, at which the clashes became others. */
  const turns = async (low: number, from: Moment, high: number, to: Moment): Promise<Moment[]> => {
    const isSame = JSON.stringify([...from.clashes]) === JSON.stringify([...to.clashes]);
    if (high - low === 1 || (isSame && high - low > oneByOne)) return isSame ? [] : [to];
    const middle = (low + high) >> 1;
    const between = await momentAt(middle);
    return [...(await turns(low, from, middle, between)), ...(await turns(middle, between, high, to))];
  };
  const start: Moment = { seq: obstacle.since, clashes: new Map() };
  const moments = [start, ...(await turns(-1, start, seqs.length - 1, await momentAt(seqs.length - 1)))];
  return writersOf(moments, obstacle.clashes, record);
}

/** Follows each place back to where it did not clash. Edits that were later put back count for nothing. */
function writersOf(moments: Moment[], clashes: Clash[], record: UndoRecord): number[] {
  const writers = new Set<number>();
  const placesAt = moments.map(() => new Set<string>());
  for (const { where } of clashes) placesAt.at(-1)?.add(where);
  for (let index = moments.length - 1; index > 0; index--) {
    for (const where of placesAt[index] ?? []) {
      const content = moments[index]?.clashes.get(where);
      let first = index;
      // What an undo brought back was written before the place was clear.
      const isBroughtBack = () => record.undoes(moments[first]?.seq ?? 0);
      for (let at = index; at > 0 && (moments[at]?.clashes.has(where) || isBroughtBack()); at--)
        if (moments[at]?.clashes.get(where) === content) first = at;
      const [before, after] = moments.slice(first - 1, first + 1) as [Moment, Moment];
      writers.add(after.seq);
      // A place may have taken in smaller ones, as a deleted row does its cells.
      const places = before.clashes.has(where)
        ? [where]
        : [...before.clashes.keys()].filter((place) => !after.clashes.has(place));
      for (const place of places) placesAt[first - 1]?.add(place);
    }
  }
  return [...writers];
}
