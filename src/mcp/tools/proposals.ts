import { z } from "zod";
import { clipped, subjectOf } from "../../model/describe.ts";
import type { Proposal } from "../../model/schemas/proposals.ts";
import { boundedList } from "../result-size.ts";
import { projectTool } from "../tool.ts";

const LISTED = 20;
const PATHS_CHARS = 300;
const REASON_CHARS = 2000;

export const proposals = projectTool(
  {
    name: "proposals",
    description: "What became of your writes with `propose`, or under review. `withdraw` takes an id.",
    effect: "adds",
    input: { withdraw: z.string().min(1).max(64).optional() },
  },
  async ({ project }, { withdraw }) => {
    if (withdraw) return brief(await project.withdrawProposal(withdraw));
    const page = await project.proposals({ status: "all", mine: true, limit: LISTED });
    return boundedList("proposals", page.proposals.map(brief));
  },
);

function brief({ id, status, message, paths, seq, reason, closedBy }: Proposal) {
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
