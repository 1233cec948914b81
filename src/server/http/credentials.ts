import type { IncomingMessage } from "node:http";
import { parse, serialize } from "hono/utils/cookie";
import { CairnError } from "../../model/errors.ts";
import { tokenIn } from "../../system/network/authorization.ts";

export const SESSION_COOKIE = "cairn_session";
/** Another site's page cannot send a custom header here, since no route allows it by CORS. */
const CSRF_HEADER = "x-cairn-csrf";

export function readCookie({ headers }: IncomingMessage, name: string): string | undefined {
  return parse(headers.cookie ?? "", name)[name];
}

/** `Lax` lets a link from elsewhere, and the return from a sign-in provider, arrive signed in. */
export function cookie(origin: string, name: string, value: string, maxAge: number): string {
  return serialize(name, value, {
    httpOnly: true,
    sameSite: "Lax",
    secure: origin.startsWith("https:"),
    path: "/",
    maxAge,
  });
}

/** A browser also sends the cookie when another site's page makes the request, so every write needs the CSRF header. */
export function sessionOf(message: IncomingMessage): string | undefined {
  const session = readCookie(message, SESSION_COOKIE);
  if (session && message.method !== "GET" && message.method !== "HEAD") requireCsrfHeader(message);
  return session;
}

export function requireCsrfHeader({ headers }: IncomingMessage): void {
  if (headers[CSRF_HEADER] !== undefined) return;
  throw new CairnError("forbidden", `A request from a browser needs the header ${CSRF_HEADER}.`, {
    hint: "Send it with any value, or use a token.",
  });
}

/** A bearer token, the password of Basic authentication, which is what Git sends, or a browser's session. */
export function secretOf(message: IncomingMessage): string {
  const given = tokenIn(message.headers.authorization) || sessionOf(message);
  if (given) return given;
  throw new CairnError("unauthorized", "The request has no token.", {
    hint: "Run `cairn login`, or send `Authorization: Bearer TOKEN`. For Git, the token is the password.",
  });
}
