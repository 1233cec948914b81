import type { LinkPurpose } from "../../api/sign-in.ts";
import { withMethodsOf } from "./api-client.ts";

/** How a person gets into the web app. All but `link` and `setPassword` are for a browser, which keeps the cookie. */
export class Account extends withMethodsOf("cairn.account") {
  /** Signs in with a password. */
  signIn(name: string, password: string): Promise<void> {
    return this.call("signIn", { body: { name, password } });
  }

  /** What a one-time link is for. */
  linkPurpose(secret: string): Promise<LinkPurpose> {
    return this.call("readLinkPurpose", { body: { secret } });
  }
}
