import { randomBytes } from "node:crypto";
import { actorKey } from "../../model/access.ts";
import { CairnError } from "../../model/errors.ts";
import { isBoundByReview, keptMark, needsReview, proposedError } from "../../model/proposals.ts";
import type { Receipt } from "../../model/schemas/changes.ts";
import type { SubmissionId } from "../../storage/ledger/ledger.ts";
import { crashPoint } from "../../system/crash-point.ts";
import { runOf } from "../accept/change-row.ts";
import { StaleBase } from "../accept/edits.ts";
import { identify, idReused, type SubmitRequest } from "../accept/submission-id.ts";
import { staleBase, submit } from "../accept/submit.ts";
import { blameLostUploads } from "../content/lost-uploads.ts";
import type { Project } from "../project.ts";
import { openView } from "../read/view.ts";
import { closedError, readProposal, requireRevision, retryOnNewVersion, saveUnclaimed } from "./claims.ts";
import { storeContent } from "./content.ts";
import { contentToPropose } from "./proposed-content.ts";
import { sharesCheckout } from "./rights.ts";
import type { StoredProposal } from "./store.ts";

export interface ProposeRequest extends SubmitRequest {
  /** The key of the checkout that sent it. */
  checkout?: string;
}

/** The revision that a request made. */
export interface Proposed {
  id: string;
  revision: number;
  paths: string[];
}

/** Lands a change set, or throws `proposed` once it waits: because its writer asked, or because it must. */
export async function submitOrPropose(project: Project, request: SubmitRequest): Promise<Receipt> {
  if (!request.changeSet.propose) {
    await refuseIfProposed(project, request);
    try {
      return await submit(project, request);
    } catch (error) {
      if (!needsReview(error)) throw error;
    }
  }
  const proposed = await propose(project, request);
  if (proposed) throw proposedError(proposed);
  return emptyReceipt(project);
}

/** A retry gets its first answer, whatever has become of the proposal or of `review` since. */
export async function refuseIfProposed(project: Project, request: SubmitRequest): Promise<void> {
  // Once set, `review` can be emptied but not removed. So projects that have never had it pay nothing here.
  const { review } = (project.lastSeen ?? (await project.head())).contract;
  if (!request.changeSet.propose && !(review && isBoundByReview(request.grant))) return;
  const earlier = await earlierAnswer(project, identify(request));
  if (earlier) throw proposedError(earlier);
}

export async function emptyReceipt(project: Project): Promise<Receipt> {
  const { seq, commit } = await project.head();
  return { seq, commit, paths: [], merged: [], mergedWith: [] };
}

/** Makes or revises a proposal, which is durable when this returns. Undefined when it would change nothing. */
export async function propose(project: Project, request: ProposeRequest): Promise<Proposed | undefined> {
  const { grant, changeSet, undoes, checkout } = request;
  const key = identify(request);
  const earlier = await earlierAnswer(project, key);
  if (earlier) return earlier;
  const { revises, message, keep } = changeSet;
  if (revises) requireRevisable(await readProposal(project, revises), request);

  const view = await openView({ project, grant });
  const content = await contentToPropose(view, request).catch(async (error) => {
    throw error instanceof StaleBase
      ? staleBase(view.head)
      : await blameLostUploads(project, changeSet.files, error);
  });
  if (!content) return undefined;
  const id = revises ?? `p${randomBytes(5).toString("hex")}`;
  const paths = content.files.map(({ path }) => path);
  const revision = {
    actor: grant.actor,
    run: runOf(grant, changeSet.run),
    message,
    paths,
    base: keep ? (changeSet.base ?? view.seq) : view.seq,
    kept: keptMark(keep),
    content: await storeContent(project, id, content),
    undoes,
    checkout,
  };
  crashPoint("propose:stored");
  const type = revises ? ("proposal.revised" as const) : ("proposal.opened" as const);
  const options = { request: key, event: { type, actor: grant.actor, subject: id, paths, text: message } };
  const made = (saved?: StoredProposal) => saved && { id, revision: saved.revision, paths };
  if (revises) {
    return retryOnNewVersion(project, id, async (seen) => {
      const repeated = await earlierAnswer(project, key);
      if (repeated) return repeated;
      requireRevisable(seen, request);
      const next = { ...revision, revision: seen.revision + 1, kept: keptMark(keep, seen) };
      return made(await saveUnclaimed(project, seen, next, options));
    });
  }
  const time = new Date().toISOString();
  const first = {
    id,
    status: "open" as const,
    revision: 1,
    ...revision,
    time,
    updated: time,
    accepted: [],
    version: 0,
  };
  // It fails only if a repeat of this request came first, or the id is taken.
  return made(await project.cell.proposals.save(project.id, first, options)) ?? propose(project, request);
}

async function earlierAnswer(project: Project, key?: SubmissionId): Promise<Proposed | undefined> {
  const earlier = key && (await project.cell.proposals.requested(project.id, key.key));
  if (!earlier) return undefined;
  if (earlier.digest !== key.digest) throw idReused();
  const { id, paths } = await readProposal(project, earlier.proposal);
  return { id, revision: earlier.revision, paths };
}

function requireRevisable(proposal: StoredProposal, { grant, changeSet, checkout }: ProposeRequest): void {
  if (
    !sharesCheckout(proposal, grant.actor, checkout) &&
    actorKey(grant.actor) !== actorKey(proposal.actor)
  ) {
    throw new CairnError("forbidden", `Only ${proposal.actor.name} may revise proposal ${proposal.id}.`, {
      hint: "Make a proposal of your own.",
    });
  }
  if (proposal.status !== "open") throw closedError(proposal);
  requireRevision(proposal, changeSet.revision);
}
