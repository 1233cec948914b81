import type { AddedWebhook, DeliveryPage, NewWebhook, Webhook } from "../../api/webhooks.ts";
import { type Connection, idempotencyKey } from "./http/connection.ts";

/** One project's webhooks, for its owners. */
export class WebhookClient {
  private readonly connection: Connection;
  private readonly path: string;

  constructor(connection: Connection, path: string) {
    this.connection = connection;
    this.path = path;
  }

  /** The reply holds the secret, this once. */
  add(webhook: NewWebhook): Promise<AddedWebhook> {
    return this.connection.json({
      method: "POST",
      path: this.path,
      json: webhook,
      headers: idempotencyKey(),
    });
  }

  async list(): Promise<Webhook[]> {
    return (await this.connection.json<{ webhooks: Webhook[] }>({ method: "GET", path: this.path })).webhooks;
  }

  remove(id: string): Promise<void> {
    return this.connection.remove(this.route(id));
  }

  /** Attempts, newest first. */
  deliveries(id: string, query: { after?: number; limit?: number } = {}): Promise<DeliveryPage> {
    return this.connection.json({ method: "GET", path: `${this.route(id)}/deliveries`, query });
  }

  private route(id: string): string {
    return `${this.path}/${encodeURIComponent(id)}`;
  }
}
