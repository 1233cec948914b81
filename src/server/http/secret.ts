import type { IncomingMessage } from "node:http";
import { CairnError } from "../../model/errors.ts";
import { sessionOf } from "./cookies.ts";

/** A bearer token, the password of Basic authentication, which is what Git sends, or a browser's session. */
export function secretOf(message: IncomingMessage): string {
  const { headers } = message;
  const [, scheme, value = ""] = /^(bearer|basic) +(\S+)$/i.exec(headers.authorization ?? "") ?? [];
  const userAndPassword =
    scheme?.toLowerCase() === "basic" ? Buffer.from(value, "base64").toString() : undefined;
  const secret = userAndPassword?.replace(/^[^:]*:/, "") ?? value;
  const given = secret || sessionOf(message);
  if (given) return given;
  throw new CairnError("unauthorized", "The request has no token.", {
    hint: "Run `cairn login`, or send `Authorization: Bearer TOKEN`. For Git, the token is the password.",
  });
}
