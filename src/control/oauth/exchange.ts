// The token request: a code or a refresh token is exchanged for an access token and the next refresh token.
import type { IncomingHttpHeaders } from "node:http";
import OAuth2Server from "@node-oauth/oauth2-server";
import type { ControlPlane } from "../control-plane.ts";
import { ACCESS_SECONDS } from "./access-tokens.ts";
import { GRANT_TYPES } from "./clients.ts";
import type { GrantRow } from "./grants.ts";
import { requireOwnResource, rethrow, serverWith, singleValues } from "./protocol.ts";
import { scopesOf } from "./scopes.ts";

export interface TokenRequest {
  origin: string;
  headers: IncomingHttpHeaders;
  form: URLSearchParams;
}

/** Returns the body of the reply. */
export async function exchange(
  control: ControlPlane,
  { origin, headers, form }: TokenRequest,
): Promise<unknown> {
  const { oauthClients: clients, oauthGrants: grants, accessTokens } = control;
  // The reply names the scope that the person chose, whichever a refresh asks for.
  const { scope: _, ...body } = singleValues(form);
  requireOwnResource(form, origin);
  const server = serverWith({
    async getClient(id, secret) {
      await clients.authenticate(id, secret);
      return { id, grants: GRANT_TYPES };
    },

    async getAuthorizationCode(authorizationCode) {
      const grant = await grants.findByCode(authorizationCode);
      // OAuth 2.1 lets a client leave the address out, which the library would refuse.
      if (!grant || (body.redirect_uri && body.redirect_uri !== grant.redirect_uri)) return undefined;
      return {
        ...partiesTo(grant),
        authorizationCode,
        redirectUri: "",
        expiresAt: new Date(Number(grant.expires_at)),
        codeChallenge: grant.code_challenge,
        codeChallengeMethod: "S256",
      };
    },

    async getRefreshToken(refreshToken) {
      const grant = await grants.findByRefreshToken(refreshToken);
      return grant && { ...partiesTo(grant), refreshToken };
    },

    // Secrets are spent in `saveToken`, after every check. Whoever has only seen a code cannot end its grant.
    revokeAuthorizationCode: async () => true,
    revokeToken: async () => true,

    async saveToken({ authorizationCode }, client, user) {
      const grant = user as GrantRow;
      // The step that spends the secret comes last, so that a failure before it leaves the secret good.
      await clients.markUsed(client.id);
      const accessToken = await accessTokens.forClient(grant.token, origin);
      return {
        client,
        user,
        accessToken,
        accessTokenExpiresAt: new Date(Date.now() + ACCESS_SECONDS * 1000),
        scope: scopesOf(grant.role),
        refreshToken: await (authorizationCode
          ? grants.redeem(grant)
          : grants.rotate(grant, body.refresh_token ?? "")),
      };
    },
  });
  const request = new OAuth2Server.Request({ method: "POST", headers, query: {}, body });
  const response = new OAuth2Server.Response();
  // `getClient` demands the secret of each client that has one.
  const requireClientAuthentication = { [body.grant_type ?? ""]: false };
  await server.token(request, response, { requireClientAuthentication }).catch(rethrow);
  return response.body;
}

function partiesTo(grant: GrantRow) {
  return { client: { id: grant.client, grants: GRANT_TYPES }, user: grant };
}
