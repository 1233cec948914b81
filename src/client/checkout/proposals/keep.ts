import { CairnError, hasCode } from "../../../model/errors.ts";
import { scanToSave } from "../edits/left-out-moves.ts";
import type { Workspace } from "../state/workspace.ts";
import { send } from "../sync/send.ts";
import { updateToHead } from "../sync/sync.ts";
import type { Batch } from "./batches.ts";
import { type Sorted, sortEdits } from "./sort-edits.ts";
import { asProposed } from "./versions.ts";

const MAX_REQUESTS = 20;

/**
 * Stores as proposals the edits that could not land, so that they outlive the folder. Files that no proposal may hold,
 * such as secrets, stay here alone. Returns the ids of those that it made or revised.
 */
export async function keepUnsaved(
  workspace: Workspace,
  message: string,
  only?: ReadonlySet<string>,
): Promise<string[]> {
  const kept = new Set<string>();
  const refused = new Set<string>();
  /** Refused also as they were proposed before. */
  const dropped = new Set<string>();
  for (let requests = 0; requests < MAX_REQUESTS; requests++) {
    const mayGo = (path: string) => !refused.has(path) && (only?.has(path) ?? true);
    const sorted = await sortEdits(workspace, await scanToSave(workspace));
    const batch = nextBatch(sorted, mayGo);
    if (!batch) break;
    const { leftOut = [] } = sorted.groups.find(({ proposal }) => proposal === batch.revises) ?? {};
    const unsendable = (batch.revises?.files ?? []).filter(
      (file) => (leftOut.includes(file) || refused.has(file.path)) && !dropped.has(file.path),
    );
    batch.edits.push(...(await asProposed(workspace, unsendable)));
    try {
      const { update } = await send(workspace, batch, { message, unattended: true });
      if (update.proposed) kept.add(update.proposed.id);
    } catch (error) {
      const { conflicts = [], violations = [] } = CairnError.from(error);
      const paths = [...conflicts, ...violations]
        .map(({ path }) => path)
        .filter((path) => path && !dropped.has(path));
      for (const path of paths)
        (refused.has(path) || unsendable.some((file) => file.path === path) ? dropped : refused).add(path);
      if (hasCode(error, "stale-base")) await updateToHead(workspace);
      else if (paths.length === 0) throw error;
    }
  }
  return [...kept];
}

/** A kept proposal is withdrawn before its files are submitted. If they still cannot land, this keeps them again. */
export async function keepAgain(workspace: Workspace, withdrawn: Batch[]): Promise<void> {
  const kept = withdrawn.flatMap(({ withdraws = [] }) => withdraws).find(({ kept }) => kept);
  const paths = new Set(withdrawn.flatMap(({ edits }) => edits.map(({ path }) => path)));
  if (kept) await keepUnsaved(workspace, kept.message, paths);
}

/** Each open proposal that has changed is revised. The other edits join the kept proposal, if there is one. */
function nextBatch({ free, groups }: Sorted, mayGo: (path: string) => boolean): Batch | undefined {
  const allowed = (edits: Batch["edits"]) => edits.filter(({ path }) => mayGo(path));
  const changed = groups.filter(
    ({ edits, changes }) => allowed(edits).length > 0 && allowed(changes).length > 0,
  );
  const open = changed.find(({ proposal }) => proposal.status === "open");
  const loose = open ? [] : allowed([...free, ...changed.flatMap(({ edits }) => edits)]);
  if (!open && loose.length === 0) return undefined;
  const group = open ?? groups.find(({ proposal }) => proposal.status === "open" && proposal.kept);
  return {
    edits: [...allowed(group?.edits ?? []), ...loose],
    propose: true,
    keep: true,
    revises: group?.proposal,
  };
}
