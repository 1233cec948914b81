// The calls of the consent page. OAuth's own endpoints are described by its metadata: see docs/mcp.md.
import { z } from "zod";
import { ActorName, ProjectName } from "../model/schemas/fields.ts";
import { API, type Endpoints } from "./endpoint.ts";

const AuthorizationQuery = z.string().max(8000).describe("The query of the authorization request");
const GrantRole = z.enum(["read", "write"]);

export const ConsentRequest = z.object({
  name: z.string().describe("What the client calls itself, made fit to be an agent's name"),
  publisher: z
    .string()
    .optional()
    .describe("The host of its metadata document. A client that registered itself has none"),
  redirectHost: z.string().describe("Where the answer goes"),
  isLocal: z.boolean().describe("Whether that is the person's own computer"),
  roles: z.array(GrantRole).describe("The roles that it may be given"),
  problem: z.string().optional().describe("Why it cannot be granted"),
});
export type ConsentRequest = z.infer<typeof ConsentRequest>;

export const Consent = z.strictObject({
  name: ActorName.describe("The agent's name"),
  projects: z.array(ProjectName).min(1).max(100),
  role: GrantRole,
});
export type Consent = z.infer<typeof Consent>;

export const oauthEndpoints = {
  readConsentRequest: {
    method: "POST",
    path: `${API}/consent/request`,
    needs: "token",
    summary: "Say which MCP client asks for access",
    description: "For the [consent page](mcp.md#hosted-assistants). An agent may not call it.",
    body: z.strictObject({ query: AuthorizationQuery }),
    repeat: "safe",
    reply: ConsentRequest,
  },

  answerConsentRequest: {
    method: "POST",
    path: `${API}/consent`,
    needs: "token",
    summary: "Grant or deny an MCP client access",
    description: "For the [consent page](mcp.md#hosted-assistants). An agent may not call it.",
    body: z.strictObject({
      query: AuthorizationQuery,
      consent: Consent.optional().describe("Without it, the request is denied"),
    }),
    reply: z.object({ url: z.string().describe("Where to send the browser") }),
  },
} as const satisfies Endpoints;
