import { existsSync } from "node:fs";
import { join } from "node:path";
import { WHOLE_FILE } from "../../../merge/engine/location.ts";
import { conflictError } from "../../../model/change.ts";
import { boundClashes } from "../../../model/clashes.ts";
import type { CairnError, Conflict } from "../../../model/errors.ts";
import { CONFLICTS_FOLDER, foldersAbove, withinAny } from "../../../model/paths.ts";
import type { Workspace } from "../state/workspace.ts";
import { SIDES, sideFile } from "./side-files.ts";

const MERGED = `${CONFLICTS_FOLDER}/PATH/merged.*`;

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
  more: Pick<CairnError, "incoming" | "heldBack" | "proposals">,
): CairnError {
  // Only text has a file with conflict markers.
  const byHand = conflicts.some(({ merged }) => merged)
    ? `edit ${MERGED}`
    : `save your own merge as ${MERGED}`;
  const mine = conflicts.every(isWhole)
    ? "keep your file"
    : "let your file win each clash and keep their other edits";
  const hint =
    `Run \`cairn resolve PATH --mine\` to ${mine}, or ${byHand} and use \`--merged\`. ` +
    "`--theirs` takes their file, and `--both` also keeps yours as a copy. Then submit.";
  return conflictError(conflicts, hint, more);
}

export function isWhole({ clashes }: Pick<Conflict, "clashes">): boolean {
  return clashes?.[0]?.where === WHOLE_FILE;
}

/** A test for being in conflict, or above or inside a path that is. Such a file cannot be saved by itself. */
export function touchingConflicts(workspace: Workspace): (path: string) => boolean {
  const paths = workspace.paths.conflicts.map(({ path }) => path);
  const above = new Set(paths.flatMap(foldersAbove));
  const isWithin = withinAny(paths);
  return (path) => isWithin(path) || above.has(path);
}
