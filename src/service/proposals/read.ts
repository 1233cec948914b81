import type { Query } from "../../api/endpoint.ts";
import type { ProposalDiff, ProposalPage, proposalEndpoints } from "../../api/proposals.ts";
import { withRenames } from "../../merge/diff/renames.ts";
import { actorKey, type Grant } from "../../model/access.ts";
import { boundClashes } from "../../model/clashes.ts";
import { CairnError, fallBackTo } from "../../model/errors.ts";
import { withinAny } from "../../model/paths.ts";
import { parsePointer } from "../../model/pointer.ts";
import { mayWithdraw } from "../../model/proposals.ts";
import type { Proposal } from "../../model/schemas/proposals.ts";
import { SYMLINK } from "../../model/version.ts";
import { type ParsedTexts, pageOfDiff } from "../history/diff.ts";
import type { Project } from "../project.ts";
import { blobContent, type FileContent, largeFileContent, openView, type ProjectView } from "../read/view.ts";
import { readProposal, recordLandedClaims, requireRevision, upToDate } from "./claims.ts";
import { type Content, readContent } from "./content.ts";
import { asWritten, type Landing, landingOf } from "./landing.ts";
import { decisionTest } from "./rights.ts";
import { type Place, type StoredProposal, toProposal } from "./store.ts";

type Caller = { project: Project; grant: Grant };

/** A page ends early once it lists this many paths. */
const MAX_PATHS_PER_PAGE = 20_000;
const NOTHING: Content = { files: [], blobs: new Map() };

export async function listProposals(
  { project, grant }: Caller,
  { status: wanted, waiting, mine, run, after, limit }: Query<typeof proposalEndpoints.listProposals>,
): Promise<ProposalPage> {
  const mayDecide = decisionTest(await openView({ project, grant }));
  const status = wanted === "all" ? undefined : wanted;
  // One whose acceptance was cut short is stored as open, and must be found as accepted.
  if (status === "accepted") await recordLandedClaims(project);
  const filter = { status, run, author: mine ? actorKey(grant.actor) : undefined };
  const proposals: Proposal[] = [];
  let paths = 0;
  for await (const stored of project.cell.proposals.list(project.id, filter, placeAfter(after))) {
    const proposal = await upToDate(project, stored);
    if (status && proposal.status !== status) continue;
    if (waiting && !(proposal.status === "open" && mayDecide(proposal.paths))) continue;
    const last = proposals.at(-1);
    if (last && (proposals.length === limit || paths > MAX_PATHS_PER_PAGE))
      return { proposals, next: `${last.time} ${last.id}` };
    proposals.push(toProposal(proposal));
    paths += proposal.paths.length;
  }
  return { proposals };
}

/** For a checkout: the revision of each of its open proposals, by id. Every acceptance up to now has been taken into account. */
export async function openRevisions(project: Project, checkout: string): Promise<Record<string, number>> {
  const revisions: Record<string, number> = {};
  for (const { id, revision, is_claimed } of await project.cell.proposals.openIn(project.id, checkout)) {
    const now = is_claimed ? await readProposal(project, id) : { status: "open", revision };
    if (now.status === "open") revisions[id] = now.revision;
  }
  return revisions;
}

export async function diffProposal(
  { project, grant }: Caller,
  id: string,
  texts: ParsedTexts,
  { revision, ...bounds }: Query<typeof proposalEndpoints.diffProposal>,
): Promise<ProposalDiff> {
  const { view, proposal, landing } = await open({ project, grant }, id, revision);
  const { differences, blobs, conflicts, intake } = landing;
  // The parser reads from the store.
  await storeMerged(project, proposal, intake);
  const source = { view, read: (oid: string) => blobs.read(oid), content: intake };
  const page = await pageOfDiff(source, texts, await withRenames(differences, blobs), bounds);
  const isOpen = proposal.status === "open";
  const { actor, role } = grant;
  await markShown({ project, grant }, proposal, bounds);
  return {
    from: isOpen ? view.seq : proposal.base,
    ...page,
    proposal: toProposal(proposal),
    conflicts: boundClashes(conflicts).map((conflict) => ({ ...conflict, clashes: conflict.clashes ?? [] })),
    mayDecide: isOpen && decisionTest(view)(proposal.paths),
    mayWithdraw: isOpen && role !== "read" && mayWithdraw(actor, proposal.actor),
  };
}

