import { WRITERS, type Writers } from "../sides.ts";
import type { Matching } from "./matching.ts";
import { ABSENT, dependsOnNeighbours } from "./node.ts";
import { range } from "./sequences.ts";

/**
 * The stretches of text or code that one writer rearranged and the other touched too, as base indexes. Their lines are
 * paired only in part, so a clash in one cannot be settled line by line without tearing apart what belongs together.
 */
export function rearrangedStretches(matchings: Writers<Matching>): number[][] {
  const { theirs, mine } = matchings;
  const length = theirs.toSide.length;
  const isMovedText = (index: number) =>
    (theirs.isMoved(index) || mine.isMoved(index)) && dependsOnNeighbours(theirs.base(index));
  if (!theirs.toSide.some((_, index) => isMovedText(index))) return [];
  const [first, second] = [uncrossed(theirs.toSide), uncrossed(mine.toSide)];
  const isBorder = (index: number) => first[index] && second[index] && theirs.isDistinct(index);
  const borders = [-1, ...range(0, length).filter(isBorder), length];
  return borders.slice(1).flatMap((end, at) => {
    const start = borders[at] as number;
    const inside = range(start + 1, end);
    const isTouchedBy = (matching: Matching) =>
      (matching.toSide[end] ?? matching.toBase.length) - (matching.toSide[start] ?? -1) !== end - start ||
      inside.some((index) => !matching.isUntouched(index) || matching.isMoved(index));
    const isContested = inside.some(isMovedText) && WRITERS.every((side) => isTouchedBy(matchings[side]));
    return isContested ? [inside.filter((index) => dependsOnNeighbours(theirs.base(index)))] : [];
  });
}

/** Marks the paired nodes that no other has moved past. */
function uncrossed(toSide: Int32Array): Uint8Array {
  const marks = new Uint8Array(toSide.length);
  let highest = ABSENT;
  toSide.forEach((partner, index) => {
    marks[index] = Number(partner > highest);
    highest = Math.max(highest, partner);
  });
  let lowest = Number.POSITIVE_INFINITY;
  for (let index = toSide.length - 1; index >= 0; index--) {
    const partner = toSide[index] as number;
    if (partner > lowest) marks[index] = 0;
    else if (partner !== ABSENT) lowest = partner;
  }
  return marks;
}
