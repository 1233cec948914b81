import { mapSides, type Side, type Writers } from "../sides.ts";
import type { Matching } from "./matching.ts";
import { ABSENT, type Texts } from "./node.ts";

const MAX_NAMED = 50;

/** The base indexes of the nodes that both writers kept, in their merged order. Moves in different stretches all apply. */
export function mergeOrder(matchings: Writers<Matching>, clash: (texts: Texts) => Side): number[] {
  const { theirs, mine } = matchings;
  const shared = (indexes: Int32Array) =>
    indexes.filter((index) => index !== ABSENT && theirs.has(index) && mine.has(index));
  const orders = {
    base: shared(theirs.toSide.map((_, index) => index)),
    theirs: shared(theirs.toBase),
    mine: shared(mine.toBase),
  };
  const merged: number[] = [];
  let highest = ABSENT;
  for (let end = 0; end < orders.base.length; end++) {
    // A stretch ends where both writers have placed exactly the base's nodes so far.
    highest = Math.max(highest, orders.theirs[end] as number, orders.mine[end] as number);
    if (highest !== orders.base[end]) continue;
    if (end === merged.length) {
      merged.push(highest);
      continue;
    }
    const stretch = mapSides(orders, (order) => order.slice(merged.length, end + 1));
    const agree = (a: Side, b: Side) => stretch[a].every((index, at) => index === stretch[b][at]);
    const isFree = stretch.base.every((index) => theirs.base(index).kind.order === "free");
    const named = (indexes: Int32Array) =>
      [...indexes.subarray(0, MAX_NAMED)].map((index) => theirs.siblings.label("base", index)).join("\n");
    const keepsTheirs = isFree || agree("base", "mine") || agree("theirs", "mine");
    const side = agree("base", "theirs") ? "mine" : keepsTheirs ? "theirs" : clash(mapSides(stretch, named));
    for (const index of stretch[side]) merged.push(index);
  }
  return merged;
}
