import { wholeFileClash } from "../../../merge/files/whole-file.ts";
import { boundClashes } from "../../../model/clashes.ts";
import { statInside } from "../../folder/disk.ts";
import type { Workspace } from "../state/workspace.ts";
import { mergeOne } from "./merge-one.ts";
import { sideFile } from "./side-files.ts";

/** Finds the clashes of the conflicts that version 0.1 left open. It needs no server, so large files clash whole. */
export async function upgradeConflicts(workspace: Workspace): Promise<void> {
  const { root, blobs } = workspace;
  const small = { read: (oid: string) => blobs.read(oid), write: (bytes: Buffer) => blobs.write(bytes) };
  for (const conflict of workspace.paths.conflicts.filter(({ clashes }) => !clashes)) {
    const { path } = conflict;
    const [base, theirs] = [workspace.baseOf(path), conflict.theirs ?? undefined];
    const mine = (await workspace.load(path))?.version;
    // Without a base, the file may have been in the folder before the first checkout.
    if (!base) workspace.paths.apply("baseLost", path, undefined);
    const { conflicts } = await mergeOne({ path, base, mine, isBlind: !base }, theirs, small);
    conflict.clashes = conflicts[0]?.clashes ?? [await wholeFileClash({ base, theirs, mine }, small)];
    if (!statInside(root, sideFile(path, theirs ? "theirs" : "base"))) continue;
    // What `merged` held at first is not known, so it counts as edited.
    const merged = statInside(root, sideFile(path, "merged")) && "unknown";
    conflict.shown = {
      ...(base && { base: base.oid }),
      ...(theirs && { theirs: theirs.oid }),
      ...(merged && { merged }),
    };
  }
  for (const conflict of boundClashes(workspace.paths.conflicts))
    workspace.paths.apply("clashed", conflict.path, workspace.baseOf(conflict.path), conflict);
  await workspace.saveState();
}
