import { isAppendable } from "../../merge/formats.ts";
import type { Workspace } from "./workspace.ts";

/**
 * `git restore` gives a lagging file the head's version. Others' appended lines would then pass for the agent's,
 * and be kept twice. Any other edit that both sides seem to have made is a conflict, and needs no care here.
 */
export async function followRestores(workspace: Workspace): Promise<void> {
  const { git, blobs } = workspace;
  for (const path of workspace.behind()) {
    const [base, atHead] = [workspace.baseOf(path), workspace.index.get(path)];
    if (!base || !atHead || !isAppendable(path)) continue;
    const mine = await workspace.read(path);
    if (typeof mine !== "object") continue;
    const holdsTheirs = holdsAppends(await blobs.read(base.oid), await blobs.read(atHead.oid));
    if (!holdsTheirs(mine.blob)) continue;
    // If Git has never had them in this file, the agent has written the same lines itself.
    const seen = await git.lastSeen(path);
    if (!seen || !holdsTheirs(await blobs.read(seen))) continue;
    workspace.setBase(path, atHead);
    await workspace.saveState();
  }
}

/** A test for having all that `theirs` appended to `base`, in its place. The lines above may have been edited. */
function holdsAppends(base: Buffer, theirs: Buffer): (bytes: Buffer) => boolean {
  if (!startsWith(theirs, base)) return () => false;
  const fromLastLine = theirs.subarray(base.subarray(0, -1).lastIndexOf("\n") + 1);
  return (bytes) =>
    startsWith(bytes, theirs) || (bytes.includes(fromLastLine) && !base.includes(fromLastLine));
}

function startsWith(bytes: Buffer, start: Buffer): boolean {
  return start.equals(bytes.subarray(0, start.length));
}
