import type { Webhook } from "../../api/webhooks.ts";
import { withMethodsOf } from "./api-client.ts";

/** One project's webhooks, for its owners. */
export class WebhookClient extends withMethodsOf("project.webhooks") {
  /** The webhooks, without their secrets. */
  async list(): Promise<Webhook[]> {
    return (await this.call("listWebhooks")).webhooks;
  }
}
