import { z } from "zod";
import { Actor, Seq, Time } from "./fields.ts";

const EVENT_TYPES = [
  "proposal.opened",
  "proposal.revised",
  "proposal.accepted",
  "proposal.rejected",
  "proposal.withdrawn",
  "comment.added",
  "comment.replied",
  "comment.resolved",
  "comment.reopened",
  "comment.removed",
  "label.added",
  "label.removed",
  "project.renamed",
] as const;

/** Something that happened in a project and is no change to its files. */
export const ProjectEvent = z.object({
  number: z.int().describe("Counts a project's events, apart from `seq`"),
  type: z.enum(EVENT_TYPES),
  time: Time,
  actor: Actor,
  subject: z.string().describe("The proposal's or the comment's id, the label, or the project's new name"),
  paths: z.array(z.string()).describe("The first 200 files that it concerns"),
  text: z
    .string()
    .optional()
    .describe("The start of a comment, a reply, a proposal's message or a reason; or the project's old name"),
  at: Seq.optional().describe("The change that a label names, or that an accepted proposal became"),
});
export type ProjectEvent = z.infer<typeof ProjectEvent>;

export const EventPage = z.object({
  events: z.array(ProjectEvent),
  head: z.int().describe("The number of the newest event"),
  next: z.int().optional().describe("Pass as `since` for the rest"),
});
export type EventPage = z.infer<typeof EventPage>;
