// What a fork and a backup take of a project's proposals.
import type { LargeFile } from "../content/damage.ts";
import type { Project } from "../project.ts";
import { upToDate } from "./claims.ts";
import type { Hold } from "./holds.ts";
import type { StoredProposal } from "./store.ts";

export interface ProposalsCopy {
  proposals: StoredProposal[];
  holds: Hold[];
  /** The large files that they hold, by hash. */
  largeFiles: Map<string, Required<LargeFile>>;
}

/** Those that are open and were made by `seq`, and the records of those that its changes name. */
export async function proposalsToFork(source: Project, seq: number): Promise<ProposalsCopy> {
  const proposals: StoredProposal[] = [];
  for await (const stored of source.cell.proposals.list(source.id)) {
    const { claim: _, checkout: __, content, ...proposal } = await upToDate(source, stored);
    const { status, base, accepted } = proposal;
    if (base > seq || accepted.some((acceptance) => acceptance.seq > seq)) continue;
    if (status === "open") proposals.push({ ...proposal, content });
    else if (accepted.length > 0) proposals.push(proposal);
  }
  return withHolds(source, proposals);
}

/** All of them, as they agree with the history up to `seq`. It writes nothing. */
export async function proposalsToBackUp(source: Project, seq: number): Promise<ProposalsCopy> {
  const proposals: StoredProposal[] = [];
  for await (const stored of source.cell.proposals.list(source.id)) {
    const proposal = withoutAcceptancesAfter(stored, seq);
    const needsFiles = proposal.status === "open" || proposal.status === "rejected";
    proposals.push(needsFiles ? proposal : { ...proposal, content: undefined });
  }
  return withHolds(source, proposals);
}

export async function insertProposals(
  { cell, id }: Project,
  { proposals, holds }: ProposalsCopy,
): Promise<void> {
  await cell.proposals.holds.insertCopies(id, holds);
  await cell.proposals.insertCopies(id, proposals);
}

/** What was accepted after the copied head waits again, unless a revision has replaced it since. */
function withoutAcceptancesAfter(proposal: StoredProposal, seq: number): StoredProposal {
  const later = proposal.accepted.filter((acceptance) => acceptance.seq > seq);
  const [first] = later;
  if (!first) return proposal;
  const accepted = proposal.accepted.slice(0, -later.length);
  const isDone = proposal.status === "accepted";
  const wasRevised = proposal.revision + Number(isDone) !== first.revision + later.length;
  const undone = wasRevised ? later.slice(later.length - Number(isDone)) : later;
  const paths = [...undone.flatMap(({ paths }) => paths), ...(isDone ? [] : proposal.paths)].sort();
  const revision = undone[0]?.revision ?? proposal.revision;
  const reopened = isDone && { status: "open" as const, seq: undefined, closedBy: undefined };
  return { ...proposal, accepted, paths, revision, claim: undefined, ...reopened };
}

async function withHolds({ cell, id }: Project, proposals: StoredProposal[]): Promise<ProposalsCopy> {
  const byId = new Map(proposals.map((proposal) => [proposal.id, proposal]));
  const holds = (await cell.proposals.holds.all(id)).flatMap((hold) => {
    const { content, status } = byId.get(hold.proposal) ?? {};
    if (content?.oid !== hold.content) return [];
    return status === "open" ? { ...hold, released_at: null } : hold;
  });
  const files = holds.map(
    ({ oid, size, proposal }) => [oid, { oid, size, path: `a file of proposal ${proposal}` }] as const,
  );
  return { proposals, holds, largeFiles: new Map(files) };
}
