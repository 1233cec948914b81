import type { Budget } from "../../../../budget.ts";
import { BY_KEY, Matching } from "../../../../engine/matching.ts";
import { ABSENT, type Node, type Texts } from "../../../../engine/node.ts";
import { mergeOrder } from "../../../../engine/order.ts";
import { Siblings } from "../../../../engine/siblings.ts";
import { slotsOf } from "../../../../engine/slots.ts";
import type { Side, Sides, Writer, Writers } from "../../../../sides.ts";

/** One row, column or sheet, with its index in each version, or `ABSENT`. */
export type Indexes = Sides<number>;

interface OrderOptions {
  undo: boolean;
  budget: Budget;
  /** The base's indexes that stay although a writer deleted them. */
  restored: { has(index: number): boolean };
  label(index: number): string;
  clash(texts: Texts): Side;
}

/** Puts all that the merge keeps in order, by the engine's rules for moves and additions. */
export function mergedOrder(
  pairs: Writers<{ toSide: number[]; length: number }>,
  options: OrderOptions,
): Indexes[] {
  const { toSide } = pairs.theirs;
  const isUnmoved = ({ toSide, length }: typeof pairs.mine) =>
    length === toSide.length && toSide.every((at, index) => at === index);
  if (isUnmoved(pairs.theirs) && isUnmoved(pairs.mine))
    return toSide.map((index) => ({ base: index, theirs: index, mine: index }));

  const node: Node = {
    kind: { name: "line", order: "listed", label: (_, ordinal) => options.label(ordinal() - 1) },
    source: "",
    value: "",
  };
  const nodes = (length: number) => new Array<Node>(length).fill(node);
  const siblings = new Siblings(
    { base: nodes(toSide.length), theirs: nodes(pairs.theirs.length), mine: nodes(pairs.mine.length) },
    options.budget,
  );
  const matchingOf = (side: Writer) => {
    const matching = new Matching(siblings, side);
    for (const [index, at] of pairs[side].toSide.entries())
      if (at !== ABSENT) matching.pair(index, at, BY_KEY);
    return matching;
  };
  const matchings = { theirs: matchingOf("theirs"), mine: matchingOf("mine") };
  const order = mergeOrder(matchings, options.clash);
  const slots = slotsOf(matchings, order, options.undo);
  const merged: Indexes[] = [];
  const add = (base: number) =>
    merged.push({ base, theirs: toSide[base] as number, mine: pairs.mine.toSide[base] as number });
  for (const index of [ABSENT, ...order]) {
    if (index !== ABSENT) add(index);
    const { deleted = [], runs = [] } = slots.get(index) ?? {};
    for (const base of deleted)
      if (options.restored.has(base) && !matchings.theirs.has(base) && !matchings.mine.has(base)) add(base);
    for (const { side, indexes } of runs) {
      for (const at of indexes) {
        const base = matchings[side].toBase[at] as number;
        if (base === ABSENT) merged.push({ base, theirs: ABSENT, mine: ABSENT, [side]: at });
        else if (options.restored.has(base)) add(base);
      }
    }
  }
  return merged;
}
