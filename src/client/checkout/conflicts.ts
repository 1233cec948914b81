import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { conflictError } from "../../model/change.ts";
import type { CairnError, Conflict } from "../../model/errors.ts";
import { CONFLICTS_FOLDER } from "../../model/paths.ts";
import { parsePointer } from "../../model/pointer.ts";
import { FILE, type Version } from "../../model/version.ts";
import { pruneAbove } from "../folder/disk.ts";
import { clearStage, stageFiles } from "./stage.ts";
import type { OpenConflict } from "./state.ts";
import type { Workspace } from "./workspace.ts";

const SIDES = ["base", "theirs", "merged"] as const;
type Side = (typeof SIDES)[number];

/** `notes/a.md` has its other versions in `_conflicts/notes/a.md/`, as `base.md`, `theirs.md` and `merged.md`. */
function sideFile(path: string, side: Side): string {
  return `${CONFLICTS_FOLDER}/${path}/${side}${extname(path).slice(0, 16)}`;
}

/** The open conflicts, each with the files that there are to read. */
export function listConflicts({ root, state }: Workspace): Conflict[] {
  return state.conflicts.map(({ path, reason }) => {
    const [base, theirs, merged] = SIDES.map((side) => {
      const file = sideFile(path, side);
      return existsSync(join(root, file)) ? file : undefined;
    });
    return { path, reason, base, theirs, merged };
  });
}

export function unresolved(conflicts: Conflict[], incoming?: string[]): CairnError {
  const hint = `Compare each file with its versions in ${CONFLICTS_FOLDER}/, then run \`cairn resolve PATH --mine\`, \`--theirs\` or \`--both\`, and submit.`;
  return conflictError(conflicts, hint, incoming);
}

/** Writes out the other versions of each conflict that lacks them. The working file is never touched. */
export async function showConflicts(workspace: Workspace): Promise<void> {
  for (const conflict of workspace.state.conflicts) {
    const lastWritten = sideFile(conflict.path, conflict.theirs ? "theirs" : "base");
    if (!existsSync(join(workspace.root, lastWritten))) await showConflict(workspace, conflict);
  }
}

export function hideConflict({ root }: Workspace, path: string): void {
  for (const side of SIDES) rmSync(join(root, sideFile(path, side)), { force: true });
  pruneAbove(root, sideFile(path, "base"));
}

async function showConflict(workspace: Workspace, { path, theirs }: OpenConflict): Promise<void> {
  const stage = clearStage(workspace);
  const base = workspace.baseOf(path);
  const sides = Object.entries({ base, theirs }).filter((side): side is [Side, Version] => Boolean(side[1]));
  // A large base stays a pointer, and a link is shown as the text of its target.
  await stageFiles(
    workspace,
    sides.map(([side, { oid }]) => ({
      file: join(stage, side),
      version: { oid, mode: FILE },
      real: side === "theirs",
    })),
  );
  const merged = theirs && (await markUpConflict(workspace, path, base, theirs));
  if (merged) writeFileSync(join(stage, "merged"), merged);
  for (const side of [...(merged ? ["merged" as const] : []), ...sides.map(([name]) => name)]) {
    const file = join(workspace.root, sideFile(path, side));
    mkdirSync(dirname(file), { recursive: true });
    renameSync(join(stage, side), file);
  }
}

async function markUpConflict(
  workspace: Workspace,
  path: string,
  base: Version | undefined,
  theirs: Version,
) {
  const { blobs } = workspace;
  const mine = await workspace.read(path);
  if (typeof mine !== "object") return undefined;
  const sides = {
    base: base ? await blobs.read(base.oid) : Buffer.alloc(0),
    theirs: await blobs.read(theirs.oid),
    mine: mine.blob,
  };
  if (Object.values(sides).some((bytes) => parsePointer(bytes))) return undefined;
  const { markUp } = await import("../../merge/merge-file.ts");
  return markUp(path, sides);
}
