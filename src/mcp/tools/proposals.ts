import { z } from "zod";
import { briefProposal } from "../brief-proposal.ts";
import { boundedList } from "../result-size.ts";
import { projectTool } from "../tool.ts";

const LISTED = 20;

export const proposals = projectTool(
  {
    name: "proposals",
    description: "What became of your writes with `propose`, or under review. `withdraw` takes an id.",
    effect: "adds",
    input: { withdraw: z.string().min(1).max(64).optional() },
  },
  async ({ project }, { withdraw }) => {
    if (withdraw) return briefProposal(await project.withdrawProposal(withdraw));
    const page = await project.proposals({ status: "all", mine: true, limit: LISTED });
    return boundedList("proposals", page.proposals.map(briefProposal));
  },
);
