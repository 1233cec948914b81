import type { IncomingMessage } from "node:http";
import { isIPv6 } from "node:net";
import { isCredential } from "../../api/credential.ts";
import { mcpEndpoints } from "../../api/mcp.ts";
import { connect } from "../../client/sdk/connect.ts";
import { directTransport } from "../../client/sdk/http/node-transport.ts";
import { CairnError } from "../../model/errors.ts";
import { VIA_MCP_HEADER } from "../../model/proposals.ts";
import { mcpChallenge } from "../http/challenge.ts";
import { secretOf } from "../http/credentials.ts";
import { Reply } from "../http/reply.ts";
import { routesOf } from "../http/route.ts";

export const mcpRoutes = routesOf(mcpEndpoints, {
  async callMcp({ parts, caller, message, origin, query, body, requestId, abortSignal }) {
    if (!/^bearer +\S+$/i.test(message.headers.authorization ?? ""))
      throw new CairnError("unauthorized", "MCP needs a token.", {
        hint: "Send `Authorization: Bearer TOKEN`.",
      });
    const { callsWritingTool, handleHttpRequest } = await import("../../mcp/index.ts");
    const secret = secretOf(message);
    const isAccessToken = isCredential(secret);
    const isReadersWrite = isAccessToken && caller.role === "read" && callsWritingTool(body);
    const grant = isReadersWrite ? await parts.control.oauthGrants.findByTokenId(caller.tokenId) : undefined;
    // A challenge opens the consent page again. If the person has already said no to writing, the tool refuses instead.
    if (grant?.asked_role === "read") {
      const error = new CairnError("forbidden", "This assistant may only read.", {
        hint: "Connect it again, as an Editor.",
      });
      return refusal(error, { "www-authenticate": mcpChallenge(message, origin, "insufficient_scope") });
    }
    // The tools call this server's HTTP API, so they get its access checks, limits and routing.
    const cairn = connect({
      url: ownAddress(message),
      token: isAccessToken ? await parts.control.accessTokens.forTools(caller.tokenId) : secret,
      headers: { "x-request-id": requestId, [VIA_MCP_HEADER]: "1" },
      transport: directTransport,
    });
    const headers = message.headers as Record<string, string>;
    const request = new Request(`${origin}/mcp`, { method: "POST", headers, signal: abortSignal() });
    const response = await handleHttpRequest({ ...query, cairn: () => cairn }, request, body);
    const type = response.headers.get("content-type") ?? "application/json";
    return new Reply((response.body as AsyncIterable<Buffer> | null) ?? "", type, {
      status: response.status,
    });
  },

  refuseMcpStream() {
    const error = new CairnError("invalid", "This address takes only POST requests, from an MCP client.", {
      hint: "Give this address to an MCP client.",
      status: 405,
    });
    return refusal(error, { allow: "POST" });
  },
});

function refusal(error: CairnError, headers: Record<string, string>): Reply {
  return new Reply(JSON.stringify(error), "application/problem+json", { status: error.status, headers });
}

/** Taken from the socket, never from a header, since the caller's token is sent there. */
function ownAddress({ socket: { localAddress = "", localPort } }: IncomingMessage): string {
  const host = localAddress.replace(/^::ffff:/, "");
  return `http://${isIPv6(host) ? `[${host}]` : host}:${localPort}`;
}
