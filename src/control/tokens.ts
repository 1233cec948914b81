import { createHmac, randomBytes } from "node:crypto";
import type { IssuedToken, NewToken, Token } from "../api/access.ts";
import { allows } from "../model/access.ts";
import { CairnError } from "../model/errors.ts";
import { isExclusion, splitGlobs } from "../model/glob.ts";
import { isWithinGlobs } from "../model/glob-lists.ts";
import { TOKEN_PREFIX } from "../model/secrets.ts";
import type { Database } from "../storage/database.ts";
import { upsert } from "../storage/inserts.ts";
import type { Tables } from "../storage/tables.ts";
import type { Repeatable } from "./answers.ts";
import { type AuditEntry, record } from "./audit.ts";
import { type Caller, hashToken } from "./caller.ts";
import { newId } from "./ids.ts";
import { describeTokens, isManagedBy, type NamedToken, namedTokens, ownedAmong } from "./managed-tokens.ts";
import { requireAgentName } from "./names.ts";
import type { Projects } from "./projects.ts";
import { projectsOf, withdraw } from "./token-projects.ts";

type TokenRow = Tables["tokens"];
type Details = AuditEntry["details"];

const DEFAULT_TTL_SECONDS = 12 * 3600;
/** Bounds the chain of agents that minted one another's tokens. */
const MAX_DELEGATIONS = 8;
/** For so long, a token's holder is told that it expired, and when. */
const EXPIRED_KEPT_MS = 30 * 24 * 3600 * 1000;

export function newSecret(): string {
  return TOKEN_PREFIX + randomBytes(32).toString("hex");
}

/** A person's own token: it never expires, and can do all that the person can in `projects`. */
export function personalTokenRow(secret: string, person: string, projects: string[] | null): TokenRow {
  return {
    id: newId(),
    hash: hashToken(secret),
    person,
    agent: null,
    via: null,
    parent: null,
    request: null,
    created_at: Date.now(),
    role: "owner",
    projects: projects && JSON.stringify(projects),
    paths: null,
    expires_at: null,
  };
}

export class Tokens {
  constructor(
    private readonly database: Database,
    private readonly projects: Projects,
  ) {}

  /** Mints an agent's token, which is never wider than the caller's and ends with it. `details` go into the audit log. */
  async create(
    caller: Caller,
    request: NewToken,
    { repeatable, details }: { repeatable?: Repeatable; details?: Details },
  ): Promise<IssuedToken> {
    const projects = await Promise.all(
      request.projects.map((name) => this.projects.access(caller, name, request.role)),
    );
    const role =
      request.role ?? (projects.every((project) => allows(project.role, "write")) ? "write" : "read");
    // Each use of a token is also held to its person's role in that project.
    for (const name of request.with ?? []) projects.push(await this.projects.access(caller, name));
    const ids = [...new Set(projects.map(({ id }) => id))];
    await requireAgentName(this.database, request.name, ids);
    const paths = narrowerPaths(caller.paths, request.paths);
    const expiresAtMs = Date.now() + (request.ttlSeconds ?? DEFAULT_TTL_SECONDS) * 1000;
    // Only a hash is stored, so a repeat can get the same secret only by deriving it again.
    const seed = repeatable?.seed ?? newSecret();
    const secretOf = (id: string) => TOKEN_PREFIX + createHmac("sha256", seed).update(id).digest("hex");
    const id = newId();
    const fresh: TokenRow = {
      ...personalTokenRow(secretOf(id), caller.personId, ids),
      id,
      request: repeatable?.id ?? null,
      agent: request.name,
      via: delegationChain(caller, request.name),
      parent: caller.parentTokenId,
      role,
      paths: paths && JSON.stringify(paths),
      expires_at:
        caller.actor.kind === "agent"
          ? Math.min(expiresAtMs, caller.expiresAtMs ?? expiresAtMs)
          : expiresAtMs,
    };
    const row = await this.database.transaction().execute(async (transaction) => {
      const inserting = upsert(transaction, "tokens", ["request"], fresh, { request: fresh.request });
      const kept = await inserting.returningAll().executeTakeFirstOrThrow();
      if (kept.id === id)
        await record(
          transaction,
          caller,
          ids,
          tokenEntry("token.create", { ...kept, name: request.name }, details),
        );
      return kept;
    });
    const [token] = await describeTokens(this.database, [
      { ...row, name: caller.actor.for ?? caller.actor.name },
    ]);
    return { ...(token as Token), token: secretOf(row.id) };
  }

