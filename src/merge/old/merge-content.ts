import { type Budget, fileBudget, ifOverBudget } from "../budget.ts";
import { allSides, type Outcome, type Refusal, type Sides } from "../sides.ts";
import { type Check, checkFor, checkJson } from "./formats.ts";
import { isAppendable, mergeAppends } from "./merge-appends.ts";
import { mergeJson } from "./merge-json.ts";
import { mergeLines } from "./merge-lines.ts";
import { repeatsHeader } from "./table.ts";
import { isText } from "./text.ts";

const BINARY = { reason: "Both changed this binary or large file." };
const TOO_MUCH = { reason: "Both changed it, and comparing the changes would pass the limit on merge work." };

/** Merges two edits of one file, `theirs` accepted first. The result is valid, or it is a conflict. */
export async function mergeContent(path: string, sides: Sides, sharedBudget?: Budget): Promise<Outcome> {
  if (sides.base.equals(sides.theirs)) return { merged: sides.mine };
  if (sides.base.equals(sides.mine)) return { merged: sides.theirs };
  try {
    return await mergeText(path, sides, fileBudget(sharedBudget));
  } catch (error) {
    return ifOverBudget(error, TOO_MUCH);
  }
}

async function mergeText(path: string, sides: Sides, budget: Budget): Promise<Outcome> {
  for (const bytes of allSides(sides)) budget.spend(bytes.length / 16);
  const appendable = isAppendable(path);
  const check = checkFor(path);
  const appended = appendable && mergeAppends(sides);
  // Theirs starts with the base, so it speaks for both.
  if (!(appended ? [sides.theirs, sides.mine] : allSides(sides)).every(isText)) return BINARY;
  if (appended && !(await check?.(appended.sample, budget))) return { merged: appended.merged };
  if (repeatsHeader(path, sides, budget)) return { reason: "Both started the table with the same header." };

  // Lines alone could put a new key into the wrong object, and still give valid JSON.
  if (check === checkJson && allSides(sides).every((bytes) => !checkJson(bytes, budget))) {
    return mergeJson(sides, budget);
  }
  const outcome = mergeLines(sides, { appendable, budget });
  if ("reason" in outcome || !check) return outcome;
  return (await damage(check, sides, outcome.merged, budget)) ?? outcome;
}

/** A flaw counts when the base had none, or when it is worse than what either side has. */
async function damage(check: Check, sides: Sides, merged: Buffer, budget: Budget) {
  const flaw = await check(merged, budget);
  if (!flaw) return undefined;
  const refusal: Refusal = { reason: `Merged, the file would ${flaw.would}.` };
  const severityOf = async (bytes: Buffer) => (await check(bytes, budget))?.severity ?? 0;
  if ((await severityOf(sides.base)) === 0) return refusal;
  for (const side of [sides.theirs, sides.mine]) {
    if ((await severityOf(side)) >= flaw.severity) return undefined;
  }
  return refusal;
}
