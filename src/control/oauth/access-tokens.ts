import { type Audience, type SigningKeys, signCredential, verifyCredential } from "../../api/credential.ts";
import { CairnError, fallBackTo } from "../../model/errors.ts";

export const ACCESS_SECONDS = 3600;

const TOOLS_PREFIX = "tools-";

/** What OAuth calls the resource: the one address at which an access token is good. */
export function resourceAt(origin: string): `${string}/mcp` {
  return `${origin}/mcp`;
}

export function isToolsToken(secret: string): boolean {
  return secret.startsWith(TOOLS_PREFIX);
}

/** Signed stand-ins for a grant's token. They are not stored, and each use looks that token up, so they end with it. */
export class AccessTokens {
  constructor(private readonly keys: SigningKeys) {}

  forClient(tokenId: string, origin: string): Promise<string> {
    return this.sign(tokenId, resourceAt(origin));
  }

  /** The MCP tools call the HTTP API, which takes no client's access token. This one never leaves the servers. */
  async forTools(tokenId: string): Promise<string> {
    return TOOLS_PREFIX + (await this.sign(tokenId, "tools"));
  }

  /** The id of the token behind a client's access token, unless that has expired or is for another address. */
  findForClient(secret: string, origin: string): Promise<string | undefined> {
    return this.verify(secret, resourceAt(origin)).catch(fallBackTo(undefined, "unauthorized"));
  }

  async verifyForClient(secret: string, origin: string): Promise<string> {
    const tokenId = await this.findForClient(secret, origin);
    if (tokenId) return tokenId;
    throw new CairnError("unauthorized", "The access token has expired, or is not for this address.", {
      hint: "Refresh it, or connect again.",
    });
  }

  verifyForTools(secret: string): Promise<string> {
    return this.verify(secret.slice(TOOLS_PREFIX.length), "tools");
  }

  private sign(tokenId: string, audience: Audience): Promise<string> {
    const expiresAtMs = Date.now() + ACCESS_SECONDS * 1000;
    return signCredential({ grant: { tokenId }, expiresAtMs }, audience, this.keys);
  }

  private async verify(secret: string, audience: Audience): Promise<string> {
    return (await verifyCredential(secret, audience, this.keys)).grant.tokenId;
  }
}
