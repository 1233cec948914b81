// A submit in a checkout that has proposals may take several requests: one for new work, and one for each revision.
import { CairnError } from "../../../model/errors.ts";
import { foldersAbove } from "../../../model/paths.ts";
import type { LocalEdit } from "../../folder/local-edit.ts";
import type { Scan } from "../edits/scan.ts";
import type { Workspace } from "../state/workspace.ts";
import { forgetFiles, type OwnProposal } from "./records.ts";
import { type Group, sortEdits } from "./sort-edits.ts";
import { asProposed } from "./versions.ts";

/** The edits that go in one request. */
export interface Batch {
  edits: LocalEdit[];
  propose?: boolean;
  keep?: boolean;
  revises?: OwnProposal;
  /** Open proposals to withdraw first, since their files are in `edits` or have been taken back. */
  withdraws?: OwnProposal[];
}

interface Choice {
  /** Whether the writer chose this path, and whether it can be sent. */
  isChosen(path: string): boolean;
  isSendable(path: string): boolean;
  /** The paths that the writer named. */
  paths?: string[];
  propose?: boolean;
  unattended?: boolean;
}

/** New work comes first. `waiting` has the paths that no batch holds, since their proposal is open and unchanged. */
export async function planBatches(
  workspace: Workspace,
  found: Scan,
  choice: Choice,
): Promise<{ batches: Batch[]; waiting: Set<string> }> {
  const { isChosen, isSendable, propose, unattended } = choice;
  const { free, groups } = await sortEdits(workspace, found);
  const canGo = ({ path }: LocalEdit) => isChosen(path) && isSendable(path);
  const named = new Set(choice.paths);
  const work: Required<Pick<Batch, "edits" | "withdraws">> = { edits: free.filter(canGo), withdraws: [] };
  const others: Batch[] = [];
  const waiting = new Set<string>();
  for (const group of groups) {
    const { proposal, edits, changes } = group;
    const isChanged = changes.some(({ path }) => isChosen(path));
    if (proposal.status === "open" && !proposal.kept) {
      if (changes.length === 0) for (const { path } of edits) waiting.add(path);
      if (!isChanged || !edits.every(({ path }) => isSendable(path))) continue;
      const whole = [...edits, ...(await asProposed(workspace, group.leftOut))];
      if (whole.length > 0) others.push({ edits: whole, propose: true, revises: proposal });
      else if (!unattended) work.withdraws.push(proposal);
      continue;
    }
    const released = releasedEdits(group, isChanged, named, unattended).filter(canGo);
    // Work that a person has turned down does not land merely because a hook ran.
    const mustWait = unattended && !propose && proposal.status === "rejected";
    if (proposal.status === "open" && (released.length > 0 || (isChanged && edits.length === 0)))
      work.withdraws.push(proposal);
    if (!mustWait) work.edits.push(...released);
    else if (released.length > 0) others.push({ edits: released, propose: true });
  }
  const [revision] = others;
  // With nothing else to propose, the writer means to ask again.
  if (propose && !unattended && !revision && work.edits.length === 0 && waiting.size === 0)
    work.edits = groups.flatMap(({ proposal, edits }) =>
      proposal.status === "rejected" ? edits.filter(canGo) : [],
    );
  if (propose && revision) revision.edits = [...revision.edits, ...work.edits.splice(0)];
  const batches = work.edits.length + work.withdraws.length > 0 ? [{ ...work, propose }, ...others] : others;
  return { batches, waiting };
}

/** Rejects with `stale-base` if one has been accepted meanwhile, so that its edits are not sent twice. */
export async function withdraw(workspace: Workspace, proposals: OwnProposal[]): Promise<void> {
  for (const own of proposals) {
    const { revision } = await workspace.project.withdrawProposal(own.id, {
      proposer: workspace.state.proposer,
    });
    // Some of its paths have been accepted, which the next update will tell.
    if (revision !== own.revision) throw overtaken(own);
    forgetFiles(workspace.state, (_, proposal) => proposal === own);
    await workspace.saveState();
  }
}

function overtaken({ id }: OwnProposal): CairnError {
  return new CairnError("stale-base", `A part of proposal ${id} has been accepted.`, {
    hint: "Run `cairn sync`, then submit again.",
  });
}

/** Rejected files are left out until one of them changes, or is named. Where nobody asked, so are kept and withdrawn ones. */
function releasedEdits(
  { proposal, edits }: Group,
  isChanged: boolean,
  named: Set<string>,
  unattended?: boolean,
): LocalEdit[] {
  if (isChanged || (proposal.status !== "rejected" && !unattended)) return edits;
  return edits.filter(({ path }) => [path, ...foldersAbove(path)].some((name) => named.has(name)));
}
