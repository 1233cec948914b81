import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { CairnError, firstFew } from "../../../model/errors.ts";
import { foldersAbove, withinAny } from "../../../model/paths.ts";
import { blockerAbove, filesBelow, statInside, statOf } from "../../folder/disk.ts";
import { needsSideFile } from "../../folder/sqlite.ts";
import { commitJournal, type Journal } from "../apply/journal.ts";
import { stageFiles } from "../apply/stage.ts";
import { copyName, discardedFolder, discardedName } from "../apply/swap.ts";
import type { OpenConflict } from "../state/path-states.ts";
import type { Workspace } from "../state/workspace.ts";
import { inUse, takeMerge } from "./take-merge.ts";

/**
 * `mine` lets the working file win each clash, and keeps the others' remaining edits. `merged` takes the edited file
 * of that name in `_conflicts/`. `theirs` discards the working file; `both` also keeps that as a named copy.
 */
export type Resolution = "mine" | "merged" | "theirs" | "both";

export interface ResolveOptions {
  /** With `mine`: takes the working file exactly as it is. */
  whole?: boolean;
}

export interface Resolved {
  paths: string[];
  /** The working files that changed, and that the agent should read again. */
  incoming: string[];
  /** Where `both` has put the writer's versions. */
  copies: string[];
  /** Where the writer's bytes that were given up are kept, outside the project. */
  discarded: string[];
}

const NAME_TIMEOUT_MS = 3000;

/** Moves each path's base to the version that was shown, so that anything newer is still merged later. */
export async function resolve(
  workspace: Workspace,
  scopes: string[],
  resolution: Resolution,
  { whole }: ResolveOptions,
): Promise<Resolved> {
  const { root, state } = workspace;
  const open = workspace.paths.conflicts;
  const stray = scopes.find((scope) => !open.some(({ path }) => withinAny([scope])(path)));
  if (stray !== undefined) {
    throw new CairnError("not-found", `${JSON.stringify(stray || ".")} has no conflict.`, {
      hint: "Run `cairn status` to list the conflicts.",
    });
  }
  const isChosen = withinAny(scopes);
  const chosen = open.filter(({ path }) => isChosen(path));
  const keptDir = discardedFolder();
  const takesTheirs = resolution === "theirs" || resolution === "both";
  const { steps, asides } = takesTheirs
    ? await takeTheirs(workspace, chosen, resolution)
    : {
        asides: [],
        steps: whole && resolution === "mine" ? [] : await takeMerge(workspace, chosen, resolution, keptDir),
      };
  await stageFiles(
    workspace,
    steps.map(({ path, version }) => version && { path, version, real: true }),
  );
  for (const { path, theirs } of chosen) workspace.setBase(path, theirs ?? undefined, "resolved");
  const journal: Journal = {
    head: state.head,
    contract: state.contract,
    movesGit: false,
    asides,
    files: [],
    steps,
    ...workspace.paths.toJSON(),
    moved: [],
    resolved: { conflicts: chosen, keptDir },
  };
  // The folders must be on the disk first, or a power cut could lose them with the files that move there.
  for (const [, to] of asides) {
    mkdirSync(dirname(join(root, to)), { recursive: true });
    workspace.unflushed.addName(root, to);
  }
  const incoming = await commitJournal(workspace, journal);
  const paths = chosen.map(({ path }) => path);
  const reopened = workspace.paths.conflicts
    .filter(({ path }) => isChosen(path))
    .map(({ path }) => JSON.stringify(path));
  if (reopened.length > 0 && !takesTheirs) throw inUse(firstFew(reopened));
  const movedTo = asides.map(([, to]) => to);
  const kept = statOf(join(root, keptDir)) ? filesBelow(root, keptDir) : [];
  return {
    paths,
    incoming: [...incoming].sort(),
    copies: resolution === "both" ? movedTo : [],
    discarded: resolution === "both" ? kept : [...movedTo, ...kept],
  };
}

/** Plans to put their versions in place, and the writer's out of the way. */
async function takeTheirs(
  workspace: Workspace,
  chosen: OpenConflict[],
  resolution: "theirs" | "both",
): Promise<Pick<Journal, "steps" | "asides">> {
  const { root } = workspace;
  const steps = chosen.flatMap(({ path, theirs: version }) =>
    version ? [{ path, version, expected: null, base: workspace.baseOf(path) ?? null, hasEdit: false }] : [],
  );
  const inTheWay = new Set(
    chosen.flatMap(({ path, theirs }) => {
      const stats = statInside(root, path);
      if (stats) return theirs || !stats.isDirectory() ? [path] : [];
      return (theirs && blockerAbove(root, path)) || [];
    }),
  );
  const leaving = [...inTheWay].filter((path) => !foldersAbove(path).some((folder) => inTheWay.has(folder)));
  // SQLite would apply the log that stays to their database, and Office would save over their file.
  const busy = leaving.find((path) => needsSideFile(join(root, path)) || workspace.isOpenInOffice(path));
  if (busy !== undefined) throw inUse(JSON.stringify(busy));
  if (resolution === "theirs") return { steps, asides: leaving.map((path) => [path, discardedName(path)]) };
  const writer = await writerName(workspace).catch(() => undefined);
  const asides = leaving.map((path): [string, string] => [path, copyName(root, path, writer)]);
  // Another checkout of this writer may give its own copy the same name.
  for (const [, copy] of asides)
    if (!workspace.baseOf(copy)) workspace.paths.apply("baseLost", copy, undefined);
  await workspace.saveState();
  return { steps, asides };
}

/** Only the server knows whose token this is. */
async function writerName({ project }: Workspace): Promise<string> {
  const signal = AbortSignal.timeout(NAME_TIMEOUT_MS);
  const { actor } = await project.call("whoAmI", { signal });
  return actor.name.replace(/[/\\\p{Cc}]/gu, "-");
}