export async function readProposedFile(
  caller: Caller,
  id: string,
  path: string,
  revision?: number,
): Promise<FileContent> {
  const { proposal, landing, content, view } = await open(caller, id, revision, path);
  const { differences, blobs, intake } = landing;
  const isIt = (file: { path: string }) => file.path === path;
  // The head may hold this very version already, or have moved the file.
  const version = (differences.find(isIt) ?? asWritten(view, content).differences.find(isIt))?.after;
  if (!version) {
    throw new CairnError("not-found", `Proposal ${id} holds no file ${JSON.stringify(path)}.`, {
      hint: `Run \`cairn proposal show ${id}\`.`,
    });
  }
  await markShown(caller, proposal, { path });
  const blob = await blobs.read(version.oid);
  const pointer = version.mode === SYMLINK ? undefined : parsePointer(blob);
  if (!pointer) return blobContent(version.oid, blob);
  await storeMerged(caller.project, proposal, intake);
  return largeFileContent(caller.project, { ...pointer, path });
}

/** Notes the revision that a person's next decision is about, unless they name one. */
async function markShown(
  { project, grant: { actor, role } }: Caller,
  proposal: StoredProposal,
  { path = "", after }: { path?: string; after?: string },
): Promise<void> {
  if (proposal.status !== "open" || actor.kind !== "person" || role === "read") return;
  const isWhole = !after && proposal.paths.every(withinAny([path]));
  await project.cell.proposals.markShown(project.id, proposal, actor.name, isWhole);
}

/** With `path`, the landing may leave out the other files. */
async function open(caller: Caller, id: string, revision?: number, path?: string) {
  // In this order, an acceptance that the head holds is never shown as waiting.
  const view: ProjectView = await openView(caller);
  const proposal = await readProposal(caller.project, id);
  requireRevision(proposal, revision);
  const isOpen = proposal.status === "open";
  const isKept = isOpen || (await isStillHeld(caller.project, proposal));
  const content = isKept
    ? await readContent(caller.project, proposal).catch(fallBackTo(NOTHING, ...(isOpen ? [] : ["not-found"])))
    : NOTHING;
  const landing: Landing = isOpen
    ? await landingOf(view, proposal, narrowedTo(path, content))
    : asWritten(view, content);
  return { view, proposal, content, landing };
}

/** A file lands as it would alone, unless the proposal may have moved it there. */
function narrowedTo(path: string | undefined, content: Content): Content {
  const file = content.files.find((candidate) => candidate.path === path);
  const mayBeMoved = !file?.before && content.files.some(({ before, after }) => before && !after);
  return file && !mayBeMoved ? { ...content, files: [file] } : content;
}

async function isStillHeld({ cell, id }: Project, { content }: StoredProposal): Promise<boolean> {
  return content !== undefined && (await cell.proposals.holds.among(id, [content.oid])).size > 0;
}

/** What merges have made is held briefly under its own name, so that a purge finds it. */
async function storeMerged({ cell, id }: Project, proposal: StoredProposal, intake: Landing["intake"]) {
  for (const file of intake.staged.values()) await cell.proposals.holds.add(id, proposal.id, file, [file]);
  await intake.store([...intake.staged.values()]);
}

function placeAfter(after?: string): Place | undefined {
  if (after === undefined) return undefined;
  const [time = "", id = ""] = after.split(" ");
  if (/^\w+$/.test(id) && !Number.isNaN(Date.parse(time))) return { time, id };
  throw new CairnError("invalid", "That is no `next` of a list of proposals.", {
    hint: "Start without `after`.",
  });
}
