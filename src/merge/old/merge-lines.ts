import { type Budget, fileBudget } from "../budget.ts";
import { allSides, mapSides, type Outcome, pickChanged, type Sides } from "../sides.ts";
import { type Region, regionsOf } from "./regions.ts";
import { splitLines, type Text } from "./text.ts";

interface LineMergeOptions {
  /** Keep the lines that both sides added at the end, theirs first. */
  appendable?: boolean;
  budget?: Budget;
}

/** Merges text line by line, knowing no format. Throws `OverBudget` past the budget. */
export function mergeLines(sides: Sides, options: LineMergeOptions = {}): Outcome {
  const { texts, regions } = compareLines(sides, options);
  const clash = regions.find((region) => region.changedBy === "both");
  if (clash) return { reason: describe(clash) };
  const parts = [pickChanged(mapSides(texts, (text) => text.bom))];
  for (const region of regions) writeRegion(region, texts, parts);
  if (parts.length > 1 && endsUnfinished(regions, texts)) parts.pop();
  return { merged: Buffer.from(parts.join(""), "latin1") };
}

export function compareLines(sides: Sides, { appendable = false, budget = fileBudget() }: LineMergeOptions) {
  const texts = mapSides(sides, (bytes) => splitLines(bytes, budget));
  // A text without any ending has no say in which one is used.
  const ending = texts.base.ending ?? texts.theirs.ending ?? texts.mine.ending ?? "\n";
  for (const text of allSides(texts)) if (text.ending === undefined) text.endings.fill(ending);
  const lines = mapSides(texts, (text) => text.lines);
  return { texts, regions: regionsOf(lines, appendable, budget) };
}

/** Adds each line, then its ending, to `parts`, for a region that at most one side changed. */
export function writeRegion({ changedBy, start, end }: Region, texts: Sides<Text>, parts: string[]): void {
  const { base, theirs, mine } = texts;
  const writer = changedBy === "mine" ? "mine" : "theirs";
  const { lines, endings } = texts[writer];
  const converted = conversion(base, writer === "mine" ? theirs : mine);
  for (let n = 0; n < end[writer] - start[writer]; n++) {
    let ending = endings[start[writer] + n];
    if (changedBy !== "neither") ending = converted ?? ending;
    else if (ending === base.endings[start.base + n]) ending = mine.endings[start.mine + n];
    parts.push(lines[start[writer] + n] as string, ending as string);
  }
}

/** The ending that a side gave to the whole file, which the other side's new lines take too. */
function conversion(base: Text, side: Text): string | undefined {
  return base.ending && side.ending !== base.ending && !side.mixed ? side.ending : undefined;
}

/** A last line that its writer finished stays finished, so that the next append is not glued to it. */
function endsUnfinished(regions: Region[], texts: Sides<Text>): boolean {
  const writer = regions.at(-1)?.changedBy;
  if ((writer === "mine" || writer === "theirs") && !texts[writer].unfinished) return false;
  return pickChanged(mapSides(texts, (text) => text.unfinished));
}

function describe({ start, end }: Region): string {
  const first = start.base + 1;
  if (end.base > first) return `Both changed lines ${first} to ${end.base}.`;
  if (end.base === first) return `Both changed line ${first}.`;
  return first === 1 ? "Both added lines at the start." : `Both added lines after line ${start.base}.`;
}
