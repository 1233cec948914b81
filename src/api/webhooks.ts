import { z } from "zod";
import type { WithSeqs } from "../model/moment.ts";
import type { Change } from "../model/schemas/changes.ts";
import type { ProjectEvent } from "../model/schemas/events.ts";
import { bodySeq, Count, Done, globList, PageQuery, Seq, Time } from "../model/schemas/fields.ts";
import { type Endpoints, PROJECT } from "./endpoint.ts";

export const NewWebhook = z.strictObject({
  url: z.url({ protocol: /^https?$/, error: "must be an http or https URL" }).max(2000),
  paths: globList(1, 32).optional().describe("Globs or folders; by default every change"),
  since: bodySeq("since").optional().describe("The last seq not to send; by default the head"),
  events: z.boolean().optional().describe("Also sends the events of proposals, comments, labels and renames"),
  sinceEvent: z
    .int()
    .min(0)
    .optional()
    .describe("The last event not to send; by default the newest. It implies `events`"),
});
export type NewWebhook = WithSeqs<z.infer<typeof NewWebhook>>;

export const Webhook = z.object({
  id: z.string(),
  url: z.string(),
  paths: z.array(z.string()).nullable(),
  seq: Seq.describe("Every change up to here has been delivered or filtered out"),
  event: z.int().nullable().describe("The same for events; null unless it sends them"),
  status: z
    .enum(["ok", "failing", "stopped"])
    .describe("It stops when the target answers 410, and while whoever added it is not an owner"),
  addedBy: z.string().nullable(),
  createdAt: Time,
});
export type Webhook = z.infer<typeof Webhook>;

export const AddedWebhook = Webhook.extend({
  secret: z.string().describe("Signs deliveries; shown this once"),
});
export type AddedWebhook = z.infer<typeof AddedWebhook>;

export const Delivery = z.object({
  id: z.int().describe("Counts this webhook's attempts"),
  seq: Seq,
  event: z.int().nullable().describe("Set if it carried that event, and not a change"),
  time: Time,
  durationMs: z.int(),
  status: z.int().nullable().describe("The target's HTTP status, if it answered"),
  error: z.string().nullable().describe("null when the change was delivered"),
});
export type Delivery = z.infer<typeof Delivery>;

export const DeliveryPage = z.object({
  deliveries: z.array(Delivery),
  next: z.int().optional().describe("Pass as `after` for the rest"),
});
export type DeliveryPage = z.infer<typeof DeliveryPage>;

/** The body of a delivery. */
export interface WebhookEvent {
  type: "change.accepted";
  timestamp: string;
  /** `paths` holds the first 200 that the filter matches, and `pathCount` says how many it matches. */
  data: Change & { project: string; pathCount: number };
}

/** The body of a delivery to a webhook that was added with `events`, when it carries no change. */
export interface WebhookProjectEvent {
  type: ProjectEvent["type"];
  timestamp: string;
  data: ProjectEvent & { project: string };
}

const WEBHOOKS = `${PROJECT}/webhooks`;

export const webhookEndpoints = {
  addWebhook: {
    method: "POST",
    path: WEBHOOKS,
    needs: "owner",
    summary: "Send each change to a URL",
    description: "Deliveries follow the Standard Webhooks specification.",
    body: NewWebhook,
    reply: AddedWebhook,
    repeat: "by-key",
    status: 201,
    sdk: "project.webhooks.add",
  },

  listWebhooks: {
    method: "GET",
    path: WEBHOOKS,
    needs: "owner",
    summary: "List the webhooks",
    reply: z.object({ webhooks: z.array(Webhook) }),
  },

  removeWebhook: {
    method: "DELETE",
    path: `${WEBHOOKS}/{id}`,
    needs: "owner",
    summary: "Remove a webhook",
    reply: Done,
    sdk: "project.webhooks.remove",
  },

  listDeliveries: {
    method: "GET",
    path: `${WEBHOOKS}/{id}/deliveries`,
    needs: "owner",
    summary: "List a webhook's last 1,000 attempts, newest first",
    query: PageQuery.extend({ after: Count.optional().describe("The `next` of the page before") }),
    reply: DeliveryPage,
    sdk: "project.webhooks.deliveries",
  },
} as const satisfies Endpoints;
