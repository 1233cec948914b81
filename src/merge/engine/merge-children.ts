import type { Budget } from "../budget.ts";
import {
  mapSides,
  otherWriter,
  type Side,
  type Sides,
  WRITERS,
  type Writer,
  type Writers,
} from "../sides.ts";
import { Identity } from "./identity.ts";
import { BY_PLACE, Matching } from "./matching.ts";
import type { Moves } from "./moves.ts";
import {
  ABSENT,
  type Child,
  isCombined,
  leansOnNeighbours,
  type Merged,
  type Node,
  nodeOf,
  saysTheSame,
  type Texts,
  textOf,
} from "./node.ts";
import { mergeOrder } from "./order.ts";
import { type Place, within } from "./place.ts";
import { Siblings } from "./siblings.ts";
import { type Run, type Slot, slotsOf } from "./slots.ts";
import { findTwins, unpairRivalRenames } from "./twins.ts";

/** What merging one list of children needs of the merge as a whole. */
export interface Context {
  readonly winner: Side;
  readonly agree: boolean;
  readonly undo: boolean;
  readonly budget: Budget;
  readonly moves?: Moves;
  merge(nodes: Sides<Node>, place: Place): Merged;
  /** Merges two nodes that were added under one key. Undefined if they clash and the base wins. */
  join(theirs: Node, mine: Node, place: Place): Merged | undefined;
  /** What is left of a node that an undo removes, and that others have added to. */
  keepAdditions(base: Node, theirs: Node, place: Place): Merged;
  /** Records a clash, and returns the winner. */
  clash(place: Place, texts: Texts): Side;
}

/** `isNew` says that both sides added the parent. */
export function mergeChildren(parents: Sides<Node>, context: Context, place: Place, isNew: boolean): Child[] {
  const nodes = mapSides(parents, ({ children = [] }) => children);
  return new ChildMerge(new Siblings(nodes, context.budget), context, place, isNew).result();
}

/** Nodes that all three versions have are merged one by one. Between them lie slots, of deletions and additions. */
class ChildMerge {
  private readonly siblings: Siblings;
  private readonly context: Context;
  private readonly place: Place;
  private readonly isNew: boolean;
  private readonly matchings: Writers<Matching>;
  private readonly identities: Writers<Identity>;
  /** Unshared nodes whose fate is decided apart from their slot, by index. Undefined leaves one out. */
  private readonly decided: Sides<Map<number, Child | undefined>> = {
    base: new Map(),
    theirs: new Map(),
    mine: new Map(),
  };

  constructor(siblings: Siblings, context: Context, place: Place, isNew: boolean) {
    this.siblings = siblings;
    this.context = context;
    this.place = place;
    this.isNew = isNew;
    const [theirs, mine] = [new Matching(siblings, "theirs"), new Matching(siblings, "mine")];
    this.matchings = { theirs, mine };
    unpairRivalRenames(this.matchings);
    for (const side of WRITERS)
      unpairMovedReplacements(this.matchings[side], this.matchings[otherWriter(side)]);
    this.identities = { theirs: new Identity(theirs), mine: new Identity(mine) };
  }

  result(): Child[] {
    const order = mergeOrder(this.matchings, (texts) =>
      this.context.clash(
        within(this.place, () => "the order"),
        texts,
      ),
    );
    const slots = slotsOf(this.matchings, order);
    this.decideTwins(slots);
    for (const slot of slots.values()) this.judge(slot);
    const children: Child[] = [];
    for (const index of [ABSENT, ...order]) {
      const shared = index === ABSENT ? undefined : this.mergeShared(index);
      if (shared && !hasVanished(shared.merged)) children.push(shared);
      const slot = slots.get(index);
      if (slot) this.fill(slot, children);
    }
    const rankOf = ({ merged }: Child) => nodeOf(merged).kind.rank ?? 0;
    return slots.size > 0 ? children.sort((a, b) => rankOf(a) - rankOf(b)) : children;
  }

  private mergeShared(index: number): Child {
    const { theirs, mine } = this.matchings;
    const child = this.childAt("base", index);
    const isPlain =
      !theirs.isMoved(index) && !mine.isMoved(index) && !theirs.doubtful[index] && !mine.doubtful[index];
    if (isPlain && theirs.isUntouched(index) && mine.isUntouched(index)) return child;
    const nodes = {
      base: theirs.base(index),
      theirs: theirs.partner(index) as Node,
      mine: mine.partner(index) as Node,
    };
    const place = this.placeOf("base", index);
    const unsure = WRITERS.find((side) => this.isInTheWay(index, side));
    if (!unsure) child.merged = this.context.merge(nodes, place);
    else if (this.context.agree && this.agreeOn(index, nodes)) child.merged = nodes.theirs;
    else if (this.followsInto(index, unsure)) child.merged = nodes[unsure];
    else child.merged = nodes[this.context.clash(place, mapSides(nodes, textOf))];
    return child;
  }

