import type { Grant } from "../../model/access.ts";
import { contractError } from "../../model/contract.ts";
import { CairnError } from "../../model/errors.ts";
import { mayWithdraw } from "../../model/proposals.ts";
import type { Proposal } from "../../model/schemas/proposals.ts";
import { refusedSecretIn } from "../../model/secrets.ts";
import type { Project } from "../project.ts";
import { openView } from "../read/view.ts";
import type { Decision } from "./accept.ts";
import { closedError, requireShown, retryOnNewVersion, saveUnclaimed } from "./claims.ts";
import { requireDecider, sharesCheckout } from "./rights.ts";
import { type StoredProposal, toProposal } from "./store.ts";

export async function rejectProposal(
  project: Project,
  id: string,
  decision: Decision & { reason: string },
): Promise<Proposal> {
  const { grant, reason } = decision;
  const view = await openView({ project, grant });
  const secret = refusedSecretIn(reason, view.head.contract);
  if (secret) throw contractError([{ path: "", rule: "secrets", detail: `the reason holds ${secret}` }]);
  const shown = decision.revision ?? (await project.cell.proposals.shownTo(project.id, id, grant.actor.name));
  return retryOnNewVersion(project, id, async (seen) => {
    requireDecider(view, seen.paths);
    if (seen.status === "rejected" && seen.reason === reason) return toProposal(seen);
    if (seen.status === "open") requireShown(seen, shown);
    return close(project, seen, { status: "rejected", closedBy: grant.actor, reason });
  });
}

export function withdrawProposal(
  project: Project,
  id: string,
  { actor }: Grant,
  checkout?: string,
): Promise<Proposal> {
  return retryOnNewVersion(project, id, async (seen) => {
    if (!mayWithdraw(actor, seen.actor) && !sharesCheckout(seen, actor, checkout)) {
      throw new CairnError("forbidden", `Proposal ${id} is ${seen.actor.name}'s to withdraw.`, {
        hint: `A person may reject it: \`cairn proposal reject ${id} -m WHY\`.`,
      });
    }
    return seen.status === "withdrawn"
      ? toProposal(seen)
      : close(project, seen, { status: "withdrawn", closedBy: actor });
  });
}

async function close(
  project: Project,
  seen: StoredProposal,
  outcome: { status: "rejected" | "withdrawn"; closedBy: Proposal["actor"]; reason?: string },
): Promise<Proposal | undefined> {
  if (seen.status !== "open") throw closedError(seen);
  const { status, closedBy: actor, reason: text } = outcome;
  const event = { type: `proposal.${status}` as const, actor, subject: seen.id, paths: seen.paths, text };
  const saved = await saveUnclaimed(project, seen, outcome, { event });
  return saved && toProposal(saved);
}
