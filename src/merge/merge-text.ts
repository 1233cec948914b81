import { shortened } from "../model/clashes.ts";
import { type Budget, fileBudget, ifOverBudget } from "./budget.ts";
import { type Merge, mergeWith, Unreadable, type Versions, WholeFileClash } from "./driver.ts";
import { driverFor, hasTooManyLines, readAll } from "./drivers/index.ts";
import { WHOLE_FILE } from "./engine/location.ts";
import type { TreeOptions } from "./engine/merge-tree.ts";
import { formatOf, isAppendable } from "./formats.ts";
import { allSides, BOTH_ADDED, type Sides } from "./sides.ts";
import { normalize } from "./text/line-endings.ts";
import type { TextDriver } from "./text/span.ts";
import { write } from "./text/write.ts";

export interface MergeOptions extends Omit<TreeOptions, "budget"> {
  /** Refuses, even with a `winner`, where that side could only win the file as a whole. */
  inPartsOnly?: boolean;
  /** Refuses all but lines that are added at the end, or taken back from there. */
  appendsOnly?: boolean;
  /** Shared by the files of one change. */
  budget?: Budget;
}

export type { Merge, Versions };

export const TOO_MUCH = "Both changed it, and comparing the changes would pass the limit on merge work.";

/** Merges two edits of one text, `theirs` accepted first. With a `winner` there is always a result. */
export async function mergeText(
  path: string,
  versions: Versions<string>,
  options: MergeOptions = {},
): Promise<Merge<string>> {
  const { base, theirs, mine } = versions;
  if (base === theirs) return { merged: mine };
  if (base === mine) return { merged: theirs };
  if (theirs === mine && (base === undefined || options.agree || options.undo)) return { merged: theirs };
  const sides = { base: base ?? "", theirs, mine };
  const { texts, restore } = normalize(sides);
  const budget = fileBudget(options.budget);
  try {
    const outcome = await mergeNormalized(path, texts, base === undefined, { ...options, budget });
    return "merged" in outcome ? { merged: restore(outcome.merged) } : outcome;
  } catch (error) {
    const reason = error instanceof WholeFileClash ? error.message : ifOverBudget(error, TOO_MUCH);
    if (options.winner && !options.inPartsOnly) return { merged: sides[options.winner] };
    return { reason, clashes: [shortened({ where: WHOLE_FILE, ...sides, base: base ?? null })] };
  }
}

async function mergeNormalized(
  path: string,
  sides: Sides<string>,
  isNew: boolean,
  options: TreeOptions & MergeOptions,
): Promise<Merge<string>> {
  for (const text of allSides(sides)) options.budget.spend(text.length / 4);
  if (isAppendable(path)) {
    const merged = isNew ? undefined : mergeAppends(path, await driverFor(formatOf(path)), sides, options);
    if (merged !== undefined) return { merged };
  } else if (isNew) throw new WholeFileClash(BOTH_ADDED);
  else if (options.undo && sides.mine === "")
    throw new WholeFileClash("It was added, and has been edited since.");
  if (options.appendsOnly || allSides(sides).some(hasTooManyLines)) throw new WholeFileClash(TOO_MUCH);

  const attempt = async (checks: boolean) => {
    const read = await readAll(path, sides, { checks });
    if ("broken" in read) throw new WholeFileClash(read.broken);
    const { driver, roots } = read;
    if (isNew && driver.title?.(roots.theirs) !== driver.title?.(roots.mine))
      throw new WholeFileClash(BOTH_ADDED);
    return mergeWith({ ...driver, write }, path, isNew ? { ...roots, base: undefined } : roots, options);
  };
  // Most files are valid, and then only the result needs checking in full.
  return attempt(false).catch((error) => {
    if (error.cause instanceof Unreadable) return attempt(true);
    throw error;
  });
}

/** The commonest merges need no parsing: both sides added lines at the end, or an undo takes back lines before later ones. */
function mergeAppends(
  path: string,
  driver: TextDriver,
  sides: Sides<string>,
  { undo, agree }: TreeOptions,
): string | undefined {
  const { base, theirs, mine } = sides;
  if (!theirs.startsWith(base)) return undefined;
  const later = theirs.slice(base.length);
  if (undo && mine === "") return (driver.header?.(base, path) ?? "") + later;
  const [shorter, longer] = undo ? [mine, base] : [base, mine];
  if (!longer.startsWith(shorter) || (agree && !undo)) return undefined;
  const own = longer.slice(shorter.length);
  if (!driver.concatenates?.(later, own)) return undefined;
  return undo ? mine + later : theirs + own;
}
