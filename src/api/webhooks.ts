import { z } from "zod";
import type { Change } from "../model/schemas/changes.ts";
import { globList, Seq, Time } from "../model/schemas/fields.ts";

export const NewWebhook = z.strictObject({
  url: z.url({ protocol: /^https?$/, error: "must be an http or https URL" }).max(2000),
  paths: globList(1, 32).optional().describe("Globs or folders; by default every change"),
  since: Seq.optional().describe("The last seq not to send; by default the head"),
});
export type NewWebhook = z.infer<typeof NewWebhook>;

export const Webhook = z.object({
  id: z.string(),
  url: z.string(),
  paths: z.array(z.string()).nullable(),
  seq: Seq.describe("Every change up to here has been delivered or filtered out"),
  status: z
    .enum(["ok", "failing", "stopped"])
    .describe("It stops when the target answers 410, and while whoever added it is no owner"),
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
