import { z } from "zod";
import { Actor, NextPage, PageQuery, Time } from "../model/schemas/fields.ts";
import { API, type Endpoints } from "./endpoint.ts";

export const AuditEvent = z.object({
  id: z.string(),
  time: Time,
  project: z.string().nullable().describe("Its name, or its id once it has been deleted"),
  actor: Actor,
  token: z.string().describe("The id of the token that was used"),
  action: z.string().describe("Such as project.create, member.set or token.revoke"),
  subject: z.string().describe("The project, person, agent or webhook's host acted on"),
  details: z.record(z.string(), z.unknown()),
  confirmed: z
    .boolean()
    .describe("False while it runs, and if it was cut short: then it may or may not have happened"),
});
export type AuditEvent = z.infer<typeof AuditEvent>;

export const AuditPage = z.object({
  events: z.array(AuditEvent),
  next: NextPage,
});
export type AuditPage = z.infer<typeof AuditPage>;

export const auditEndpoints = {
  readAudit: {
    method: "GET",
    path: `${API}/audit`,
    needs: "token",
    summary: "Read the log of changes to access and rules, newest first",
    description: "An owner may read a project's, and an admin all of it.",
    query: PageQuery.extend({ project: z.string().optional() }),
    reply: AuditPage,
    sdk: "cairn.audit",
  },
} as const satisfies Endpoints;
