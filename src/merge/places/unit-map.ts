import { fileBudget } from "../budget.ts";
import { Identity } from "../engine/identity.ts";
import type { Matching } from "../engine/matching.ts";
import { ABSENT, type Node } from "../engine/node.ts";
import { match } from "../engine/pairing.ts";
import { Siblings } from "../engine/siblings.ts";
import { indexAt } from "./lined-text.ts";
import { isHeading, ownersAbove, shapeOf } from "./ownership.ts";
import type { Range } from "./place.ts";

/** A line, a sentence, a row or a page. */
export type Unit = Node & Range;

/** An unchanged unit of this many words is no neighbour that was edited to look like it. */
const MIN_WORDS_TO_TRUST = 3;
/** How far below its owner a unit is still looked for. */
const MAX_DISTANCE = 200;

/** Where each unit of one version is in another, by the merge engine's matching. Throws `OverBudget`. */
export class UnitMap<U extends Unit = Unit> {
  private readonly matching: Matching;
  private readonly identity: Identity;
  private readonly owners: Int32Array;

  constructor(
    readonly before: readonly U[],
    readonly after: readonly U[],
  ) {
    this.matching = match(new Siblings({ base: before, theirs: after, mine: [] }, fileBudget()), "theirs");
    this.identity = new Identity(this.matching);
    this.owners = ownersAbove(before, (index) => this.matching.isDistinct(index));
  }

  indexAt(offset: number): number {
    return indexAt(this.before, offset);
  }

  /** Its index in the later version, unless it is gone or there is any doubt. */
  partnerOf(index: number): number | undefined {
    const owner = this.owners[index];
    if (owner === undefined) return undefined;
    if (owner === index) return this.ownPartnerOf(index);
    if (owner === ABSENT || index - owner > MAX_DISTANCE) return this.surePartnerOf(index);
    const start = this.ownPartnerOf(owner);
    if (start === undefined) return undefined;
    const isInStep = (unit: U, at: number) => {
      const fresh = this.after[start + 1 + at];
      return fresh !== undefined && shapeOf(fresh) === shapeOf(unit) && !this.standsAlone(start + 1 + at);
    };
    const partner = this.surePartnerOf(index);
    const isKept = partner !== undefined && partner > start && this.staysWithOwner(index, start, partner);
    const inStep = this.before.slice(owner + 1, index + 1).every(isInStep)
      ? start + index - owner
      : undefined;
    return isKept && this.after[inStep ?? -1]?.value !== this.before[index]?.value ? partner : inStep;
  }

  /** What stands in its place between the same two neighbours. That may be something else altogether. */
  successorOf(index: number): number | undefined {
    const { toSide, toBase } = this.matching;
    const at = index === 0 ? 0 : (this.partnerOf(index - 1) ?? Number.NaN) + 1;
    const next = index + 1 < toSide.length ? this.partnerOf(index + 1) : toBase.length;
    return next === at + 1 && [index, ABSENT].includes(toBase[at] as number) ? at : undefined;
  }

  private ownPartnerOf(index: number): number | undefined {
    const { matching } = this;
    const isUnmistakable =
      !matching.isChanged(index) &&
      !matching.doubtful[index] &&
      matching.siblings.wordsOf(matching.base(index)).size >= MIN_WORDS_TO_TRUST;
    return isUnmistakable ? matching.toSide[index] : this.surePartnerOf(index);
  }

  private surePartnerOf(index: number): number | undefined {
    const { matching, identity } = this;
    return matching.has(index) && identity.isSure(index) ? matching.toSide[index] : undefined;
  }

  /** Whether a unit of the later version continues one that was its own owner. */
  private standsAlone(at: number): boolean {
    const old = this.matching.toBase[at] as number;
    return old !== ABSENT && this.owners[old] === old;
  }

  /** False once another owner, or a copy of the unit, has come between it and its own. */
  private staysWithOwner(index: number, start: number, partner: number): boolean {
    const { value } = this.before[index] as U;
    const isInTheWay = (unit: U, at: number) =>
      unit.value === value || isHeading(unit) || this.standsAlone(start + 1 + at);
    return partner - start <= MAX_DISTANCE && !this.after.slice(start + 1, partner).some(isInTheWay);
  }
}
