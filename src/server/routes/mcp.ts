import type { IncomingMessage } from "node:http";
import { isIPv6 } from "node:net";
import { z } from "zod";
import { connect } from "../../client/sdk/connect.ts";
import { CairnError } from "../../model/errors.ts";
import { RunId } from "../../model/schemas/changes.ts";
import { ProjectName } from "../../model/schemas/fields.ts";
import { Reply } from "../http/reply.ts";
import { callerRoute, type Route } from "../http/route.ts";
import { secretOf } from "../http/secret.ts";

const Defaults = z.object({
  project: ProjectName.optional().describe("The project of a call that names none"),
  run: RunId.optional().describe("Groups changes so that they can be undone together"),
});

const callRoute = callerRoute(
  {
    method: "POST",
    path: "/mcp",
    summary: "Call the MCP tools, over streamable HTTP",
    description: "It keeps no session, and takes a bearer token but no cookie. See [mcp.md](mcp.md).",
    query: Defaults,
    keepsAnswer: false,
    body: z.unknown(),
    maxBodyBytes: 8 * 1024 ** 2,
    reply: "application/json",
    // The protocol's own errors are JSON-RPC.
    otherReplies: { "2XX": "text/event-stream", default: "application/json" },
  },
  async ({ message, origin, query, body, requestId, whenGone }) => {
    if (!/^bearer +\S+$/i.test(message.headers.authorization ?? ""))
      throw new CairnError("unauthorized", "MCP needs a token.", {
        hint: "Send `Authorization: Bearer TOKEN`.",
      });
    // The tools come in by the front door, so access, limits and the way to a project's cell are the API's own.
    const cairn = connect({
      url: ownAddress(message),
      token: secretOf(message),
      headers: { "x-request-id": requestId },
    });
    const headers = message.headers as Record<string, string>;
    const request = new Request(`${origin}/mcp`, { method: "POST", headers, signal: whenGone() });
    const { answer } = await import("../../mcp/index.ts");
    const response = await answer({ ...query, cairn: () => cairn }, request, body);
    const type = response.headers.get("content-type") ?? "application/json";
    return new Reply((response.body as AsyncIterable<Buffer> | null) ?? "", type, {
      status: response.status,
    });
  },
);

export const mcpRoutes: Route[] = [
  // Answered where it arrives: a node that is only the control plane could not reach the projects.
  { ...callRoute, servedBy: undefined },

  callerRoute(
    {
      method: "GET",
      path: "/mcp",
      summary: "Answer 405, which tells an MCP client that there is no stream to listen to",
      query: Defaults,
      reply: "application/problem+json",
    },
    () => {
      const error = new CairnError("invalid", "MCP is spoken by POST.", {
        hint: "Give this address to an MCP client.",
        status: 405,
      });
      const headers = { allow: "POST" };
      return new Reply(JSON.stringify(error), "application/problem+json", { status: error.status, headers });
    },
  ),
];

/** Taken from the socket, never from a header, since the caller's token is sent there. */
function ownAddress({ socket: { localAddress = "", localPort } }: IncomingMessage): string {
  const host = localAddress.replace(/^::ffff:/, "");
  return `http://${isIPv6(host) ? `[${host}]` : host}:${localPort}`;
}
