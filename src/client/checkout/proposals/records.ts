// What a checkout remembers of its proposals. Their files stay ordinary edits, with their bases, until they are accepted.
import type { ProposalNews } from "../../../model/proposal-news.ts";
import type { Proposal } from "../../../model/schemas/proposals.ts";
import type { Version } from "../../../model/version.ts";

export interface OwnFile {
  path: string;
  /** The file as it was proposed, and the version that it was edited from. Absent for no file. */
  version?: Version;
  base?: Version;
  /** Where a sync is about to take the edit, since others have moved the file. */
  movedTo?: string;
  /** The names that it had before such moves, by which the server may know it. */
  formerPaths?: string[];
}

/** One that is closed is remembered for as long as its files are unsaved and unchanged. */
export interface OwnProposal
  extends Pick<Proposal, "id" | "revision" | "status" | "message" | "kept" | "reason" | "closedBy"> {
  files: OwnFile[];
}

export interface StoredProposals {
  /** A random key, by which the server tells this checkout's proposals from others. */
  proposer?: string;
  proposals?: OwnProposal[];
  /** The id of the last submission that became a proposal. */
  lastProposed?: string;
}

export interface WithProposals {
  /** This checkout's open proposals, those that were turned down and are still here, and those just accepted. */
  proposals?: ProposalNews[];
}

export function reportOf({ proposals = [] }: StoredProposals, accepted: ProposalNews[] = []): WithProposals {
  const known = proposals.map(({ files, revision, ...rest }) => ({
    ...rest,
    paths: files.map(({ path }) => path),
  }));
  return accepted.length + known.length > 0 ? { proposals: [...accepted, ...known] } : {};
}

export function hasOpenProposals({ proposals = [] }: StoredProposals): boolean {
  return proposals.some(({ status }) => status === "open");
}

export function proposedBlobs({ proposals = [] }: StoredProposals): string[] {
  return proposals.flatMap(({ files }) =>
    files.flatMap(({ base, version }) => [base?.oid ?? [], version?.oid ?? []].flat()),
  );
}

/** Forgets the files that `isGone` picks, and the proposals that are left with none. */
export function forgetFiles(
  state: StoredProposals,
  isGone: (file: OwnFile, proposal: OwnProposal) => boolean,
): void {
  const rest = (state.proposals ?? [])
    .map((proposal) =>
      Object.assign(proposal, { files: proposal.files.filter((file) => !isGone(file, proposal)) }),
    )
    .filter(({ files }) => files.length > 0);
  state.proposals = rest.length > 0 ? rest : undefined;
}
