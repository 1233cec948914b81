import {
  mapSides,
  otherWriter,
  SIDES,
  type Side,
  type Sides,
  WRITERS,
  type Writer,
  type Writers,
} from "../sides.ts";
import type { Comparison, Context } from "./comparison.ts";
import { findDuplicates } from "./duplicates.ts";
import type { Matching } from "./matching.ts";
import { ABSENT, type Child, dependsOnNeighbours, type Node, textOf } from "./node.ts";
import type { Siblings } from "./siblings.ts";
import type { Run, Slot } from "./slots.ts";

/** Decides on the nodes that not every version has: which deletions and additions stand, and which clash. */
export class SlotMerge {
  private readonly context: Context;
  private readonly siblings: Siblings;
  private readonly matchings: Writers<Matching>;
  /** Exceptions to the default, which keeps added nodes and drops deleted ones. Undefined leaves the node out. */
  private readonly decided: Sides<Map<number, Child | undefined>> = {
    base: new Map(),
    theirs: new Map(),
    mine: new Map(),
  };

  constructor(
    private readonly comparison: Comparison,
    slots: Map<number, Slot>,
    /** Both sides added the parent. */
    private readonly isNew: boolean,
  ) {
    this.context = comparison.context;
    this.siblings = comparison.siblings;
    this.matchings = comparison.matchings;
    this.decideDuplicates(slots);
    for (const slot of slots.values()) this.judge(slot);
  }

  fill(slot: Slot, children: Child[]): void {
    const add = (child: Child | undefined) => child && children.push(child);
    for (const index of slot.deleted) add(this.decided.base.get(index));
    for (const { side, indexes } of slot.runs) {
      for (const at of indexes) {
        if (this.decided[side].has(at)) add(this.decided[side].get(at));
        else if (this.matchings[side].toBase[at] === ABSENT) add(this.comparison.childAt(side, at));
      }
    }
  }

  private decideDuplicates(slots: Map<number, Slot>): void {
    const agree = this.isNew || this.context.agree;
    for (const pair of findDuplicates(this.matchings, slots.values(), agree)) {
      const [theirs, mine] = [
        this.siblings.node("theirs", pair.theirs),
        this.siblings.node("mine", pair.mine),
      ];
      const place = this.comparison.placeOf("theirs", pair.theirs);
      const texts = { base: null, theirs: textOf(theirs), mine: textOf(mine) };
      const merged = pair.clash
        ? { base: undefined, theirs, mine }[this.context.clash(place, texts)]
        : this.context.join(theirs, mine, place);
      const child = merged && { merged, base: ABSENT, theirs: pair.theirs, mine: pair.mine };
      // If one writer already has the other's additions, that writer's order is used.
      const { winner, undo } = this.context;
      const placedBy = (pair.clash ? winner === "mine" : this.context.agree && !undo) ? "mine" : "theirs";
      for (const side of WRITERS) this.decided[side].set(pair[side], side === placedBy ? child : undefined);
    }
  }

  /** Text and code that clash in a slot do so as one stretch, since a rewrite cannot be taken in part. */
  private judge(slot: Slot): void {
    let isDisputed = false;
    for (const index of slot.deleted) {
      if (this.isDeletedCleanly(index)) continue;
      if (dependsOnNeighbours(this.siblings.node("base", index))) isDisputed = true;
      else this.disputeDeletion(index);
    }
    const runs = slot.runs.filter((run) => this.addedText(run).length > 0);
    const bothAdded =
      WRITERS.every((side) => runs.some((run) => run.side === side)) &&
      !runs.every((run) => this.isRewrite(run));
    const isCode = runs.some((run) => this.addedText(run).some(({ kind }) => kind.order === "code"));
    isDisputed ||=
      (bothAdded && isCode) || runs.some((run) => this.isUnmatchedText(run) || this.hasLostItsPlace(run));
    if (isDisputed) this.disputeStretch(slot);
  }