  /** The same line is not the same edit if just one writer has it in another record. */
  private agreeOn(index: number, { theirs, mine }: Sides<Node>): boolean {
    const [first, second] = WRITERS.map((side) => this.identities[side].hasLostItsOwner(index));
    return saysTheSame(theirs, mine) && first === second;
  }

  /** Whether the other writer touched a node that may be another one in this writer's version. */
  private isInTheWay(index: number, side: Writer): boolean {
    const [identity, other] = [this.identities[side], this.matchings[otherWriter(side)]];
    if (other.doubtful[index] && this.matchings[side].doubtful[index]) return true;
    const isMoved = other.isMoved(index) && other.base(index).kind.order !== "free";
    // The cheap tests come first: comparing what two large nodes say means reading all of both.
    return (
      (isMoved || !other.isUntouched(index)) && !identity.isSure(index) && (isMoved || other.isChanged(index))
    );
  }

  /** Whether the other writer's edits can follow the node, or its parts, to where the mover has put them. */
  private followsInto(index: number, mover: Writer): boolean {
    const editor = this.matchings[otherWriter(mover)];
    const edited = editor.partner(index);
    const isEdit =
      edited &&
      editor.isChanged(index) &&
      !editor.isMoved(index) &&
      this.identities[editor.side].isSure(index);
    if (!isEdit || (this.matchings[mover].has(index) && !this.matchings[mover].isChanged(index)))
      return false;
    return this.context.moves?.follow(editor.base(index), edited, mover) ?? false;
  }

  private decideTwins(slots: Map<number, Slot>): void {
    for (const twins of findTwins(
      this.siblings,
      this.matchings,
      slots.values(),
      this.isNew || this.context.agree,
    )) {
      const [theirs, mine] = [
        this.siblings.node("theirs", twins.theirs),
        this.siblings.node("mine", twins.mine),
      ];
      const place = this.placeOf("theirs", twins.theirs);
      const texts = { base: null, theirs: textOf(theirs), mine: textOf(mine) };
      const merged = twins.clash
        ? { base: undefined, theirs, mine }[this.context.clash(place, texts)]
        : this.context.join(theirs, mine, place);
      const child = merged && { merged, base: ABSENT, theirs: twins.theirs, mine: twins.mine };
      // A writer who has taken in the other's additions has also chosen their places.
      const placedBy = this.context.agree && !this.context.undo ? "mine" : "theirs";
      for (const side of WRITERS) this.decided[side].set(twins[side], side === placedBy ? child : undefined);
    }
  }

  /** Text and code that clash in a slot do so as one stretch, since a rewrite cannot be taken in part. */
  private judge(slot: Slot): void {
    for (const index of slot.deleted) {
      if (this.isDeletedCleanly(index)) continue;
      if (leansOnNeighbours(this.siblings.node("base", index))) slot.isDisputed = true;
      else this.disputeDeletion(index);
    }
    const runs = slot.runs.filter((run) => this.addedText(run).length > 0);
    const bothAdded =
      WRITERS.every((side) => runs.some((run) => run.side === side)) &&
      !runs.every((run) => this.isRewrite(run));
    const isCode = runs.some((run) => this.addedText(run).some(({ kind }) => kind.order === "code"));
    slot.isDisputed ||=
      (bothAdded && isCode) || runs.some((run) => this.isUnmatchedText(run) || this.hasLostItsPlace(run));
    if (slot.isDisputed) this.disputeStretch(slot);
  }

  private isDeletedCleanly(index: number): boolean {
    const { context, matchings } = this;
    const keeper = WRITERS.find((side) => matchings[side].has(index));
    if (!keeper) return context.agree && this.isGoneAlike(index);
    const [kept, deleter] = [matchings[keeper], otherWriter(keeper)];
    if (!kept.isChanged(index))
      return this.identities[keeper].isSure(index) && !this.isMoveLost(index, keeper);
    if (this.followsInto(index, deleter)) return true;
    const [base, edited] = [kept.base(index), kept.partner(index) as Node];
    const isPlainList = base.kind.isGroup && !base.key && base.children?.every(({ kind }) => !kind.rank);
    if (!context.undo || keeper !== "theirs" || !isPlainList || !edited.children) return false;
    const merged = context.keepAdditions(base, edited, this.placeOf("base", index));
    this.decided.theirs.set(kept.toSide[index] as number, { ...this.childAt("base", index), merged });
    return true;
  }

  /** Whether a node that both dropped is gone in one way, and was not rewritten or moved by just one of them. */
  private isGoneAlike(index: number): boolean {
    const [theirs, mine] = WRITERS.map((side) =>
      this.matchings[side]
        .successorsOf(index)
        .map((at) => this.siblings.node(side, at).value)
        .join("\n"),
    );
    const base = this.siblings.node("base", index);
    const livesOn = (side: Writer) =>
      this.matchings[side].mayBeRewritten(index) || this.context.moves?.mayLiveOn(base, side);
    return (theirs !== "" && theirs === mine) || !WRITERS.some(livesOn);
  }

