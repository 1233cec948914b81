import { BY_KEY, type Matching } from "../../../../engine/matching.ts";
import { ABSENT, type Node } from "../../../../engine/node.ts";
import { longestRising, range } from "../../../../engine/sequences.ts";

// Reasons to trust or doubt that a line without a key is the one that the engine paired it with.

const MAX_EDITED_NEIGHBOURS = 8;
const RIVAL_REACH = 3;

/** Unless lines were sorted, one without a key that was both edited and moved is more likely a new one that looks alike. */
export function unpairStrayed(matching: Matching): void {
  const { toSide, evidence } = matching;
  const isFirm = (index: number) => evidence[index] === BY_KEY || matching.isUntouched(index);
  const paired = range(0, toSide.length).filter((index) => matching.has(index));
  const firm = paired.filter(isFirm).map((index) => toSide[index] as number);
  if (firm.some((at, next) => at < (firm[next - 1] ?? -1))) return;
  let passed = 0;
  for (const index of paired) {
    const at = toSide[index] as number;
    if (isFirm(index)) passed++;
    else if (at < (firm[passed - 1] ?? -1) || at > (firm[passed] ?? at)) matching.unpair(index);
  }
  // Edited lines that cross only each other were sorted, if they are most of the table.
  if (2 * firm.length < paired.length) return;
  const isInOrder = longestRising(toSide);
  for (const index of paired) if (matching.has(index) && !isInOrder[index]) matching.unpair(index);
}

/** The edited lines without a key that another line of their changed stretch resembles more than their partner does. */
export function lookAlikes(matching: Matching, countSame: (base: Node, edited: Node) => number): number[] {
  const { siblings, side, toSide, toBase, evidence } = matching;
  const isOpen = (index = ABSENT) =>
    index === ABSENT || !matching.has(index) || (evidence[index] !== BY_KEY && !matching.isUntouched(index));
  const around = (start: number, isInStretch: (at: number) => boolean) =>
    [-1, 1].flatMap((step) => {
      const found: number[] = [];
      for (let at = start + step; found.length < RIVAL_REACH && isInStretch(at); at += step) found.push(at);
      return found;
    });
  const score = (old: number, fresh: number) =>
    countSame(siblings.node("base", old), siblings.node(side, fresh));
  return range(0, toSide.length).filter((index) => {
    if (!matching.has(index) || !isOpen(index)) return false;
    const at = toSide[index] as number;
    const own = score(index, at);
    const olds = around(index, (old) => old in toSide && isOpen(old));
    const news = around(at, (fresh) => fresh in toBase && isOpen(toBase[fresh]));
    // Where lines were also added, deleted or moved, a tie is enough.
    const isInStep = olds.every((old) => matching.has(old) && toSide[old] === old + at - index);
    const least = isInStep && olds.length === news.length ? own + 1 : own;
    if (olds.some((old) => score(old, at) >= least) || news.some((fresh) => score(index, fresh) >= least))
      return true;
    // Two lines that fit each other as well may have been kept apart by this pair.
    const isAcross = (old: number, fresh: number) => old > index !== fresh > at && score(old, fresh) >= own;
    return least === own && olds.some((old) => news.some((fresh) => isAcross(old, fresh)));
  });
}

/** A line without a key that seems to have moved may as well be the new line that stands in its old place. */
export function mayHaveStayed(matching: Matching, index: number): boolean {
  const { toSide, toBase, evidence } = matching;
  if (evidence[index] === BY_KEY || !matching.isMoved(index)) return false;
  const places = [(toSide[index - 1] ?? -1) + 1, (toSide[index + 1] ?? toBase.length) - 1];
  const added = places.filter((at) => toBase[at] === ABSENT);
  return matching.isUntouched(index)
    ? added.length > 0 && matching.mayBeRewritten(index, added)
    : added.length > 0;
}

/** Whether a pair lies between lines that are as they were, with at most a few lines edited in place before those. */
export function isFramed(matching: Matching, index: number): boolean {
  const { toSide, toBase } = matching;
  return [-1, 1].every((step) => {
    for (let distance = 1; distance <= MAX_EDITED_NEIGHBOURS + 1; distance++) {
      const [old, fresh] = [index + step * distance, (toSide[index] as number) + step * distance];
      if (!(old in toSide)) return !(fresh in toBase);
      if (toSide[old] !== fresh) return false;
      if (matching.isUntouched(old)) return true;
    }
    return false;
  });
}
