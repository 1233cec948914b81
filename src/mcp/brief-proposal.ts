import { clipped, subjectOf } from "../model/describe.ts";
import type { ProposalNews } from "../model/proposal-news.ts";
import { boundedList } from "./result-size.ts";

const PATHS_CHARS = 300;
const REASON_CHARS = 2000;

/** A proposal, within the size of a result. */
export function briefProposal({ id, status, message, paths, seq, reason, closedBy }: ProposalNews) {
  return {
    id,
    status,
    message: subjectOf(message),
    ...boundedList("paths", paths, paths.length, PATHS_CHARS),
    seq,
    by: closedBy?.name,
    reason: reason && clipped(reason, REASON_CHARS),
  };
}