  private isDeletedCleanly(index: number): boolean {
    const { context, matchings } = this;
    const keeper = WRITERS.find((side) => matchings[side].has(index));
    if (!keeper) return context.agree && this.isGoneAlike(index);
    const [kept, deleter] = [matchings[keeper], otherWriter(keeper)];
    if (!kept.isChanged(index))
      return this.comparison.identities[keeper].isSure(index) && !this.isMoveLost(index, keeper);
    if (this.comparison.followsInto(index, deleter)) return true;
    const [base, edited] = [kept.base(index), kept.partner(index) as Node];
    const isPlainList = base.kind.isGroup && !base.key && base.children?.every(({ kind }) => !kind.rank);
    if (!context.undo || keeper !== "theirs" || !isPlainList || !edited.children) return false;
    const merged = context.keepAdditions(base, edited, this.comparison.placeOf("base", index));
    this.decided.theirs.set(kept.toSide[index] as number, {
      ...this.comparison.childAt("base", index),
      merged,
    });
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
    const mayRemain = (side: Writer) =>
      this.matchings[side].keepsAllCopies(index) ||
      this.matchings[side].mayBeRewritten(index) ||
      this.context.moves?.mayHaveMoved(base, side);
    return (theirs !== "" && theirs === mine) || !WRITERS.some(mayRemain);
  }

  /** A node that one writer moved may be one that the other has rewritten. */
  private isMoveLost(index: number, keeper: Writer): boolean {
    const [kept, deleter] = [this.matchings[keeper], otherWriter(keeper)];
    if (!kept.isMoved(index) || kept.base(index).kind.order === "free" || kept.hasFixedKey(index))
      return false;
    return this.matchings[deleter].mayBeRewritten(index);
  }

  private disputeDeletion(index: number): void {
    const child = this.comparison.childAt("base", index);
    const nodes = mapSides(child, (at, side) => this.siblings.nodes[side][at]);
    const texts = mapSides(nodes, (node) => (node ? textOf(node) : null));
    const winner = this.context.clash(this.comparison.placeOf("base", index), texts);
    this.takeBackMoves(index, winner);
    const merged = nodes[winner];
    if (merged) this.decided[winner].set(child[winner], { ...child, merged });
  }

  /** The loser of a clash may have moved the node rather than deleted it. */
  private takeBackMoves(index: number, winner: Side): void {
    const losers = WRITERS.filter((side) => side !== winner && !this.matchings[side].has(index));
    for (const side of losers) this.context.moves?.takeBack(this.siblings.node("base", index), side);
  }

  /** The sentences, paragraphs or lines that a run adds. */
  private addedText({ side, indexes }: Run): Node[] {
    const isAdded = (at: number) => this.matchings[side].toBase[at] === ABSENT && !this.decided[side].has(at);
    return indexes
      .filter(isAdded)
      .map((at) => this.siblings.node(side, at))
      .filter(dependsOnNeighbours);
  }

  /** Under a parent that both added, only lists and tables may differ. */
  private isUnmatchedText(run: Run): boolean {
    return this.isNew && this.addedText(run).some(({ kind }) => !kind.isGroup);
  }

  /** A run that replaces base nodes goes where they were, whatever happens around it. */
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
      ).filter((at) => dependsOnNeighbours(this.siblings.node(side, at)));
    const indexes = { base: indexesOf("base"), theirs: indexesOf("theirs"), mine: indexesOf("mine") };
    const texts = mapSides(
      indexes,
      (all, side) => all.map((at) => this.siblings.node(side, at).source).join("\n") || null,
    );
    const named = indexes.base.length > 0 ? "base" : indexes.mine.length > 0 ? "mine" : "theirs";
    const winner = this.context.clash(this.comparison.placeOf(named, indexes[named][0] as number), texts);
    for (const index of indexes.base) this.takeBackMoves(index, winner);
    for (const side of SIDES) {
      for (const at of indexes[side])
        this.decided[side].set(at, side === winner ? this.comparison.childAt(side, at) : undefined);
    }
  }
}
