// OAuth's own endpoints. Clients find them through its metadata, so they are not in the table of `src/api`.

import { z } from "zod";
import { resourceAt } from "../../control/oauth/access-tokens.ts";
import { AUTH_METHODS, GRANT_TYPES, MAX_MESSAGE_BYTES } from "../../control/oauth/clients.ts";
import { OAuthError } from "../../control/oauth/errors.ts";
import { SCOPES } from "../../control/oauth/scopes.ts";
import { CairnError } from "../../model/errors.ts";
import { queryOf, RESOURCE_METADATA } from "../http/challenge.ts";
import { Reply } from "../http/reply.ts";
import type { RequestContext } from "../http/request-context.ts";
import { type Route, route } from "../http/route.ts";
import { page } from "./web.ts";

const PATHS = {
  metadata: "/.well-known/oauth-authorization-server",
  authorize: "/oauth/authorize",
  register: "/oauth/register",
  token: "/oauth/token",
  revoke: "/oauth/revoke",
};

const OPEN = { needs: "nothing", takesAnyQuery: true, reply: "application/json" } as const;

export const oauthRoutes: Route[] = [
  ...[`${RESOURCE_METADATA}/mcp`, RESOURCE_METADATA].map((path) =>
    route({ ...OPEN, method: "GET", path, summary: "Say who grants access to MCP" }, resourceMetadata),
  ),
  route({ ...OPEN, method: "GET", path: PATHS.metadata, summary: "Describe OAuth" }, serverMetadata),
  route(
    { ...OPEN, method: "GET", path: PATHS.authorize, summary: "Ask for consent", reply: "text/html" },
    consentPage,
  ),
  post(PATHS.register, "Register a client", "invalid_client_metadata", register),
  post(PATHS.token, "Get an access token", "invalid_request", issueTokens),
  post(PATHS.revoke, "End a grant", "invalid_request", revoke),
];

function resourceMetadata({ origin, message }: RequestContext): Reply {
  return Reply.json({
    resource: resourceAt(origin) + queryOf(message),
    resource_name: "Cairn",
    authorization_servers: [origin],
    scopes_supported: SCOPES,
    bearer_methods_supported: ["header"],
  });
}

function serverMetadata({ origin }: RequestContext): Reply {
  return Reply.json({
    issuer: origin,
    authorization_endpoint: origin + PATHS.authorize,
    registration_endpoint: origin + PATHS.register,
    token_endpoint: origin + PATHS.token,
    revocation_endpoint: origin + PATHS.revoke,
    // Every grant has a refresh token, but some clients look for `offline_access`.
    scopes_supported: [...SCOPES, "offline_access"],
    response_types_supported: ["code"],
    response_modes_supported: ["query"],
    grant_types_supported: GRANT_TYPES,
    code_challenge_methods_supported: ["S256"],
    token_endpoint_auth_methods_supported: AUTH_METHODS,
    revocation_endpoint_auth_methods_supported: AUTH_METHODS,
    client_id_metadata_document_supported: true,
    authorization_response_iss_parameter_supported: true,
  });
}

async function consentPage(call: RequestContext): Promise<Reply> {
  const reply = await page(call);
  // A client that opens it in a pop-up would otherwise lose that window, and take it for closed.
  reply.headers["cross-origin-opener-policy"] = "unsafe-none";
  return reply;
}

async function register(call: RequestContext): Promise<Reply> {
  const { control, limits, bodies } = call.parts;
  limits.registrations.spend(call.message.socket.remoteAddress ?? "");
  const client = await bodies.withJson(call, MAX_MESSAGE_BYTES, z.unknown(), (metadata) =>
    control.oauthClients.register(metadata),
  );
  return Reply.json(client, 201);
}

async function issueTokens(call: RequestContext): Promise<Reply> {
  const { parts, origin, message } = call;
  const form = await readForm(call);
  const { exchange } = await import("../../control/oauth/exchange.ts");
  return Reply.json(await exchange(parts.control, { origin, headers: message.headers, form }));
}

/** Whoever holds an access or refresh token may end its grant. An unknown one gets the same answer. */
async function revoke(call: RequestContext): Promise<Reply> {
  const { oauthGrants, accessTokens } = call.parts.control;
  const secret = (await readForm(call)).get("token");
  if (!secret) throw new OAuthError("invalid_request", "The request has no `token`.", "Send it as a form.");
  const tokenId =
    (await accessTokens.findForClient(secret, call.origin)) ??
    (await oauthGrants.findByRefreshToken(secret))?.token;
  if (tokenId) await oauthGrants.end(tokenId, "its client asked for it");
  return Reply.json({});
}

function readForm(call: RequestContext): Promise<URLSearchParams> {
  return call.parts.bodies.withBytes(call, MAX_MESSAGE_BYTES, (body) => new URLSearchParams(body.toString()));
}

/** Refusals take OAuth's form. `usualCode` is for those that have no code of OAuth's, such as a body that is too large. */
function post(
  path: string,
  summary: string,
  usualCode: string,
  handle: (call: RequestContext) => Promise<Reply>,
): Route {
  return route({ ...OPEN, method: "POST", servedBy: "control", path, summary }, (call) =>
    handle(call).catch((thrown) => {
      const { status, code, message } = CairnError.from(thrown);
      if (status >= 500) throw thrown;
      const otherwise = code === "unavailable" ? "temporarily_unavailable" : usualCode;
      const error = thrown instanceof OAuthError ? thrown.oauthCode : otherwise;
      const reply = Reply.json({ error, error_description: message }, status);
      if (status === 401) reply.headers["www-authenticate"] = 'Basic realm="Cairn"';
      return reply;
    }),
  );
}
