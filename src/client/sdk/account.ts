import type { LinkPurpose, LinkUse, OneTimeLink, PasswordChange, Session } from "../../api/sign-in.ts";
import { type Connection, idempotencyKey } from "./http/connection.ts";

/** How a person gets into the web app. All but `link` and `setPassword` are for a browser, which keeps the cookie. */
export class Account {
  private readonly connection: Connection;

  constructor(connection: Connection) {
    this.connection = connection;
  }

  session(): Promise<Session> {
    return this.connection.json({ method: "GET", path: "/api/v1/session" });
  }

  signIn(name: string, password: string): Promise<unknown> {
    return this.send("POST", "/session", { name, password });
  }

  signOut(): Promise<unknown> {
    return this.send("DELETE", "/session");
  }

  /** Where to send the browser, to sign in by OpenID Connect. */
  startWithProvider(options: { invitation?: string; returnTo?: string } = {}): Promise<{ url: string }> {
    return this.send("POST", "/session/provider", options);
  }

  setPassword(change: PasswordChange): Promise<unknown> {
    return this.send("PUT", "/me/password", change);
  }

  /** A one-time link that signs this token's person in. */
  link(): Promise<OneTimeLink> {
    return this.send("POST", "/me/link");
  }

  linkPurpose(secret: string): Promise<LinkPurpose> {
    return this.send("POST", "/links/purpose", { secret });
  }

  useLink(use: LinkUse): Promise<unknown> {
    return this.send("POST", "/links/use", use);
  }

  private send<T>(method: string, route: string, json?: object): Promise<T> {
    return this.connection.json({ method, path: `/api/v1${route}`, json, headers: idempotencyKey() });
  }
}
