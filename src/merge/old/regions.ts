import type { Budget } from "../budget.ts";
import { growthOf } from "../diff-lines.ts";
import { mapSides, type Sides } from "../sides.ts";
import { type Claim, claimsOf } from "./claims.ts";

type Writer = "theirs" | "mine";

/** A stretch of a file, where it lies in each version, and who changed it. */
export interface Region {
  changedBy: Writer | "both" | "neither";
  start: Sides<number>;
  end: Sides<number>;
}

/** Cuts three versions into regions, in order. With `appendable`, both may add lines at the end. */
export function regionsOf(lines: Sides<string[]>, appendable: boolean, budget: Budget): Region[] {
  const claims = (["theirs", "mine"] as const)
    .flatMap((writer) =>
      claimsOf({ before: lines.base, after: lines[writer] }, appendable, budget).map((claim) => ({
        writer,
        claim,
      })),
    )
    .sort((a, b) => a.claim.oldStart - b.claim.oldStart || a.claim.oldEnd - b.claim.oldEnd);
  const openEnd = appendable ? lines.base.length : -1;
  const regions: Region[] = [];
  const latest: Partial<Record<Writer, Claim>> = {};
  let at: Sides<number> = { base: 0, theirs: 0, mine: 0 };
  const advanceTo = (line: number) => mapSides(at, (index) => index + Math.max(0, line - at.base));
  const keepUpTo = (line: number) => {
    if (line <= at.base) return;
    const start = at;
    at = advanceTo(line);
    regions.push({ changedBy: "neither", start, end: at });
  };
  for (const { writer, claim } of claims) {
    const rival = latest[writer === "mine" ? "theirs" : "mine"];
    const clashes = rival !== undefined && clash(rival, claim, openEnd);
    if (!clashes) keepUpTo(claim.oldStart);
    const start = clashes ? (regions.pop() as Region).start : at;
    at = advanceTo(claim.oldEnd);
    at[writer] += growthOf(claim);
    regions.push({ changedBy: clashes ? "both" : writer, start, end: at });
    latest[writer] = claim;
  }
  keepUpTo(lines.base.length);
  return regions;
}

/** Claims clash when they share a line, or both add lines at one place. `first` starts no later. */
function clash(first: Claim, second: Claim, openEnd: number): boolean {
  if (second.oldStart < first.oldEnd) return true;
  if (second.oldStart > first.oldEnd || second.oldStart === openEnd) return false;
  return (first.inserts || second.inserts) && growthOf(first) > 0 && growthOf(second) > 0;
}
