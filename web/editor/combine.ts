import { diff } from "@codemirror/merge";
import { ChangeSet, Text } from "@codemirror/state";
import { fileBudget, ifOverBudget } from "../../src/merge/budget.ts";
import { regionsOf } from "../../src/merge/old/regions.ts";
import { mapSides, type Sides } from "../../src/merge/sides.ts";

/** Past these bounds a comparison gets coarser rather than slower. */
export const DIFF_BOUNDS = { scanLimit: 5000, timeout: 300 };

export function changesBetween(before: string, after: string): ChangeSet {
  const changes = diff(before, after, DIFF_BOUNDS).map(({ fromA, toA, fromB, toB }) => ({
    from: fromA,
    to: toA,
    insert: after.slice(fromB, toB),
  }));
  return ChangeSet.of(changes, before.length);
}

/** What the server made of `sent`, together with whatever has been typed since it was sent. */
export function withTyping(sent: string, saved: string, typed: string): string {
  if (typed === sent) return saved;
  if (saved === sent) return typed;
  const theirs = changesBetween(sent, saved).map(changesBetween(sent, typed), true);
  return theirs.apply(Text.of(typed.split("\n"))).toString();
}

/** Two versions that both hold every edit on which nobody clashes, so that they differ only where a choice is due. */
export function choices(sides: Sides<string>): { theirs: string; mine: string } {
  const lines = mapSides(sides, (text) => text.split("\n"));
  try {
    const regions = regionsOf(lines, false, fileBudget());
    const favouring = (winner: "theirs" | "mine") =>
      regions
        .flatMap(({ changedBy, start, end }) => {
          const side = changedBy === "both" || changedBy === "neither" ? winner : changedBy;
          return lines[side].slice(start[side], end[side]);
        })
        .join("\n");
    const [theirs, mine] = [favouring("theirs"), favouring("mine")];
    // Without a clash of lines the format is what objects, and their file is the valid one.
    return { theirs: theirs === mine ? sides.theirs : theirs, mine };
  } catch (error) {
    return ifOverBudget(error, { theirs: sides.theirs, mine: sides.mine });
  }
}
