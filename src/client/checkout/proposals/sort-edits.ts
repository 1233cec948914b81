// Tells the edits that are new from those that a proposal holds already.
import { byPath, withinAny } from "../../../model/paths.ts";
import { sameVersion } from "../../../model/version.ts";
import { statInside } from "../../folder/disk.ts";
import type { LocalEdit } from "../../folder/local-edit.ts";
import type { Scan } from "../edits/scan.ts";
import type { Workspace } from "../state/workspace.ts";
import { forgetFiles, type OwnFile, type OwnProposal } from "./records.ts";
import { followMoves, isVersion, proposedVersion } from "./versions.ts";

/** A proposal, and how its files are now. */
export interface Group {
  proposal: OwnProposal;
  /** Its files that still differ from their base. */
  edits: LocalEdit[];
  /** Its files that are no longer as proposed, each with the proposed version as its base. */
  changes: LocalEdit[];
  /** Its files that a submit now leaves out, as when one has gained a secret. */
  leftOut: OwnFile[];
}

export interface Sorted {
  /** The edits that belong to no proposal. */
  free: LocalEdit[];
  groups: Group[];
}

export async function sortEdits(workspace: Workspace, { edits, skipped }: Scan): Promise<Sorted> {
  const { state } = workspace;
  const free = new Map(edits.map((edit) => [edit.path, edit]));
  const isSkipped = withinAny(skipped.map(({ path }) => path));
  const isLeftOut = (path: string) =>
    !free.has(path) && isSkipped(path) && statInside(workspace.root, path) !== undefined;
  const before = JSON.stringify(state.proposals);
  followMoves(workspace);
  const isThere = (path: string) => free.has(path) || isLeftOut(path);
  forgetFiles(state, ({ path }, { status }) => status !== "open" && !isThere(path));
  if (JSON.stringify(state.proposals) !== before) await workspace.saveState();

  const groups: Group[] = [];
  for (const proposal of state.proposals ?? []) {
    const group: Group = { proposal, edits: [], changes: [], leftOut: [] };
    for (const file of proposal.files) {
      const { path } = file;
      if (isLeftOut(path)) {
        group.leftOut.push(file);
        continue;
      }
      const [edit, proposed] = [free.get(path), await proposedVersion(workspace, file)];
      free.delete(path);
      if (edit) group.edits.push(edit);
      const isAsProposed =
        proposed &&
        (edit
          ? await isVersion(workspace, edit.mine, proposed.version)
          : sameVersion(workspace.baseOf(path), proposed.version));
      if (!isAsProposed)
        group.changes.push({
          path,
          base: proposed ? proposed.version : file.version,
          mine: edit ? edit.mine : await workspace.load(path),
        });
    }
    groups.push(group);
  }
  for (const group of groups) await takeMovedFiles(workspace, group, free);
  return { free: [...free.values()], groups };
}

/** What a submit would send. A proposal that has been taken back whole is no work to save. */
export function unproposed({ free, groups }: Sorted): LocalEdit[] {
  const changes = groups.flatMap(({ proposal, edits, changes }) => {
    if (proposal.status === "open" && !proposal.kept) return edits.length > 0 ? changes : [];
    return proposal.status === "rejected" && changes.length === 0 ? [] : edits;
  });
  return [...free, ...changes].sort(byPath);
}

/** A proposed file that has been renamed stays in its proposal. */
async function takeMovedFiles(
  { blobs }: Workspace,
  group: Group,
  free: Map<string, LocalEdit>,
): Promise<void> {
  const gone = group.changes.filter(({ base, mine }) => base && !mine);
  const added = gone.length > 0 ? [...free.values()].filter(({ base }) => !base) : [];
  if (added.length === 0) return;
  for (const { mine } of added) if (mine) blobs.remember(mine.version.oid, mine.blob);
  const { withRenames } = await import("../../../merge/diff/renames.ts");
  const differences = [...gone, ...added].map(({ path, base, mine }) => ({
    path,
    before: base,
    after: mine?.version,
  }));
  for (const { path, from } of await withRenames(differences, blobs)) {
    const edit = from !== undefined && free.get(path);
    if (!edit) continue;
    free.delete(path);
    group.edits.push(edit);
    group.changes.push(edit);
  }
}
