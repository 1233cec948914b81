import { type CheckoutPosition, checkoutEndpoints } from "../../api/checkouts.ts";
import { UPDATE_TYPE, type Update } from "../../api/update.ts";
import { chain } from "../../collections/chain.ts";
import type { Grant } from "../../model/access.ts";
import { TEXTS_TYPE } from "../../model/document.ts";
import { submit } from "../../service/accept/submit.ts";
import type { Project } from "../../service/project.ts";
import { emptyReceipt, propose } from "../../service/proposals/propose.ts";
import { openRevisions } from "../../service/proposals/read.ts";
import { openView } from "../../service/read/view.ts";
import { buildUpdate, requireKnownBase } from "../../service/transport/update.ts";
import { idempotencyKeyOf } from "../http/idempotency.ts";
import { Reply } from "../http/reply.ts";
import { routesOf } from "../http/route.ts";
import type { Parts } from "../parts.ts";

export const checkoutRoutes = routesOf(checkoutEndpoints, {
  fetchUpdate: ({ parts, project, grant, query }) => updateReply(parts, { project, grant }, query),

  async submitAndUpdate({ parts, project, grant, query, body, message }) {
    const id = idempotencyKeyOf(message);
    await requireKnownBase(project, query, id);
    const request = { grant, changeSet: body, id, fromCheckout: true, checkout: query.proposer };
    // What `review` holds back is refused here, and the client proposes it. An older one could not follow a proposal.
    if (!body.propose)
      return updateReply(parts, { project, grant }, query, { receipt: await submit(project, request) });
    const proposed = await propose(project, request);
    return updateReply(
      parts,
      { project, grant },
      query,
      proposed ? { proposed } : { receipt: await emptyReceipt(project) },
    );
  },

  readTexts: async ({ parts, body, ...call }) =>
    new Reply(await parts.documents.texts(await openView(call, body.at), body), TEXTS_TYPE),
});

async function updateReply(
  parts: Parts,
  { project, grant }: { project: Project; grant: Grant },
  from: CheckoutPosition,
  answer: Pick<Update, "receipt" | "proposed"> = {},
): Promise<Reply> {
  const { update, body, close } = await buildUpdate(project, parts.packs, from);
  // Proposals are read after the head, so that none whose change the update holds is listed as open.
  const [annotated, proposals] = await Promise.all([
    parts.documents.annotate(project, update, from.seq === undefined),
    from.proposer ? openRevisions(project, from.proposer) : undefined,
  ]).catch((error) => {
    close?.();
    throw error;
  });
  // A change that has landed must not look as if it had failed.
  const comments = await parts.comments
    .summaryForSync(project)
    .catch((err) => void parts.log.warn({ err }, "summing up comments failed"));
  const header = Buffer.from(
    `${JSON.stringify({ ...annotated, ...answer, project: grant.projectName, proposals, comments })}\n`,
  );
  if (Array.isArray(body)) return new Reply(Buffer.concat([header, ...body]), UPDATE_TYPE);
  return new Reply(chain([header], body), UPDATE_TYPE, { close });
}
