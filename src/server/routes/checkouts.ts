import { type CheckoutPosition, checkoutEndpoints } from "../../api/checkouts.ts";
import { UPDATE_TYPE } from "../../api/update.ts";
import { chain } from "../../collections/chain.ts";
import { TEXTS_TYPE } from "../../model/document.ts";
import type { Receipt } from "../../model/schemas/changes.ts";
import { submit } from "../../service/accept/submit.ts";
import type { Project } from "../../service/project.ts";
import { openView } from "../../service/read/view.ts";
import { buildUpdate, requireKnownBase } from "../../service/transport/update.ts";
import { idempotencyKeyOf } from "../http/idempotency.ts";
import { Reply } from "../http/reply.ts";
import { routesOf } from "../http/route.ts";
import type { Parts } from "../parts.ts";

export const checkoutRoutes = routesOf(checkoutEndpoints, {
  fetchUpdate: ({ parts, project, query }) => updateReply(parts, project, query),

  async submitAndUpdate({ parts, project, grant, query, body, message }) {
    const id = idempotencyKeyOf(message);
    await requireKnownBase(project, query, id);
    return updateReply(
      parts,
      project,
      query,
      await submit(project, { grant, changeSet: body, id, fromCheckout: true }),
    );
  },

  readTexts: async ({ parts, body, ...call }) =>
    new Reply(await parts.documents.texts(await openView(call, body.at), body), TEXTS_TYPE),
});

async function updateReply(
  parts: Parts,
  project: Project,
  from: CheckoutPosition,
  receipt?: Receipt,
): Promise<Reply> {
  const { update, body, close } = await buildUpdate(project, parts.packs, from);
  const annotated = await parts.documents.annotate(project, update, from.seq === undefined).catch((error) => {
    close?.();
    throw error;
  });
  const header = Buffer.from(`${JSON.stringify({ ...annotated, receipt })}\n`);
  if (Array.isArray(body)) return new Reply(Buffer.concat([header, ...body]), UPDATE_TYPE);
  return new Reply(chain([header], body), UPDATE_TYPE, { close });
}
