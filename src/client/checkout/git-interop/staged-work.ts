import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sameVersion } from "../../../model/version.ts";
import { discardedFolder } from "../apply/swap.ts";
import { noteRepaired } from "../recovery/repair-report.ts";
import type { Workspace } from "../state/workspace.ts";

/** Moving the checkout empties Git's staging area, so a version that is only there is first kept as a copy. */
export async function keepStagedWork(workspace: Workspace): Promise<void> {
  const { root, git, blobs, unflushed } = workspace;
  const keptDir = discardedFolder();
  const discarded: string[] = [];
  for (const [path, version] of await git.onlyStaged()) {
    if (sameVersion(version, workspace.baseOf(path)) || sameVersion(version, workspace.index.get(path)))
      continue;
    const copy = join(keptDir, path);
    mkdirSync(dirname(join(root, copy)), { recursive: true });
    writeFileSync(join(root, copy), await blobs.read(version.oid));
    unflushed.addWithName(root, copy);
    discarded.push(copy);
  }
  noteRepaired(workspace, { repaired: [], discarded });
}
