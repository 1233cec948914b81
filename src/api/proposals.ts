import { z } from "zod";
import { MAX_PROPOSAL_FILES, MAX_REASON_LENGTH } from "../model/proposals.ts";
import { Message, Receipt, RunId } from "../model/schemas/changes.ts";
import { Diff } from "../model/schemas/diff.ts";
import { Count, NextPage, PageQuery, Text } from "../model/schemas/fields.ts";
import { Proposal, ProposalStatus, Proposer } from "../model/schemas/proposals.ts";
import { type Endpoints, FILE_REPLY, PROJECT } from "./endpoint.ts";
import { historyEndpoints } from "./history.ts";
import { Conflict } from "./problem.ts";

export const ProposalPage = z.object({
  proposals: z.array(Proposal),
  next: NextPage,
});
export type ProposalPage = z.infer<typeof ProposalPage>;

export const ProposalDiff = Diff.extend({
  proposal: Proposal,
  conflicts: z.array(Conflict).describe("The files that cannot land now. Their diffs are from their base"),
  mayDecide: z.boolean().describe("Whether the caller may accept all of it, or reject it"),
  mayWithdraw: z.boolean(),
});
export type ProposalDiff = z.infer<typeof ProposalDiff>;

export const Accepted = Receipt.extend({ proposal: Proposal });
export type Accepted = z.infer<typeof Accepted>;

const Revision = z
  .int()
  .min(1)
  .optional()
  .describe("The revision that was shown. By default the last that this person read, if any");

const RevisionQuery = Count.optional().describe("Answers `stale-base` unless this is still its revision");

const ONE = `${PROJECT}/proposals/{id}` as const;

export const proposalEndpoints = {
  listProposals: {
    method: "GET",
    path: `${PROJECT}/proposals`,
    needs: "read",
    summary: "List proposals, newest first",
    description: "A proposal is made by `POST …/changes`, with `propose` or under the contract's `review`.",
    query: PageQuery.extend({
      status: z.enum([...ProposalStatus.options, "all"]).default("open"),
      waiting: z.stringbool().optional().describe("Only those that the caller may accept or reject"),
      run: RunId.optional().describe("Only this run's"),
      mine: z.stringbool().optional().describe("Only the caller's own"),
    }),
    reply: ProposalPage,
    sdk: "project.proposals",
  },

  readProposal: {
    method: "GET",
    path: ONE,
    needs: "read",
    summary: "Read what has become of a proposal",
    reply: Proposal,
    sdk: "project.proposal",
  },

  diffProposal: {
    method: "GET",
    path: `${ONE}/diff`,
    needs: "read",
    summary: "Show a proposal as it would land now",
    description: "A closed proposal is shown as it was made, for as long as its files are kept.",
    query: historyEndpoints.diff.query.omit({ from: true, to: true }).extend({ revision: RevisionQuery }),
    reply: ProposalDiff,
    sdk: "project.proposalDiff",
  },

  readProposedFile: {
    method: "GET",
    path: `${ONE}/files/{path}`,
    needs: "read",
    summary: "Read a proposed file's real bytes",
    description:
      "As it would land now or, if it is in conflict, as its author wrote it. `Range` is honoured.",
    query: z.object({ revision: RevisionQuery }),
    ...FILE_REPLY,
  },

  acceptProposal: {
    method: "POST",
    path: `${ONE}/accept`,
    needs: "write",
    summary: "Land a proposal, or some of its paths",
    description:
      "Only a person who may write those paths may. The other paths stay open, as the next revision. " +
      "It answers `stale-base` if the proposal has been revised since it was shown. A repeat gets the first answer.",
    body: z.strictObject({
      revision: Revision,
      paths: z
        .array(Text.max(8192))
        .min(1)
        .max(MAX_PROPOSAL_FILES)
        .optional()
        .describe("Files or folders; by default all. Either name of a moved file stands for both"),
    }),
    maxBodyBytes: 16 * 1024 ** 2,
    mayRerun: true,
    reply: Accepted,
    sdk: "project.acceptProposal",
  },

  rejectProposal: {
    method: "POST",
    path: `${ONE}/reject`,
    needs: "write",
    summary: "Turn a proposal down, with a reason for its author",
    description: "Only a person who may write its paths may.",
    body: z.strictObject({ reason: Message.max(MAX_REASON_LENGTH), revision: Revision }),
    repeat: "safe",
    reply: Proposal,
    sdk: "project.rejectProposal",
  },

  withdrawProposal: {
    method: "POST",
    path: `${ONE}/withdraw`,
    needs: "write",
    summary: "Take back one's own proposal, or that of one's agent",
    body: z.strictObject({ proposer: Proposer }),
    repeat: "safe",
    reply: Proposal,
    sdk: "project.withdrawProposal",
  },
} as const satisfies Endpoints;
