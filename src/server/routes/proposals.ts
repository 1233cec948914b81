import { withoutEndSlash } from "../../api/history.ts";
import { proposalEndpoints } from "../../api/proposals.ts";
import { acceptProposal } from "../../service/proposals/accept.ts";
import { readProposal } from "../../service/proposals/claims.ts";
import { rejectProposal, withdrawProposal } from "../../service/proposals/close.ts";
import { diffProposal, listProposals, readProposedFile } from "../../service/proposals/read.ts";
import { toProposal } from "../../service/proposals/store.ts";
import { Reply } from "../http/reply.ts";
import { routesOf } from "../http/route.ts";

export const proposalRoutes = routesOf(proposalEndpoints, {
  listProposals: ({ query, ...call }) => listProposals(call, query),

  readProposal: async ({ project, params }) => toProposal(await readProposal(project, params.id)),

  diffProposal: ({ parts, params, query, ...call }) => diffProposal(call, params.id, parts.documents, query),

  async readProposedFile({ params, query, message, ...call }) {
    const file = await readProposedFile(call, params.id, params.path, query.revision);
    return Reply.file(file, message, "application/octet-stream");
  },

  acceptProposal: ({ project, grant, params, body: { revision, paths } }) =>
    acceptProposal(project, params.id, { grant, revision, paths: paths?.map(withoutEndSlash) }),

  rejectProposal: ({ project, grant, params, body }) =>
    rejectProposal(project, params.id, { grant, ...body }),

  withdrawProposal: ({ project, grant, params, body }) =>
    withdrawProposal(project, params.id, grant, body.proposer),
});
