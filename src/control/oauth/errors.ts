import { CairnError } from "../../model/errors.ts";

/** A refusal that an OAuth client reads by its standard code, such as `invalid_grant`. */
export class OAuthError extends CairnError {
  constructor(
    readonly oauthCode: string,
    detail: string,
    hint = "Remove this server from the assistant, and add it again.",
  ) {
    // A 401 makes a client register again.
    super("invalid", detail, { hint, status: oauthCode === "invalid_client" ? 401 : 400 });
  }
}
