// A grant is an agent's token whose own secret nobody has, so it is listed, narrowed and revoked like any other.
import { createHmac, randomBytes } from "node:crypto";
import type { Consent } from "../../api/oauth.ts";
import { allows } from "../../model/access.ts";
import { fallBackTo } from "../../model/errors.ts";
import { TOKEN_PREFIX } from "../../model/secrets.ts";
import type { Database } from "../../storage/database.ts";
import { insert } from "../../storage/inserts.ts";
import type { Tables } from "../../storage/tables.ts";
import { type Caller, findCaller, hashToken, hasNotExpired } from "../caller.ts";
import type { Projects } from "../projects.ts";
import { newSecret, type Tokens } from "../tokens.ts";
import { OAuthError } from "./errors.ts";

export type GrantRow = Tables["oauth_grants"] & Pick<Tables["tokens"], "role" | "expires_at">;

/** What an authorization code is bound to. */
export interface CodeRequest {
  clientId: string;
  redirectUri: string;
  codeChallenge: string;
  askedRole: Consent["role"];
}

const CODE_SECONDS = 300;
/** Each refresh starts it again. */
const IDLE_MS = 90 * 24 * 3600 * 1000;
/** For so long a refresh may be repeated, as by a client that lost the reply or sent two at once. */
const REPEAT_MS = 30_000;
/** All of a grant's refresh tokens start alike, so a spent one is recognised without being stored. */
const FAMILY_LENGTH = TOKEN_PREFIX.length + 32;

export class OAuthGrants {
  constructor(
    private readonly database: Database,
    private readonly projects: Projects,
    private readonly tokens: Tokens,
  ) {}

  /** Returns the authorization code. Unless that is exchanged, the grant expires with it. */
  async create(caller: Caller, consent: Consent, request: CodeRequest): Promise<string> {
    const held = await Promise.all(consent.projects.map((name) => this.projects.access(caller, name)));
    const mayWrite = request.askedRole === "write" && held.some((project) => allows(project.role, "write"));
    const role = mayWrite ? consent.role : "read";
    const { id } = await this.tokens.create(
      caller,
      { name: consent.name, role, projects: [], with: consent.projects, ttlSeconds: CODE_SECONDS },
      { details: { client: request.clientId, sentTo: new URL(request.redirectUri).host } },
    );
    const code = newSecret();
    await insert(this.database, "oauth_grants", {
      token: id,
      client: request.clientId,
      redirect_uri: request.redirectUri,
      code_hash: hashToken(code),
      code_challenge: request.codeChallenge,
      asked_role: request.askedRole,
    });
    return code;
  }

  findByTokenId(id: string): Promise<GrantRow | undefined> {
    return this.live().where("token", "=", id).executeTakeFirst();
  }

  findByCode(code: string): Promise<GrantRow | undefined> {
    return this.live().where("code_hash", "=", hashToken(code)).executeTakeFirst();
  }

  /** Spent tokens find their grant too. */
  findByRefreshToken(secret: string): Promise<GrantRow | undefined> {
    return this.live().where("family_hash", "=", familyHashOf(secret)).executeTakeFirst();
  }

  /** Spends the code, and returns the first refresh token. */
  async redeem(grant: GrantRow): Promise<string> {
    const first = newSecret();
    if (await this.replaceRefreshToken(grant, null, first, null)) return first;
    return this.endForReuse(grant, "authorization code");
  }

  /** Spends a refresh token, and returns the next. Only hashes are stored, so a repeat derives it again. */
  async rotate(grant: GrantRow, secret: string): Promise<string> {
    const salt = randomBytes(16).toString("hex");
    const next = successorOf(secret, salt);
    if (await this.replaceRefreshToken(grant, hashToken(secret), next, salt)) return next;
    const current = await this.findByRefreshToken(secret);
    const again = successorOf(secret, current?.salt ?? "");
    const isRepeat =
      current?.refresh_hash === hashToken(again) && Date.now() - Number(current.refreshed_at) < REPEAT_MS;
    return isRepeat ? again : this.endForReuse(grant, "refresh token");
  }

  /** The audit log shows the agent as revoking itself, with the reason. */
  async end(tokenId: string, reason: string): Promise<void> {
    await findCaller(this.database, "id", tokenId)
      .then((agent) => this.tokens.revoke(agent, tokenId, { reason }))
      .catch(fallBackTo(undefined, "unauthorized", "not-found"));
  }

  /** Two parties hold the secret, and there is no telling which is the client. */
  private async endForReuse({ token }: GrantRow, kind: string): Promise<never> {
    await this.end(token, `its ${kind} was used twice`);
    throw new OAuthError("invalid_grant", `The ${kind} has been used before, so the grant has ended.`);
  }

  /** A compare-and-swap, so that of several servers only one spends a secret. */
  private replaceRefreshToken(
    { token }: GrantRow,
    spentHash: string | null,
    next: string,
    salt: string | null,
  ) {
    const now = Date.now();
    return this.database.transaction().execute(async (transaction) => {
      // A revocation locks the token before its grant. The same order here avoids a deadlock.
      await transaction
        .updateTable("tokens")
        .set({ expires_at: now + IDLE_MS })
        .where("id", "=", token)
        .execute();
      const { numUpdatedRows } = await transaction
        .updateTable("oauth_grants")
        .set({ family_hash: familyHashOf(next), refresh_hash: hashToken(next), salt, refreshed_at: now })
        .where("token", "=", token)
        .where("refresh_hash", spentHash === null ? "is" : "=", spentHash)
        .executeTakeFirstOrThrow();
      return numUpdatedRows > 0;
    });
  }

  private live() {
    return this.database
      .selectFrom("oauth_grants")
      .innerJoin("tokens", "tokens.id", "oauth_grants.token")
      .selectAll("oauth_grants")
      .select(["tokens.role", "tokens.expires_at"])
      .where(hasNotExpired());
  }
}

function familyHashOf(secret: string): string {
  return hashToken(secret.slice(0, FAMILY_LENGTH));
}

function successorOf(secret: string, salt: string): string {
  return (
    secret.slice(0, FAMILY_LENGTH) + createHmac("sha256", salt).update(secret).digest("hex").slice(0, 32)
  );
}
