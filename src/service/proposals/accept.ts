import { isDeepStrictEqual } from "node:util";
import type { Accepted } from "../../api/proposals.ts";
import type { Grant } from "../../model/access.ts";
import { conflictError } from "../../model/change.ts";
import { CairnError, hasCode } from "../../model/errors.ts";
import { withinAny } from "../../model/paths.ts";
import type { Receipt } from "../../model/schemas/changes.ts";
import { crashPoint } from "../../system/crash-point.ts";
import type { Submission } from "../accept/submission.ts";
import { submit } from "../accept/submit.ts";
import { findChange } from "../history/feed.ts";
import type { Project } from "../project.ts";
import { openView, type ProjectView } from "../read/view.ts";
import { chosenContent, withFolders } from "./chosen-paths.ts";
import {
  acceptanceKey,
  acceptedSince,
  closedError,
  recordAcceptance,
  requireShown,
  retryOnNewVersion,
  stopClaim,
  upToDate,
} from "./claims.ts";
import { type Content, toFileChanges } from "./content.ts";
import { unmergeable, usableBase } from "./landing.ts";
import { requireDecider } from "./rights.ts";
import { type StoredProposal, toProposal } from "./store.ts";

export interface Decision {
  grant: Grant;
  /** The revision that was shown. By default the last that this person was shown, if any. */
  revision?: number;
  paths?: string[];
}

/** The claim was stopped, or the head has changed in a way that calls for another look. */
class Overtaken extends Error {}

/** Lands a proposal, or some of its paths, as one change by its author. It lands once however many accept it. */
export async function acceptProposal(project: Project, id: string, decision: Decision): Promise<Accepted> {
  const { grant } = decision;
  const { proposals } = project.cell;
  let shown = decision.revision ?? (await proposals.shownTo(project.id, id, grant.actor.name));
  return retryOnNewVersion(project, id, async (seen) => {
    const view = await openView({ project, grant });
    requireDecider(view, []);
    shown ??= seen.revision;
    const earlier = await earlierAcceptance(project, seen, shown, decision.paths);
    if (earlier) return earlier;
    if (seen.status !== "open") throw closedError(seen);
    requireShown(seen, shown);
    const content = await chosenContent(view, seen, decision.paths);
    const claim = { paths: content.files.map(({ path }) => path) };
    requireDecider(view, claim.paths);
    // Those who accept the same paths share a claim, and its change's key.
    if (seen.claim && !isDeepStrictEqual(seen.claim, claim)) return void (await stopClaim(project, seen));
    const claimed = seen.claim ? seen : await proposals.save(project.id, { ...seen, claim });
    if (!claimed) return undefined;
    crashPoint("proposal:claimed");
    const receipt = await land(view, claimed, content).catch(async (error) => {
      if (error instanceof Overtaken || (await upToDate(project, claimed)) !== claimed) return undefined;
      throw error instanceof CairnError && error.conflicts ? cannotLand(id, error.conflicts) : error;
    });
    if (!receipt) return undefined;
    crashPoint("proposal:landed");
    const now = await record(project, claimed, receipt, grant);
    return now && { ...receipt, proposal: toProposal(now) };
  });
}

async function land(view: ProjectView, claimed: StoredProposal, content: Content): Promise<Receipt> {
  const { project } = view;
  const { id, actor: author, run, message, revision, version } = claimed;
  const conflicts = await unmergeable(view, content);
  if (conflicts.length > 0) throw cannotLand(id, conflicts);
  const undoes = content.files.length === claimed.paths.length ? claimed.undoes : undefined;
  if (claimed.undoes) await requireNoRivalUndo(view, claimed);
  const base = await usableBase(view, claimed);
  const exact = new Set(content.files.flatMap(({ path, isExact }) => (isExact ? [path] : [])));
  const files = toFileChanges(content, base).map((file) => ({ ...file, ifUnchanged: exact.has(file.path) }));
  const acceptance: Submission["acceptance"] = {
    proposal: id,
    author,
    key: acceptanceKey(claimed, revision),
    async confirm() {
      if ((await project.cell.proposals.get(project.id, id))?.version !== version) throw new Overtaken();
    },
  };
  // An undo is refused if another has landed since this base, up to which they have just been checked.
  const changeSet = { message, run: run ?? undefined, base: undoes && view.seq, files };
  return submit(project, { grant: view.grant as Grant, changeSet, undoes, acceptance }).catch((error) => {
    throw hasCode(error, "stale-base") ? new Overtaken() : error;
  });
}

/** Undefined when another write to the proposal came first. */
async function record(project: Project, claimed: StoredProposal, receipt: Receipt, { actor }: Grant) {
  const now = await upToDate(project, claimed);
  // Without a change in the ledger, the head held it all already.
  return now === claimed ? recordAcceptance(project, claimed, receipt, actor) : now;
}

/** The answer for a repeat, or for the second of two people who accept the same thing. */
async function earlierAcceptance(
  project: Project,
  proposal: StoredProposal,
  shown: number,
  named?: string[],
) {
  const since = acceptedSince(proposal, shown);
  const landed = withFolders(since.flatMap(({ paths }) => paths));
  const isWanted = withinAny(named ?? [""]);
  const acceptance = since.findLast(({ paths }) => paths.some(isWanted));
  const isAllDone = proposal.status === "accepted" && since.at(-1) === proposal.accepted.at(-1);
  const wantsMore = named?.some((path) => !landed.has(path)) || (!isAllDone && proposal.paths.some(isWanted));
  if (!acceptance || wantsMore) return undefined;
  const key = acceptanceKey(proposal, acceptance.revision);
  const { change, merged = [] } = (await project.cell.ledger.submitted(project.id, [key])).get(key) ?? {};
  const { seq, commit } = acceptance;
  return { seq, commit, paths: change?.paths ?? [], merged, mergedWith: [], proposal: toProposal(proposal) };
}

/** An undo is planned from what had been undone by then, so it cannot follow another undo of the same files. */
async function requireNoRivalUndo(view: ProjectView, { id, base, paths }: StoredProposal) {
  const own = new Set(paths);
  const rival = await findChange(
    view,
    base,
    ({ undoes = [], proposal, paths }) =>
      undoes.length > 0 && proposal !== id && paths.some((path) => own.has(path)),
  );
  if (!rival) return;
  const detail = `Proposal ${id} is an undo, and change ${rival.seq} has undone work in the same files since.`;
  throw new CairnError("conflict", detail, {
    hint: "Reject it, and run the undo again if it is still needed.",
  });
}

function cannotLand(id: string, conflicts: NonNullable<CairnError["conflicts"]>): CairnError {
  const hint = `Accept its other paths with \`cairn proposal accept ${id} PATH…\`, or have its author sync and revise it.`;
  return conflictError(conflicts, hint);
}
