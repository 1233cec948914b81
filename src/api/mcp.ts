import { z } from "zod";
import { RunId } from "../model/schemas/changes.ts";
import { ProjectName } from "../model/schemas/fields.ts";
import type { Endpoints } from "./endpoint.ts";

const Defaults = z.object({
  project: ProjectName.optional().describe("The project of a call that names none"),
  run: RunId.optional().describe("Groups changes so that they can be undone together"),
});

export const mcpEndpoints = {
  callMcp: {
    method: "POST",
    path: "/mcp",
    // A node that is only the control plane could not reach the projects.
    servedBy: "any",
    needs: "token",
    summary: "Call the MCP tools, over streamable HTTP",
    description: "It keeps no session, and takes a bearer token but no cookie. See [mcp.md](mcp.md).",
    query: Defaults,
    storesReply: false,
    body: z.unknown(),
    maxBodyBytes: 8 * 1024 ** 2,
    reply: "application/json",
    // The protocol's own errors are JSON-RPC.
    otherReplies: { "2XX": "text/event-stream", default: "application/json" },
  },

  refuseMcpStream: {
    method: "GET",
    path: "/mcp",
    needs: "token",
    summary: "Answer 405, which tells an MCP client that there is no stream to listen to",
    query: Defaults,
    reply: "application/problem+json",
  },
} as const satisfies Endpoints;
