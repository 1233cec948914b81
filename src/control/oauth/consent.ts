// The authorization request. Nothing is stored until the person agrees, so each step checks it again.
import OAuth2Server from "@node-oauth/oauth2-server";
import type { Consent, ConsentRequest } from "../../api/oauth.ts";
import { CairnError } from "../../model/errors.ts";
import type { Caller } from "../caller.ts";
import type { ControlPlane } from "../control-plane.ts";
import type { Client, FetchDocument } from "./clients.ts";
import { OAuthError } from "./errors.ts";
import { requireOwnResource, rethrow, serverWith, singleValues } from "./protocol.ts";
import { isLoopback, isRegisteredRedirect } from "./redirects.ts";
import { askedRoleIn, scopesOf } from "./scopes.ts";

export interface Asking {
  control: ControlPlane;
  caller: Caller;
  origin: string;
  query: string;
  fetchDocument: FetchDocument;
}

interface CheckedRequest {
  client: Client;
  redirectUri: string;
  parameters: Record<string, string>;
  /** A fault that the client may be told of, since the redirect address is its own. */
  fault?: OAuthError;
}

export async function describeRequest(asking: Asking): Promise<ConsentRequest> {
  const { client, redirectUri, parameters, fault } = await check(asking);
  return {
    name: client.name,
    publisher: client.publisher,
    redirectHost: new URL(redirectUri).host,
    isLocal: isLoopback(redirectUri),
    roles: scopesOf(askedRoleIn(parameters)),
    problem: fault?.message,
  };
}

/** Returns the address that takes the answer to the client. Without `consent`, the answer is no. */
export async function answerRequest(asking: Asking, consent?: Consent): Promise<string> {
  const { control, caller, origin } = asking;
  const { client, redirectUri, parameters, fault } = await check(asking);
  const { state, code_challenge: codeChallenge = "" } = parameters;
  const redirect = (answer: Record<string, string>) => {
    const url = new URL(redirectUri);
    for (const [name, value] of Object.entries({ ...answer, ...(state && { state }), iss: origin }))
      url.searchParams.set(name, value);
    return url.href;
  };
  if (fault) return redirect({ error: fault.oauthCode, error_description: fault.message });
  if (!consent) return redirect({ error: "access_denied" });
  const request = { clientId: client.id, redirectUri, codeChallenge, askedRole: askedRoleIn(parameters) };
  const code = await control.oauthGrants.create(caller, consent, request);
  await control.oauthClients.markUsed(client.id);
  return redirect({ code });
}

/** Throws if the client or its redirect address is unknown: then the browser must be sent nowhere. */
async function check({ control, caller, origin, query, fetchDocument }: Asking): Promise<CheckedRequest> {
  // A grant renews itself, so one made by an agent could outlast that agent's token.
  if (caller.actor.kind === "agent")
    throw new CairnError("forbidden", "Only a person can connect an assistant.", {
      hint: "Sign in to the web app.",
    });
  const given = new URLSearchParams(query);
  const parameters = singleValues(given);
  const { client_id: clientId = "" } = parameters;
  if (!/^[ -~]+$/.test(clientId)) throw new OAuthError("invalid_request", "The request names no client.");
  const client = await control.oauthClients.find(clientId, fetchDocument).catch(asBadRequest);
  const redirectUri = parameters.redirect_uri || impliedRedirect(client);
  if (!isRegisteredRedirect(redirectUri, client.redirectUris))
    throw new OAuthError(
      "invalid_request",
      "The answer would go to an address that the client has not registered.",
    );
  const checked = { client, redirectUri, parameters };
  try {
    await checkParameters(checked);
    requireOwnResource(given, origin);
    return checked;
  } catch (fault) {
    if (fault instanceof OAuthError) return { ...checked, fault };
    throw fault;
  }
}

/** A document can change while its person reads the consent page, so it never chooses where the answer goes. */
function impliedRedirect({ redirectUris: [only, ...others], publisher }: Client): string {
  if (only && others.length === 0 && !publisher) return only;
  throw new OAuthError("invalid_request", "The request does not say where the answer goes.");
}

/** A dry run of the library's handler. Its redirect is not used, as that lacks `iss`, and loses an error if the address has a query. */
async function checkParameters({ client, redirectUri, parameters }: CheckedRequest): Promise<void> {
  // The library takes any challenge, and would quote an unknown method on the consent page.
  if (parameters.code_challenge_method !== "S256" || !/^[\w-]{43}$/.test(parameters.code_challenge ?? ""))
    throw new OAuthError("invalid_request", "The request needs a PKCE challenge, made with S256.");
  const server = serverWith({
    getClient: async () => ({ id: client.id, redirectUris: [redirectUri], grants: ["authorization_code"] }),
    saveAuthorizationCode: async (code, client, user) => ({ ...code, client, user }),
  });
  const request = new OAuth2Server.Request({ method: "GET", headers: {}, query: parameters });
  const options = { allowEmptyState: true, authenticateHandler: { handle: () => ({}) } };
  await server.authorize(request, new OAuth2Server.Response(), options).catch(rethrow);
}

/** Here a 401 would mean that the person is not signed in. */
function asBadRequest(error: unknown): never {
  if (error instanceof OAuthError) throw new OAuthError("invalid_request", error.message, error.hint);
  throw error;
}
