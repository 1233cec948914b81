// The `WWW-Authenticate` header of a refusal, which tells a client how to get in.
import type { IncomingMessage } from "node:http";
import type { Endpoint } from "../../api/endpoint.ts";
import { mcpEndpoints } from "../../api/mcp.ts";
import { SCOPES } from "../../control/oauth/scopes.ts";

export const RESOURCE_METADATA = "/.well-known/oauth-protected-resource";

export function isMcp({ path }: Endpoint): boolean {
  return path === mcpEndpoints.callMcp.path;
}

/** A client expects the resource's metadata to name the very address that it was given, query and all. */
export function queryOf({ url = "" }: IncomingMessage): string {
  return /^[^?]*(\?[\w.%:@/=&+-]{1,500})$/.exec(url)?.[1] ?? "";
}

export function challengeFor(endpoint: Endpoint, message: IncomingMessage, origin: string): string {
  if (endpoint.path.startsWith("/git/")) return 'Basic realm="Cairn"';
  if (!isMcp(endpoint)) return 'Bearer realm="Cairn"';
  return mcpChallenge(message, origin, message.headers.authorization ? "invalid_token" : undefined);
}

export function mcpChallenge(
  message: IncomingMessage,
  origin: string,
  error?: "invalid_token" | "insufficient_scope",
): string {
  return [
    'Bearer realm="Cairn"',
    ...(error ? [`error="${error}"`] : []),
    `resource_metadata="${origin}${RESOURCE_METADATA}/mcp${queryOf(message)}"`,
    `scope="${SCOPES.join(" ")}"`,
  ].join(", ");
}
