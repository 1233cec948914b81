import { boundClashes } from "./clashes.ts";
import { CairnError, type Conflict, firstFew } from "./errors.ts";
import type { Change, MergedWith } from "./schemas/changes.ts";

/** How much of a change is ever in memory at once: one entry of its `files`, or the text that the server makes itself. */
export const MAX_CHANGE_BYTES = 256 * 1024 ** 2;
/** The JSON of a whole change set, which streams. */
export const MAX_CHANGE_SET_BYTES = 1024 ** 3;
export const MAX_CHANGES_PER_PAGE = 1000;
export const MAX_CONFLICTS_LISTED = 1000;

export function tooLarge(measure: string): CairnError {
  return new CairnError("contract", `The request is ${measure}.`, {
    hint: "Send the change in parts, as with `cairn submit -m MESSAGE PATH…`, and large files through LFS.",
    status: 413,
    violations: [{ path: "", rule: "request-size", detail: `the request is ${measure}` }],
  });
}

export const changeSetTooLarge = () => tooLarge("over 1 GiB, the most that one change may carry");
export const entryTooLarge = () =>
  tooLarge("over 256 MiB for one file, the most that a change may carry inline");

/** For each merged path, who else changed it among `others`. */
export function mergedWith(merged: string[], others: Change[]): MergedWith[] {
  const actors = new Map(merged.map((path) => [path, new Set<string>()]));
  for (const { actor, paths } of others) {
    for (const path of paths) actors.get(path)?.add(actor.name);
  }
  return [...actors].map(([path, names]) => ({ path, actors: [...names] }));
}

/** The message counts all the files, however few of them are listed. */
export function conflictError(
  conflicts: Conflict[],
  hint: string,
  more: Pick<CairnError, "incoming" | "heldBack" | "proposals"> = {},
): CairnError {
  const paths = firstFew(conflicts.map(({ path }) => JSON.stringify(path)));
  return new CairnError("conflict", `Conflict in ${paths}. ${conflicts[0]?.reason}`, {
    hint,
    conflicts: boundClashes(conflicts.slice(0, MAX_CONFLICTS_LISTED)),
    ...more,
  });
}
