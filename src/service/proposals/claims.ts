// Proposals and the ledger may be in different databases, so an acceptance takes three steps: the proposal is claimed,
// its change lands under a key made from its revision, and the outcome is recorded. Whoever meets a claim can find out
// from the ledger what became of it, so no step depends on the process that began it.

import { setTimeout as sleep } from "node:timers/promises";
import type { Actor } from "../../model/access.ts";
import { CairnError, unavailable } from "../../model/errors.ts";
import type { Acceptance } from "../../model/schemas/proposals.ts";
import { retryOnNewHead } from "../accept/retry.ts";
import { submissionKey } from "../accept/submission-id.ts";
import type { Project } from "../project.ts";
import type { SaveOptions, StoredProposal } from "./store.ts";

const MAX_ATTEMPTS = 30;

export function acceptanceKey({ id }: StoredProposal, revision: number): string {
  return submissionKey("/proposal", `${id}:${revision}`);
}

/** The proposal as it truly is, even if the server that accepted it died before recording that. */
export async function readProposal(project: Project, id: string): Promise<StoredProposal> {
  const stored = /^\w{1,64}$/.test(id) && (await project.cell.proposals.get(project.id, id));
  if (stored) return upToDate(project, stored);
  throw new CairnError("not-found", `There is no proposal ${JSON.stringify(id.slice(0, 64))}.`, {
    hint: "Run `cairn proposal list --all`.",
  });
}

export async function upToDate(project: Project, proposal: StoredProposal): Promise<StoredProposal> {
  if (!proposal.claim) return proposal;
  const key = acceptanceKey(proposal, proposal.revision);
  const change = (await project.cell.ledger.submitted(project.id, [key])).get(key)?.change;
  if (!change) return proposal;
  const recorded = await recordAcceptance(project, proposal, change, change.acceptedBy as Actor);
  return recorded ?? readProposal(project, proposal.id);
}

export async function recordLandedClaims(project: Project): Promise<void> {
  for await (const claimed of project.cell.proposals.list(project.id, { status: "open", isClaimed: true }))
    await upToDate(project, claimed);
}

/** The claimed paths have landed. The others stay open, as the next revision. */
export function recordAcceptance(
  project: Project,
  { claim, ...proposal }: StoredProposal,
  { seq, commit }: { seq: number; commit: string | null },
  by: Actor,
): Promise<StoredProposal | undefined> {
  const { id, revision, message } = proposal;
  const paths = claim?.paths ?? [];
  const landed = new Set(paths);
  const rest = proposal.paths.filter((path) => !landed.has(path));
  const accepted = [...proposal.accepted, { seq, commit, revision, paths, by }];
  const outcome =
    rest.length > 0
      ? { paths: rest, revision: revision + 1 }
      : {
          status: "accepted" as const,
          seq,
          closedBy: by,
          paths: accepted.flatMap(({ paths }) => paths).sort(),
        };
  const next = { ...proposal, ...outcome, accepted, updated: new Date().toISOString() };
  const event = { type: "proposal.accepted" as const, actor: by, subject: id, paths, text: message, at: seq };
  return project.cell.proposals.save(project.id, next, { event });
}

/**
 * Makes sure that a claim which has not landed never will, and clears it. An acceptance checks its claim after reading
 * the head, so once the claim is marked and the head has moved, it has either landed or lost its compare-and-swap.
 */
export async function stopClaim(project: Project, proposal: StoredProposal): Promise<void> {
  const { proposals } = project.cell;
  const stopping = proposal.claim?.isStopping
    ? proposal
    : await proposals.save(project.id, {
        ...proposal,
        claim: { paths: [], ...proposal.claim, isStopping: true },
      });
  if (!stopping) return;
  await project.queue.alone(() => retryOnNewHead(project, (from) => project.advance({ from, to: {} })));
  if ((await upToDate(project, stopping)) === stopping)
    await proposals.save(project.id, { ...stopping, claim: undefined });
}

/** Redoes `attempt` on the proposal as it is then, for as long as it reports, with undefined, that another write came first. */
export async function retryOnNewVersion<T>(
  project: Project,
  id: string,
  attempt: (proposal: StoredProposal) => Promise<T | undefined>,
): Promise<T> {
  for (let losses = 0; losses < MAX_ATTEMPTS; losses++) {
    const result = await attempt(await readProposal(project, id));
    if (result !== undefined) return result;
    await sleep(Math.random() * 10 * losses);
  }
  throw unavailable(`Others kept changing proposal ${id} first.`);
}

/** Saves a change to a proposal, unless it has a claim. That is stopped instead, and the caller starts again. */
export async function saveUnclaimed(
  project: Project,
  seen: StoredProposal,
  changes: Partial<StoredProposal>,
  options?: SaveOptions,
): Promise<StoredProposal | undefined> {
  if (seen.claim) return void (await stopClaim(project, seen));
  const next = { ...seen, ...changes, updated: new Date().toISOString() };
  return project.cell.proposals.save(project.id, next, options);
}

export function closedError({ id, status, closedBy }: StoredProposal): CairnError {
  return new CairnError(
    "stale-base",
    `Proposal ${id} has been ${status}${closedBy ? ` by ${closedBy.name}` : ""}.`,
    {
      hint: `Run \`cairn proposal show ${id}\`.`,
    },
  );
}

/** The acceptances of the revision that was shown, and of what each left open, up to the author's next revision. */
export function acceptedSince({ accepted }: StoredProposal, shown: number): Acceptance[] {
  return accepted
    .filter(({ revision }) => revision >= shown)
    .filter(({ revision }, index) => revision === shown + index);
}

/** Whoever was shown a proposal has also seen what is left of it after some paths were accepted. */
export function requireShown(proposal: StoredProposal, shown = proposal.revision): void {
  if (shown + acceptedSince(proposal, shown).length !== proposal.revision) requireRevision(proposal, shown);
}

/** Refuses a decision or a revision that rests on another revision than the present one. */
export function requireRevision({ id, revision }: StoredProposal, seen: number | undefined): void {
  if (seen === undefined || seen === revision) return;
  throw new CairnError("stale-base", `Proposal ${id} is at revision ${revision} now, not ${seen}.`, {
    hint: `Look at it again with \`cairn proposal show ${id}\`.`,
  });
}
