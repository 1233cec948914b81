// What the authorization and token requests share: their parameters, and the library that checks them.
import OAuth2Server from "@node-oauth/oauth2-server";
import { resourceAt } from "./access-tokens.ts";
import { OAuthError } from "./errors.ts";

/** The library's type also demands the methods of the handlers that are not called. */
export function serverWith(
  model: Partial<OAuth2Server.AuthorizationCodeModel & OAuth2Server.RefreshTokenModel>,
) {
  return new OAuth2Server({ model: model as OAuth2Server.AuthorizationCodeModel, requirePKCE: true });
}

/** For a `catch`. The library wraps what its model throws. */
export function rethrow(error: unknown): never {
  if (!(error instanceof OAuth2Server.OAuthError)) throw error;
  if (error instanceof OAuth2Server.ServerError) throw error.inner ?? error;
  throw new OAuthError(error.name, `${error.message}.`);
}

/** Only `resource` may be given twice. */
export function singleValues(parameters: URLSearchParams): Record<string, string> {
  const names = [...parameters.keys()].filter((name) => name !== "resource");
  if (new Set(names).size < names.length)
    throw new OAuthError("invalid_request", "A parameter is given twice.");
  return Object.fromEntries(parameters);
}

/** The query of the MCP address only sets defaults, so it makes no other resource. Clients of 2025-03-26 name none. */
export function requireOwnResource(parameters: URLSearchParams, origin: string): void {
  const own = new URL(resourceAt(origin)).href;
  const isOwn = (given: string) => URL.canParse(given) && new URL(given).href.replace(/\?[^#]*/, "") === own;
  if (!parameters.getAll("resource").every(isOwn))
    throw new OAuthError(
      "invalid_target",
      `This server grants access only to ${own}.`,
      "Give the assistant that address.",
    );
}