  /** The tokens that it minted go with it. Another person's token loses the projects that the caller owns. */
  revoke(caller: Caller, id: string, details?: Details): Promise<void> {
    return this.database.transaction().execute(async (transaction) => {
      const named = namedTokens(transaction).where("tokens.id", "=", id);
      const managed = await named.where(isManagedBy(caller)).executeTakeFirst();
      if (managed) {
        await transaction.deleteFrom("tokens").where("id", "=", id).execute();
        return record(
          transaction,
          caller,
          projectsOf(managed) ?? [],
          tokenEntry("token.revoke", managed, details),
        );
      }
      const other = await named.executeTakeFirst();
      const projects = other ? await ownedAmong(transaction, caller, other) : [];
      if (!other || projects.length === 0) {
        throw new CairnError("not-found", "There is no such token that this one may revoke.", {
          hint: "Run `cairn token list`.",
        });
      }
      await withdraw(transaction, other, projects);
      await record(transaction, caller, projects, tokenEntry("token.revoke", other));
    });
  }

  /** Each run of an agent may leave a token behind, so expired ones would pile up. */
  async forgetExpired(): Promise<void> {
    await this.database
      .deleteFrom("tokens")
      .where("expires_at", "<", Date.now() - EXPIRED_KEPT_MS)
      .execute();
  }
}

function tokenEntry(action: string, { id, agent, name, role, paths }: NamedToken, details?: Details) {
  return {
    action,
    subject: agent ?? name,
    details: { id, role, ...(paths && { paths: JSON.parse(paths) }), ...details },
  };
}

/** Records who minted an agent's token, so that no agent can pass for another. */
function delegationChain({ actor }: Caller, name: string): string | null {
  if (actor.kind === "person") return null;
  if (actor.name === name) return actor.via ?? null;
  const chain = [...(actor.via?.split("/") ?? []), actor.name];
  if (chain.length <= MAX_DELEGATIONS) return chain.join("/");
  throw new CairnError("forbidden", `At most ${MAX_DELEGATIONS} tokens may be minted one from another.`, {
    hint: "Mint it with an earlier token.",
  });
}

/** Exclusions add up along a chain of tokens, and each is tried on every path written. */
const MAX_GLOBS = 100;

/** The paths of a token minted by one that holds `held`. It inherits every exclusion. */
function narrowerPaths(held: string[] | null, wanted: string[] | undefined): string[] | null {
  if (!held || !wanted) return wanted ?? held;
  const { included, excluded } = splitGlobs(held);
  const asked = wanted.filter((glob) => !isExclusion(glob));
  const wider = asked.find((glob) => !isWithinGlobs(glob, included) || isWithinGlobs(glob, excluded));
  if (wider !== undefined) {
    const message = `This token may write only ${held.join(", ")}, so it cannot grant ${wider}.`;
    throw new CairnError("forbidden", message, { hint: "Name the same paths, or ones inside them." });
  }
  const paths = [
    ...new Set([...(asked.length > 0 ? asked : included), ...[...held, ...wanted].filter(isExclusion)]),
  ];
  if (paths.length <= MAX_GLOBS) return paths;
  throw new CairnError(
    "invalid",
    `With the exclusions that it inherits, a token may have ${MAX_GLOBS} globs.`,
    {
      hint: "Name fewer, or mint it with an earlier token.",
    },
  );
}
