import { existsSync } from "node:fs";
import { join } from "node:path";
import { conflictError } from "../../../model/change.ts";
import { boundClashes } from "../../../model/clashes.ts";
import type { CairnError, Conflict } from "../../../model/errors.ts";
import { CONFLICTS_FOLDER, foldersAbove, withinAny } from "../../../model/paths.ts";
import type { Workspace } from "../state/workspace.ts";
import { SIDES, sideFile } from "./side-files.ts";

const HINT =
  "Run `cairn resolve PATH --mine` to let your file win each clash and keep their other edits, " +
  `or edit ${CONFLICTS_FOLDER}/PATH/merged.* and use \`--merged\`. ` +
  "`--theirs` takes their file, and `--both` also keeps yours as a copy. Then submit.";

/** The open conflicts, each with the files that there are to read. */
export function listConflicts({ root, paths }: Workspace): Conflict[] {
  return boundClashes(paths.conflicts).map(({ path, reason, clashes, moreClashes }) => {
    const [base, theirs, merged] = SIDES.map((side) => {
      const file = sideFile(path, side);
      return existsSync(join(root, file)) ? file : undefined;
    });
    return { path, reason, clashes, moreClashes, base, theirs, merged };
  });
}

export function unresolved(
  conflicts: Conflict[],
  more: Pick<CairnError, "incoming" | "heldBack">,
): CairnError {
  return conflictError(conflicts, HINT, more);
}

/** A test for being in conflict, or above or inside a path that is. Such a file cannot be saved by itself. */
export function touchingConflicts(workspace: Workspace): (path: string) => boolean {
  const paths = workspace.paths.conflicts.map(({ path }) => path);
  const above = new Set(paths.flatMap(foldersAbove));
  const isWithin = withinAny(paths);
  return (path) => isWithin(path) || above.has(path);
}
