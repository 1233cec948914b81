import { otherWriter, WRITERS, type Writer, type Writers } from "../sides.ts";
import type { Matching } from "./matching.ts";
import { ABSENT } from "./node.ts";

/** Neighbouring nodes of one writer: all added, or one that the other writer deleted. */
export interface Run {
  side: Writer;
  indexes: number[];
  /** The base indexes of its neighbours in the writer's version: -1 at the start, and the base's length at the end. */
  after: number;
  before: number;
  /** The other writer has moved its neighbours apart. */
  isDisplaced: boolean;
}

/** The gap between two nodes that both writers kept, with the additions and deletions that fall into it. */
export interface Slot {
  /** The base nodes that at least one writer deleted. */
  deleted: number[];
  /** In the order of the result: by their place in the base, and then theirs first. */
  runs: Run[];
}

/** The slots that hold anything, by the base index of the node before them, or `ABSENT` for the first. */
export function slotsOf(matchings: Writers<Matching>, order: number[], undo: boolean): Map<number, Slot> {
  const slots = new Map<number, Slot>();
  const slotAfter = (index: number) => {
    const slot = slots.get(index) ?? { deleted: [], runs: [] };
    slots.set(index, slot);
    return slot;
  };
  const end = matchings.theirs.toSide.length;
  const isShared = (index: number) =>
    index !== ABSENT && matchings.theirs.has(index) && matchings.mine.has(index);
  for (let index = 0, previous = ABSENT; index < end; index++) {
    if (isShared(index)) previous = index;
    else slotAfter(previous).deleted.push(index);
  }

  const preceding = new Int32Array(end + 1).fill(ABSENT);
  // Shifted by one, to make room for the start.
  const following = new Int32Array(end + 1).fill(end);
  order.forEach((index, at) => {
    following[(order[at - 1] ?? ABSENT) + 1] = index;
    preceding[order[at + 1] ?? end] = index;
  });
  for (const side of WRITERS) {
    const { toBase } = matchings[side];
    let [previous, start] = [ABSENT, 0];
    for (let at = 0; at <= toBase.length; at++) {
      const next = toBase[at] ?? end;
      if (at < toBase.length && !isShared(next)) continue;
      if (at > start) {
        const isDisplaced = following[previous + 1] !== next;
        // An addition at the end stays at the end. Any other stays beside the neighbour that the other writer did not move.
        const other = matchings[otherWriter(side)];
        const staysWithNext =
          isDisplaced &&
          previous !== ABSENT &&
          (next === end || (other.isMoved(previous) && !other.isMoved(next)));
        const slot = slotAfter(staysWithNext ? (preceding[next] as number) : previous);
        for (const run of runsIn(toBase, start, at, end)) slot.runs.push({ ...run, side, isDisplaced });
      }
      previous = next;
      start = at + 1;
    }
  }
  const placeOf = ({ side, indexes, after, before }: Run) => {
    const own = matchings[side].toBase[indexes[0] as number] as number;
    if (own !== ABSENT) return own;
    // Nothing comes between the halves of a paragraph that was split.
    if (isSplitOff(matchings[side], indexes[0] as number, after)) return after + 0.2;
    if (isSplitOff(matchings[side], indexes.at(-1) as number, before)) return after + 0.8;
    // What an undo brings back was there before later additions.
    return after + (undo && side === "mine" ? 0.4 : 0.6);
  };
  for (const slot of slots.values()) slot.runs = interleaved(slot.runs, placeOf);
  return slots;
}

/** Whether an added paragraph has a sentence that a base node had, and no longer has. */
function isSplitOff(matching: Matching, at: number, index: number): boolean {
  const added = matching.siblings.node(matching.side, at);
  const kept = matching.partner(index);
  if (!kept || added.kind.name !== kept.kind.name || added.kind.order === "code") return false;
  const { source } = matching.base(index);
  const ends = [added.children?.[0], added.children?.at(-1)];
  return ends.some(
    (end) => end?.kind.order === "prose" && source.includes(end.source) && !kept.source.includes(end.source),
  );
}

/** Keeps each writer's own order, and otherwise goes by place, with theirs first. */
function interleaved(runs: Run[], placeOf: (run: Run) => number): Run[] {
  const [theirs = [], mine = []] = WRITERS.map((writer) =>
    runs.filter(({ side }) => side === writer).reverse(),
  );
  return runs.map(() => {
    const [first, second] = [theirs.at(-1), mine.at(-1)];
    const takesMine =
      !first || (second && !first.isDisplaced && !second.isDisplaced && placeOf(second) < placeOf(first));
    return (takesMine ? mine : theirs).pop() as Run;
  });
}

function runsIn(toBase: Int32Array, start: number, stop: number, end: number) {
  const runs: Pick<Run, "indexes" | "after" | "before">[] = [];
  for (let at = start; at < stop; ) {
    const after = toBase[at - 1] ?? -1;
    const indexes = [at++];
    while (at < stop && toBase[at] === ABSENT && toBase[at - 1] === ABSENT) indexes.push(at++);
    runs.push({ indexes, after, before: toBase[at] ?? end });
  }
  return runs;
}
