import { join } from "node:path";
import { foldersAbove } from "../../../model/paths.ts";
import { blockerAbove, statInside } from "../../folder/disk.ts";
import { needsSideFile } from "../../folder/sqlite.ts";
import type { Journal } from "../apply/journal.ts";
import { copyName, discardedName } from "../apply/swap.ts";
import type { OpenConflict } from "../state/path-states.ts";
import type { Workspace } from "../state/workspace.ts";
import { inUse } from "./take-merge.ts";

const NAME_TIMEOUT_MS = 3000;

/** Plans to put their versions in place, and the writer's out of the way. */
export async function takeTheirs(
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
  // Its log would stay, and SQLite would apply that to their database.
  const busy = leaving.find((path) => needsSideFile(join(root, path)));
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
