import { mapSides, otherWriter, type Sides, WRITERS, type Writer } from "../sides.ts";
import { Comparison, type Context } from "./comparison.ts";
import { type Location, within } from "./location.ts";
import { SlotMerge } from "./merge-slots.ts";
import { ABSENT, type Child, hasVanished, type Node, nodeOf, saysTheSame, textOf } from "./node.ts";
import { mergeOrder } from "./order.ts";
import { rearrangedStretches } from "./rearranged.ts";
import { slotsOf } from "./slots.ts";
import { clashesInTitleOnly } from "./titles.ts";

/**
 * Nodes that all three versions have are put in order and merged one by one. Between them lie slots, which hold
 * the deletions and additions. `isNew` says that both sides added the parent.
 */
export function mergeChildren(
  parents: Sides<Node>,
  context: Context,
  place: Location,
  isNew: boolean,
): Child[] {
  const comparison = new Comparison(parents, place, context);
  const stretches = rearrangedStretches(comparison.matchings);
  // Removing its pairs makes the stretch look rewritten by both sides, so that it clashes as a whole.
  if (stretches.length > 0 && clashesAtThisLevel(parents, context, place))
    comparison.unpair(stretches.flat());
  return mergeCompared(comparison, place, isNew);
}

function clashesAtThisLevel(
  parents: Sides<Node>,
  { agree, undo, budget, sample }: Context,
  place: Location,
): boolean {
  let clashes = false;
  const clash = () => {
    clashes = true;
    return "mine" as const;
  };
  const trial: Context = {
    winner: "mine",
    agree,
    undo,
    budget,
    sample,
    clash,
    merge: ({ base }) => base,
    join: (node) => node,
    keepAdditions: (node) => node,
  };
  mergeCompared(new Comparison(parents, place, trial), place, false);
  return clashes;
}

function mergeCompared(comparison: Comparison, place: Location, isNew: boolean): Child[] {
  const { context } = comparison;
  const orderPlace = within(place, () => "the order");
  const order = mergeOrder(comparison.matchings, (texts) => context.clash(orderPlace, texts));
  const slots = slotsOf(comparison.matchings, order, context.undo);
  const slotMerge = new SlotMerge(comparison, slots, isNew);
  const children: Child[] = [];
  for (const index of [ABSENT, ...order]) {
    const shared = index === ABSENT ? undefined : mergeShared(comparison, index);
    if (shared && !hasVanished(shared.merged)) children.push(shared);
    const slot = slots.get(index);
    if (slot) slotMerge.fill(slot, children);
  }
  const rankOf = ({ merged }: Child) => nodeOf(merged).kind.rank ?? 0;
  return slots.size > 0 ? children.sort((a, b) => rankOf(a) - rankOf(b)) : children;
}

function mergeShared(comparison: Comparison, index: number): Child {
  const { context, matchings } = comparison;
  const { theirs, mine } = matchings;
  const child = comparison.childAt("base", index);
  const isPlain =
    !theirs.isMoved(index) && !mine.isMoved(index) && !theirs.doubtful[index] && !mine.doubtful[index];
  if (isPlain && theirs.isUntouched(index) && mine.isUntouched(index)) return child;
  const nodes = {
    base: theirs.base(index),
    theirs: theirs.partner(index) as Node,
    mine: mine.partner(index) as Node,
  };
  const place = comparison.placeOf("base", index);
  const unsure = WRITERS.find((side) => mayBeAnother(comparison, index, side));
  const isSure = (side: Writer) => comparison.identities[side].isSure(index);
  if (!unsure || clashesInTitleOnly(nodes, isSure)) child.merged = context.merge(nodes, place);
  else if (context.agree && agreeOn(comparison, index, nodes)) child.merged = nodes.theirs;
  else if (comparison.followsInto(index, unsure)) child.merged = nodes[unsure];
  else child.merged = nodes[context.clash(place, mapSides(nodes, textOf))];
  return child;
}

/** Whether the other writer touched a node that may be another one in this writer's version. */
function mayBeAnother({ matchings, identities }: Comparison, index: number, side: Writer): boolean {
  const other = matchings[otherWriter(side)];
  if (other.doubtful[index] && matchings[side].doubtful[index]) return true;
  const isMoved = other.isMoved(index) && other.base(index).kind.order !== "free";
  // The cheap tests come first: comparing what two large nodes say means reading all of both.
  if (!isMoved && other.isUntouched(index)) return false;
  return !identities[side].isSure(index) && (isMoved || other.isChanged(index));
}

/** Two equal lines are not the same edit if one writer's line now belongs to another record. */
function agreeOn({ identities }: Comparison, index: number, { theirs, mine }: Sides<Node>): boolean {
  const [first, second] = WRITERS.map((side) => identities[side].followsReplacedLine(index));
  return saysTheSame(theirs, mine) && first === second;
}
