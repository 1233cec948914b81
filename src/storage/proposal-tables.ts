import type { ProposalStatus } from "../model/schemas/proposals.ts";

/** In the cell's database. Times are milliseconds since 1970. */
export interface ProposalTables {
  proposals: {
    project: string;
    id: string;
    /** Grows with every write, and guards the next. */
    version: number;
    status: ProposalStatus;
    revision: number;
    created_at: number;
    /** The author's `actorKey`. */
    author: string;
    run: string | null;
    /** The random key of the checkout that made it. */
    checkout: string | null;
    is_claimed: 0 | 1;
    /** The whole `StoredProposal`, as JSON. The other columns repeat parts of it, for queries. */
    details: string;
  };
  /** The submissions that made or revised a proposal, by which a retry is recognised. */
  proposal_requests: {
    project: string;
    submission: string;
    digest: string;
    proposal: string;
    revision: number;
  };
  /** The last revision that each person was shown. */
  proposal_views: { project: string; proposal: string; person: string; revision: number };
  /** The large files that one `content` of a proposal needs, itself among them. The grace period starts at `released_at`. */
  proposal_holds: {
    project: string;
    proposal: string;
    content: string;
    oid: string;
    size: number;
    released_at: number | null;
  };
}
