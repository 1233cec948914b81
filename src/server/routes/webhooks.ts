import { webhookEndpoints } from "../../api/webhooks.ts";
import { idempotencyKeyOf } from "../http/idempotency.ts";
import { routesOf } from "../http/route.ts";

export const webhookRoutes = routesOf(webhookEndpoints, {
  async addWebhook({ parts, grant, body, message }) {
    const { added } = await parts.control.audit.around(
      grant,
      { action: "webhook.add", subject: hostOf(body) },
      () => parts.webhooks.add(grant, body, idempotencyKeyOf(message)),
      ({ added: { id }, isRepeat }) => (isRepeat ? null : { id }),
    );
    return added;
  },

  listWebhooks: async ({ parts, project }) => ({ webhooks: await parts.webhooks.list(project.id) }),

  async removeWebhook({ parts, grant, params }) {
    const hook = await parts.webhooks.get(grant.projectId, params.id);
    const event = { action: "webhook.remove", subject: hostOf(hook), details: { id: hook.id } };
    await parts.control.audit.around(grant, event, () => parts.webhooks.remove(hook));
  },

  listDeliveries: ({ parts, project, params, query }) =>
    parts.webhooks.deliveries(project.id, params.id, query),
});

/** The rest of the URL is often the receiver's secret. */
function hostOf({ url }: { url: string }): string {
  return new URL(url).host;
}
