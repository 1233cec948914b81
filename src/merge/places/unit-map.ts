import { fileBudget } from "../budget.ts";
import { Identity } from "../engine/identity.ts";
import type { Matching } from "../engine/matching.ts";
import { ABSENT, type Node } from "../engine/node.ts";
import { match } from "../engine/pairing.ts";
import { Siblings } from "../engine/siblings.ts";
import { indexAt } from "./lined-text.ts";
import type { Range } from "./place.ts";

/** A line, a sentence, a row or a page. */
export type Unit = Node & Range;

/** How far above a repeated unit the one that identifies it may be. */
const MAX_DISTANCE = 200;

/** Where each unit of one version is in another, by the merge engine's matching. Throws `OverBudget`. */
export class UnitMap<U extends Unit = Unit> {
  private readonly matching: Matching;
  private readonly identity: Identity;

  constructor(
    readonly before: readonly U[],
    readonly after: readonly U[],
  ) {
    this.matching = match(new Siblings({ base: before, theirs: after, mine: [] }, fileBudget()), "theirs");
    this.identity = new Identity(this.matching);
  }

  indexAt(offset: number): number {
    return indexAt(this.before, offset);
  }

  /** Its index in the later version, unless it is gone or there is any doubt. */
  partnerOf(index: number): number | undefined {
    if (index < 0) return undefined;
    if (this.matching.isDistinct(index)) return this.surePartnerOf(index);
    const above = this.distinctAbove(index);
    if (above === undefined) return this.surePartnerOf(index);
    // "Status: open" belongs to the heading above it, and goes wherever that does.
    const start = this.surePartnerOf(above);
    if (start === undefined) return undefined;
    const shift = start - above;
    const run = this.before.slice(above + 1, index + 1);
    if (run.every(({ value }, at) => this.after[start + 1 + at]?.value === value)) return index + shift;
    const partner = this.surePartnerOf(index);
    return partner !== undefined && partner > start && !this.hasNewLookAlike(index, start, partner)
      ? partner
      : undefined;
  }

  /** What stands in its place between the same two neighbours. That may be something else altogether. */
  successorOf(index: number): number | undefined {
    const { toSide, toBase } = this.matching;
    const at = index === 0 ? 0 : (this.partnerOf(index - 1) ?? Number.NaN) + 1;
    const next = index + 1 < toSide.length ? this.partnerOf(index + 1) : toBase.length;
    return next === at + 1 && [index, ABSENT].includes(toBase[at] as number) ? at : undefined;
  }

  private surePartnerOf(index: number): number | undefined {
    const { matching, identity } = this;
    return matching.has(index) && identity.isSure(index) ? matching.toSide[index] : undefined;
  }

  private distinctAbove(index: number): number | undefined {
    for (let above = index - 1; above >= Math.max(0, index - MAX_DISTANCE); above--)
      if (this.matching.isDistinct(above)) return above;
    return undefined;
  }

  /** Whether a copy of the unit, or another version's heading, has come between it and the unit that identifies it. */
  private hasNewLookAlike(index: number, start: number, partner: number): boolean {
    const { value } = this.before[index] as U;
    const { toBase } = this.matching;
    const isSuspect = (unit: U, at: number) =>
      toBase[start + 1 + at] === ABSENT
        ? unit.value === value
        : this.matching.isDistinct(toBase[start + 1 + at] as number);
    return this.after.slice(start + 1, partner).some(isSuspect);
  }
}
