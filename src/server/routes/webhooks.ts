import { z } from "zod";
import { AddedWebhook, DeliveryPage, NewWebhook, Webhook } from "../../api/webhooks.ts";
import { Count, Done, PageQuery } from "../../model/schemas/fields.ts";
import { idempotencyKeyOf } from "../http/repeats.ts";
import { Reply } from "../http/reply.ts";
import { PROJECT, projectRoute } from "../http/route.ts";

const WEBHOOKS = `${PROJECT}/webhooks`;

export const webhookRoutes = [
  projectRoute(
    {
      method: "POST",
      path: WEBHOOKS,
      role: "owner",
      summary: "Send each change to a URL",
      description: "Deliveries follow the Standard Webhooks specification.",
      body: NewWebhook,
      reply: AddedWebhook,
      repeat: "by-key",
    },
    async ({ parts, grant, body, message }) => {
      const { added } = await parts.control.audit.around(
        grant,
        { action: "webhook.add", subject: hostOf(body) },
        () => parts.webhooks.add(grant, body, idempotencyKeyOf(message)),
        ({ added: { id }, isRepeat }) => (isRepeat ? null : { id }),
      );
      return Reply.json(added, 201);
    },
  ),

  projectRoute(
    {
      method: "GET",
      path: WEBHOOKS,
      role: "owner",
      summary: "List the webhooks",
      reply: z.object({ webhooks: z.array(Webhook) }),
    },
    async ({ parts, project }) => ({ webhooks: await parts.webhooks.list(project.id) }),
  ),

  projectRoute(
    { method: "DELETE", path: `${WEBHOOKS}/{id}`, role: "owner", summary: "Remove a webhook", reply: Done },
    async ({ parts, grant, params }) => {
      const hook = await parts.webhooks.get(grant.projectId, params.id ?? "");
      const deed = { action: "webhook.remove", subject: hostOf(hook), details: { id: hook.id } };
      await parts.control.audit.around(grant, deed, () => parts.webhooks.remove(hook));
    },
  ),

  projectRoute(
    {
      method: "GET",
      path: `${WEBHOOKS}/{id}/deliveries`,
      role: "owner",
      summary: "List a webhook's last 1,000 attempts, newest first",
      query: PageQuery.extend({ after: Count.optional().describe("The `next` of the page before") }),
      reply: DeliveryPage,
    },
    ({ parts, project, params, query }) => parts.webhooks.deliveries(project.id, params.id ?? "", query),
  ),
];

/** The rest of the URL is often the receiver's secret. */
function hostOf({ url }: { url: string }): string {
  return new URL(url).host;
}
