import { fileBudget, ifOverBudget } from "../budget.ts";
import { Unreadable } from "../driver.ts";
import { hasTooManyLines, readAll } from "../drivers/index.ts";
import { diffTree, type Edit } from "../engine/diff-tree.ts";
import { normalize } from "../text/line-endings.ts";

export type { Edit };

/** What changed by row, cell, key, section or sentence. Undefined for a file that only has lines, or is too costly to match. */
export async function editsOf(
  path: string,
  before: string,
  after: string,
  sample?: number[],
): Promise<Edit[] | undefined> {
  const [base, theirs] = [before, after].map((text) => text.replace(/^\ufeff/, "")) as [string, string];
  if ([base, theirs].some(hasTooManyLines)) return undefined;
  try {
    const read = await readAll(path, normalize({ base, theirs, mine: base }).texts);
    if ("broken" in read || read.isByLine) return undefined;
    return diffTree(read.roots.base, read.roots.theirs, fileBudget(), sample);
  } catch (error) {
    return error instanceof Unreadable ? undefined : ifOverBudget(error, undefined);
  }
}
