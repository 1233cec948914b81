import { shortened } from "../model/clashes.ts";
import type { Clash } from "../model/errors.ts";
import { type Budget, fileBudget, ifOverBudget } from "./budget.ts";
import { driverFor, hasTooManyLines, readAll } from "./drivers/index.ts";
import { mergeTree, type TreeOptions } from "./engine/merge-tree.ts";
import { WHOLE_FILE } from "./engine/place.ts";
import { formatOf, isAppendable } from "./formats.ts";
import { allSides, type Refusal, type Sides } from "./sides.ts";
import { normalize } from "./text/line-endings.ts";
import { type Driver, type Span, Unreadable } from "./text/span.ts";
import { readsBack, write } from "./text/write.ts";

export interface MergeOptions extends Omit<TreeOptions, "budget"> {
  /** Refuses, even with a `winner`, where that side could only win the file as a whole. */
  inPartsOnly?: boolean;
  /** Shared by the files of one change. */
  budget?: Budget;
}

/** Without a base, both sides created the file. */
export type Versions<T> = Omit<Sides<T>, "base"> & { base?: T };

export type Merge<T> = { merged: T } | (Refusal & { clashes: Clash[] });

const TOO_MUCH = "Both changed it, and comparing the changes would pass the limit on merge work.";
const BOTH_ADDED = "Both added it, with different content.";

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
  const outcome = await mergeNormalized(path, texts, base === undefined, { ...options, budget }).catch(
    (error) => ifOverBudget(error, TOO_MUCH),
  );
  if (typeof outcome !== "string") return "merged" in outcome ? { merged: restore(outcome.merged) } : outcome;
  if (options.winner && !options.inPartsOnly) return { merged: sides[options.winner] };
  return { reason: outcome, clashes: [shortened({ where: WHOLE_FILE, ...sides, base: base ?? null })] };
}

/** A string is why the file clashes as a whole. */
async function mergeNormalized(
  path: string,
  sides: Sides<string>,
  isNew: boolean,
  options: TreeOptions,
): Promise<Merge<string> | string> {
  for (const text of allSides(sides)) options.budget.spend(text.length / 4);
  if (isNew && !isAppendable(path)) return BOTH_ADDED;
  const appended =
    !isNew && isAppendable(path) && mergeAppends(path, await driverFor(formatOf(path)), sides, options);
  if (typeof appended === "string") return { merged: appended };
  // Taking back a file's creation leaves nothing for anyone's edits to apply to.
  if (options.undo && sides.mine === "" && !isAppendable(path))
    return "It was added, and has been edited since.";

  if (allSides(sides).some(hasTooManyLines)) return TOO_MUCH;
  // Most files are valid, and then only the result needs checking in full.
  const outcome = await mergeTrees(path, sides, isNew, options, false);
  return outcome instanceof Unreadable
    ? reasonOf(await mergeTrees(path, sides, isNew, options, true))
    : outcome;
}

function reasonOf<T>(outcome: T | Unreadable): T | string {
  return outcome instanceof Unreadable ? outcome.message : outcome;
}

async function mergeTrees(
  path: string,
  sides: Sides<string>,
  isNew: boolean,
  options: TreeOptions,
  checks: boolean,
): Promise<Merge<string> | string | Unreadable> {
  const read = await readAll(path, sides, { checks });
  if ("broken" in read) return read.broken;
  const { driver, roots } = read;
  if (isNew && titleOf(roots.theirs) !== titleOf(roots.mine)) return BOTH_ADDED;
  try {
    const { merged, clashes, clashCount } = mergeTree(isNew ? { ...roots, base: undefined } : roots, options);
    if (clashCount > 0 && !options.winner) {
      const more = clashCount > clashes.length && { moreClashes: clashCount - clashes.length };
      return { reason: isNew ? BOTH_ADDED : summaryOf(clashes, clashCount), clashes, ...more };
    }
    const text = write(merged);
    driver.check?.(text);
    if (readsBack(merged, driver.read(text, path))) return { merged: text };
    return "Merged, the two edits would run into each other and read as something else.";
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    return new Unreadable(`Merged, the file would no longer be valid ${driver.name}: ${error.message}`);
  }
}

/** The commonest merges need no parsing: both sides added lines at the end, or an undo takes back lines before later ones. */
function mergeAppends(
  path: string,
  driver: Driver,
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

/** Two new notes under different first headings are different notes. */
function titleOf({ children }: Span): string | undefined {
  return children?.find(({ kind }) => kind.name === "section")?.children?.[0]?.value;
}

function summaryOf([first]: Clash[], count: number): string {
  const { where, base, theirs, mine } = first as Clash;
  const rest =
    count === 1 ? "" : count === 2 ? " One more place clashes." : ` ${count - 1} more places clash.`;
  if (base === null) return `Both added something at ${where}.${rest}`;
  if (theirs === null && mine === null) return `Both deleted ${where}.${rest}`;
  if (theirs === null) return `They deleted or replaced ${where}, and you changed it.${rest}`;
  if (mine === null) return `You deleted or replaced ${where}, and they changed it.${rest}`;
  return `Both changed ${where}.${rest}`;
}
