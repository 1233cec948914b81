import type { Budget } from "../budget.ts";
import { Identity } from "./identity.ts";
import { describe, type Location, ROOT, within } from "./location.ts";
import { BY_GUESS } from "./matching.ts";
import { ABSENT, type Node, type Report, saysTheSame, textOf } from "./node.ts";
import { match } from "./pairing.ts";
import { Siblings } from "./siblings.ts";

/** One thing that changed. Null stands for nothing, so an addition has no `before`. */
export interface Edit {
  where: string;
  before: string | null;
  after: string | null;
}

/** What changed between two trees, by the same matching as a merge. Layout alone is no edit. Throws `OverBudget`. */
export function diffTree(before: Node, after: Node, budget: Budget, sample?: number[]): Edit[] {
  const edits: Edit[] = [];
  const add = (place: Location, old: string | null, fresh: string | null) =>
    void edits.push({ where: describe(place), before: old, after: fresh });

  function compare(old: Node, fresh: Node, place: Location): void {
    if (old.source === fresh.source) return;
    if (old.children && fresh.children && old.kind.name === fresh.kind.name)
      compareChildren(old, fresh, place);
    else if (!saysTheSame(old, fresh)) add(place, textOf(old), textOf(fresh));
  }

  function compareChildren(old: Node, fresh: Node, place: Location): void {
    const report: Report = {
      agree: false,
      clash: () => "theirs",
      edit: (label, a, b) =>
        add(
          within(place, () => label),
          a,
          b,
        ),
    };
    const unaligned = { base: old, theirs: fresh, mine: old };
    const { base, theirs } = old.kind.align?.(unaligned, report, budget) ?? unaligned;
    const siblings = new Siblings(
      { base: base.children ?? [], theirs: theirs.children ?? [], mine: [] },
      budget,
      place === ROOT ? sample : undefined,
    );
    const matching = match(siblings, "theirs");
    const identity = new Identity(matching);
    const placeOf = (side: "base" | "theirs", index: number) =>
      within(place, () => siblings.label(side, index));
    // A record under another key is shown as what it is to a reader: one gone, and one new.
    matching.evidence.forEach((evidence, index) => {
      const isRecord = evidence === BY_GUESS && matching.base(index).fields;
      if (isRecord && siblings.recordKey && !identity.isSure(index)) matching.unpair(index);
    });
    const deletedFrom = (start: number) => {
      for (let index = start; matching.toSide[index] === ABSENT; index++) {
        add(placeOf("base", index), textOf(matching.base(index)), null);
      }
    };
    deletedFrom(0);
    for (const [at, index] of matching.toBase.entries()) {
      const node = siblings.node("theirs", at);
      const own = placeOf("theirs", at);
      if (index === ABSENT) {
        add(own, null, textOf(node));
        continue;
      }
      const isMoved = matching.isMoved(index) && node.kind.order !== "free";
      if (isMoved)
        add(
          within(own, () => "position"),
          String(siblings.ordinal("base", index)),
          String(siblings.ordinal("theirs", at)),
        );
      compare(matching.base(index), node, own);
      deletedFrom(index + 1);
    }
  }

  compare(before, after, ROOT);
  return edits;
}
