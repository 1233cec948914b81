import { z } from "zod";
import { Actor, Seq, Time } from "./fields.ts";

export const ProposalStatus = z.enum(["open", "accepted", "rejected", "withdrawn"]);
export type ProposalStatus = z.infer<typeof ProposalStatus>;

export const Proposer = z
  .string()
  .regex(/^[\w-]{16,64}$/)
  .optional()
  .describe("A checkout's key for its proposals");

export const Acceptance = z.object({
  seq: Seq.describe("The change that it became, or the head if that held it all already"),
  commit: z.string().nullable(),
  revision: z.int(),
  paths: z.array(z.string()),
  by: Actor,
});
export type Acceptance = z.infer<typeof Acceptance>;

/** A change set that waits for a person. */
export const Proposal = z.object({
  id: z.string(),
  status: ProposalStatus,
  revision: z.int().describe("From 1. It grows when the author revises it, or some paths are accepted"),
  actor: Actor,
  run: z.string().nullable(),
  message: z.string(),
  paths: z.array(z.string()).describe("While it is open, those that still wait"),
  base: Seq.describe("The change that it was made from"),
  time: Time,
  updated: Time,
  kept: z.literal(true).optional().describe("It is work that could not land when an agent stopped"),
  accepted: z.array(Acceptance).describe("Each time that some or all of its paths were accepted"),
  seq: Seq.optional().describe("Once it is accepted: the change that completed it"),
  closedBy: Actor.optional().describe("Who accepted, rejected or withdrew it"),
  reason: z.string().optional().describe("Why it was rejected"),
});
export type Proposal = z.infer<typeof Proposal>;
