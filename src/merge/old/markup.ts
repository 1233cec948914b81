import { ifOverBudget } from "../budget.ts";
import { allSides, mapSides, pickChanged, type Sides } from "../sides.ts";
import { isAppendable } from "./merge-appends.ts";
import { compareLines, writeRegion } from "./merge-lines.ts";
import { isText } from "./text.ts";

/**
 * A merge with diff3 markers for a person to read, or nothing for binaries.
 * Give `path` to leave unmarked the appends that merge in such a file.
 */
export function markUp(sides: Sides, path = ""): Buffer | undefined {
  if (!allSides(sides).every(isText)) return undefined;
  try {
    return Buffer.from(markRegions(sides, isAppendable(path)), "latin1");
  } catch (error) {
    const whole = mapSides(sides, (bytes) => bytes.toString("latin1"));
    return ifOverBudget(error, Buffer.from(mark(whole, "\n"), "latin1"));
  }
}

function markRegions(sides: Sides, appendable: boolean): string {
  const { texts, regions } = compareLines(sides, { appendable });
  const ending = texts.mine.ending ?? "\n";
  const parts = [pickChanged(mapSides(texts, (text) => text.bom))];
  for (const region of regions) {
    const cut = (side: keyof Sides) =>
      texts[side].lines
        .slice(region.start[side], region.end[side])
        .map((line) => line + ending)
        .join("");
    if (region.changedBy !== "both") writeRegion(region, texts, parts);
    else parts.push(mark({ base: cut("base"), theirs: cut("theirs"), mine: cut("mine") }, ending));
  }
  return parts.join("");
}

function mark(sides: Sides<string>, ending: string): string {
  const { base, theirs, mine } = mapSides(sides, (text) =>
    text === "" || text.endsWith(ending) ? text : text + ending,
  );
  return ["<<<<<<< mine", `${mine}||||||| base`, `${base}=======`, `${theirs}>>>>>>> theirs`, ""].join(
    ending,
  );
}