  /** A node that one writer moved may be one that the other has rewritten, or moved to another parent. */
  private isMoveLost(index: number, keeper: Writer): boolean {
    const [kept, deleter] = [this.matchings[keeper], otherWriter(keeper)];
    if (!kept.isMoved(index) || kept.base(index).kind.order === "free" || kept.hasFixedKey(index))
      return false;
    return this.matchings[deleter].mayBeRewritten(index);
  }

  private disputeDeletion(index: number): void {
    const child = this.childAt("base", index);
    const nodes = mapSides(child, (at, side) => this.siblings.nodes[side][at]);
    const texts = mapSides(nodes, (node) => (node ? textOf(node) : null));
    const winner = this.context.clash(this.placeOf("base", index), texts);
    const merged = nodes[winner];
    if (merged) this.decided[winner].set(child[winner], { ...child, merged });
  }

  /** The sentences, paragraphs or lines that a run adds. */
  private addedText({ side, indexes }: Run): Node[] {
    const isAdded = (at: number) => this.matchings[side].toBase[at] === ABSENT && !this.decided[side].has(at);
    return indexes
      .filter(isAdded)
      .map((at) => this.siblings.node(side, at))
      .filter(leansOnNeighbours);
  }

  /** Under a parent that both added, only lists and tables may differ. */
  private isUnmatchedText(run: Run): boolean {
    return this.isNew && this.addedText(run).some(({ kind }) => !kind.isGroup);
  }

  /** A run that replaces base nodes has their place, whatever happens around it. */
  private isRewrite({ side, after, before }: Run): boolean {
    return before > after + 1 && !this.matchings[side].has(after + 1);
  }

  /** Whether the other writer has taken away what the added text stood between. */
  private hasLostItsPlace(run: Run): boolean {
    if (run.isDisplaced) return true;
    if (this.isRewrite(run)) return false;
    const otherSide = otherWriter(run.side);
    const other = this.matchings[otherSide];
    const isGone = (index: number) => index >= 0 && index < other.toSide.length && !other.has(index);
    const isUnclear = (index: number) => isGone(index) || other.doubtful[index] === 1;
    if (isUnclear(run.after) && isUnclear(run.before)) return true;
    if (!isGone(run.after)) return false;
    const previous = other.base(run.after);
    return previous.kind.order === "code" || this.context.moves?.isMoved(previous, otherSide) === true;
  }

  private disputeStretch(slot: Slot): void {
    const indexesOf = (side: Side) =>
      (side === "base"
        ? slot.deleted
        : slot.runs.flatMap((run) => (run.side === side ? run.indexes : []))
      ).filter((at) => leansOnNeighbours(this.siblings.node(side, at)));
    const indexes = { base: indexesOf("base"), theirs: indexesOf("theirs"), mine: indexesOf("mine") };
    const texts = mapSides(
      indexes,
      (all, side) => all.map((at) => this.siblings.node(side, at).source).join("\n") || null,
    );
    const named = indexes.base.length > 0 ? "base" : indexes.mine.length > 0 ? "mine" : "theirs";
    const winner = this.context.clash(this.placeOf(named, indexes[named][0] as number), texts);
    for (const side of ["base", ...WRITERS] as const) {
      for (const at of indexes[side])
        this.decided[side].set(at, side === winner ? this.childAt(side, at) : undefined);
    }
  }

  private fill(slot: Slot, children: Child[]): void {
    const add = (child: Child | undefined) => child && children.push(child);
    for (const index of slot.deleted) add(this.decided.base.get(index));
    for (const { side, indexes } of slot.runs) {
      for (const at of indexes) {
        if (this.decided[side].has(at)) add(this.decided[side].get(at));
        else if (this.matchings[side].toBase[at] === ABSENT) add(this.childAt(side, at));
      }
    }
  }

  /** One version's node as it is, with its index in each version. */
  private childAt(side: Side, index: number): Child {
    const { theirs, mine } = this.matchings;
    const base = side === "base" ? index : (this.matchings[side].toBase[index] as number);
    return {
      merged: this.siblings.node(side, index),
      base,
      theirs: side === "theirs" ? index : (theirs.toSide[base] ?? ABSENT),
      mine: side === "mine" ? index : (mine.toSide[base] ?? ABSENT),
    };
  }

  private placeOf(side: Side, index: number): Place {
    return within(this.place, () => this.siblings.label(side, index));
  }
}

/** A record with a new key is a new record, so it does not go where the other writer moved the one that it replaces. */
function unpairMovedReplacements(own: Matching, other: Matching): void {
  own.evidence.forEach((evidence, index) => {
    const isReplaced =
      evidence === BY_PLACE && own.has(index) && own.hasOtherFixedKey(index, own.toSide[index] as number);
    if (isReplaced && other.isMoved(index)) own.unpair(index);
  });
}

function hasVanished(merged: Merged): boolean {
  return isCombined(merged) && merged.children.length === 0 && merged.sides.base.kind.needsChildren === true;
}
