import { jwtVerify, SignJWT } from "jose";
import type { Grant } from "../model/access.ts";
import { CairnError } from "../model/errors.ts";

export interface Credential {
  grant: Grant;
  expiresAtMs: number;
}

/**
 * A client's credential is good only at a proxy, which checks that its token still stands. A replica takes only the proxy's.
 * The last two are for OAuth's access tokens, which hold only a token's id.
 */
export type Audience = "proxy" | "replica" | "tools" | `${string}/mcp`;

export interface SigningKey {
  id: number;
  secret: Uint8Array;
}

export interface SigningKeys {
  current(): Promise<SigningKey>;
  /** Undefined for a key that never was, or has been retired. */
  find(id: number): Promise<Uint8Array | undefined>;
}

export function isCredential(secret: string): boolean {
  return secret.split(".").length === 3;
}

export async function signCredential(
  { grant, expiresAtMs }: { grant: Pick<Grant, "tokenId">; expiresAtMs: number },
  audience: Audience,
  keys: SigningKeys,
): Promise<string> {
  const { id, secret } = await keys.current();
  return new SignJWT({ grant })
    .setProtectedHeader({ alg: "HS256", kid: String(id) })
    .setAudience(audience)
    .setExpirationTime(Math.ceil(expiresAtMs / 1000))
    .sign(secret);
}

export async function verifyCredential(
  signed: string,
  audience: Audience,
  keys: SigningKeys,
): Promise<Credential> {
  const keyFor = async ({ kid }: { kid?: string }) =>
    (await keys.find(Number(kid))) ?? Promise.reject(new Error("unknown key"));
  try {
    const { payload } = await jwtVerify<{ grant: Grant; exp: number }>(signed, keyFor, {
      algorithms: ["HS256"],
      audience,
    });
    return { grant: payload.grant, expiresAtMs: payload.exp * 1000 };
  } catch (cause) {
    if (cause instanceof CairnError) throw cause;
    const hint = "Get a new credential with your token, then try again.";
    throw new CairnError("unauthorized", "The credential has expired or is not valid.", { hint, cause });
  }
}
