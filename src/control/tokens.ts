import { createHmac, randomBytes } from "node:crypto";
import { allows } from "../model/access.ts";
import type { IssuedToken, NewToken, Token, TokenList } from "../model/api/access.ts";
import { CairnError } from "../model/errors.ts";
import { isWithinScopes } from "../model/glob.ts";
import type { Repeatable } from "../model/repeatable.ts";
import { TOKEN_PREFIX } from "../model/secrets.ts";
import type { Database } from "../storage/database.ts";
import type { Tables } from "../storage/tables.ts";
import { record } from "./audit.ts";
import { type Caller, hashToken, hasNotExpired } from "./caller.ts";
import { newId } from "./ids.ts";
import type { Projects } from "./projects.ts";

type TokenRow = Tables["tokens"];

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
  const limits = {
    role: "owner",
    projects: projects && JSON.stringify(projects),
    paths: null,
    expires_at: null,
  } as const;
  return {
    id: newId(),
    hash: hashToken(secret),
    person,
    agent: null,
    via: null,
    parent: null,
    request: null,
    created_at: Date.now(),
    ...limits,
  };
}

export class Tokens {
  private readonly database: Database;
  private readonly projects: Projects;

  constructor(database: Database, projects: Projects) {
    this.database = database;
    this.projects = projects;
  }

  /** Mints an agent's token, which is never wider than the caller's and ends with it. */
  async create(caller: Caller, request: NewToken, repeatable?: Repeatable): Promise<IssuedToken> {
    const projects = await Promise.all(
      request.projects.map((name) => this.projects.access(caller, name, request.role)),
    );
    const role =
      request.role ?? (projects.every((project) => allows(project.role, "write")) ? "write" : "read");
    // Each use of a token is also held to its person's role in that project.
    for (const name of request.with ?? []) projects.push(await this.projects.access(caller, name));
    const paths = narrowerPaths(caller.paths, request.paths);
    const expiresAtMs = Date.now() + (request.ttlSeconds ?? DEFAULT_TTL_SECONDS) * 1000;
    // Only a hash is stored, so a repeat can get the same secret only by deriving it again.
    const seed = repeatable?.seed ?? newSecret();
    const secretOf = (id: string) => TOKEN_PREFIX + createHmac("sha256", seed).update(id).digest("hex");
    const id = newId();
    const fresh: TokenRow = {
      ...personalTokenRow(secretOf(id), caller.personId, [...new Set(projects.map(({ id }) => id))]),
      id,
      request: repeatable?.id ?? null,
      agent: request.name,
      via: delegationChain(caller, request.name),
      parent: caller.lastingTokenId,
      role,
      paths: paths && JSON.stringify(paths),
      expires_at:
        caller.actor.kind === "agent"
          ? Math.min(expiresAtMs, caller.expiresAtMs ?? expiresAtMs)
          : expiresAtMs,
    };
    const row = await this.database.transaction().execute(async (transaction) => {
      const kept = await transaction
        .insertInto("tokens")
        .values(fresh)
        .onConflict((conflict) => conflict.column("request").doUpdateSet({ request: fresh.request }))
        .returningAll()
        .executeTakeFirstOrThrow();
      if (kept.id === id)
        await record(transaction, caller, deed("token.create", { ...kept, name: request.name }));
      return kept;
    });
    const [token] = await this.describe([{ ...row, name: caller.actor.for ?? caller.actor.name }]);
    return { ...(token as Token), token: secretOf(row.id) };
  }

  /** The live tokens that the caller may revoke. */
  async list(caller: Caller, page: { project?: string; after?: string; limit: number }): Promise<TokenList> {
    const project = page.project === undefined ? undefined : await this.projects.access(caller, page.project);
    const rows = await this.managedBy(caller)
      .where(hasNotExpired())
      .$if(project !== undefined, (query) => query.where("tokens.projects", "like", `%${project?.id}%`))
      .where("tokens.id", ">", page.after ?? "")
      .orderBy("tokens.id")
      .limit(page.limit + 1)
      .execute();
    const tokens = await this.describe(rows.slice(0, page.limit));
    return { tokens, next: rows.length > page.limit ? tokens.at(-1)?.id : undefined };
  }

  /** The tokens that it minted go with it. */
  async revoke(caller: Caller, id: string): Promise<void> {
    const row = await this.managedBy(caller).where("tokens.id", "=", id).executeTakeFirst();
    if (!row) {
      throw new CairnError("not-found", "There is no such token that this one may revoke.", {
        hint: "Run `cairn token list`.",
      });
    }
    await this.database.transaction().execute(async (transaction) => {
      await transaction.deleteFrom("tokens").where("id", "=", id).execute();
      await record(transaction, caller, deed("token.revoke", row));
    });
  }

  /** Every run of an agent may leave one. */
  async forgetExpired(): Promise<void> {
    await this.database
      .deleteFrom("tokens")
      .where("expires_at", "<", Date.now() - EXPIRED_KEPT_MS)
      .execute();
  }

  /** An admin manages every token, a person their own, and a limited token itself and those that it minted. */
  private managedBy(caller: Caller) {
    const tokens = this.database
      .selectFrom("tokens")
      .innerJoin("people", "people.id", "tokens.person")
      .selectAll("tokens")
      .select("people.name");
    if (caller.projects)
      return tokens.where((row) =>
        row.or([row("tokens.id", "=", caller.tokenId), row("parent", "=", caller.lastingTokenId)]),
      );
    return caller.isAdmin ? tokens : tokens.where("person", "=", caller.personId);
  }

  private async describe(rows: (TokenRow & { name: string })[]): Promise<Token[]> {
    const scopes = rows.map((row): string[] | null => JSON.parse(row.projects ?? "null"));
    const ids = ["", ...new Set(scopes.flatMap((scope) => scope ?? []))];
    const projects = await this.database
      .selectFrom("projects")
      .select(["id", "name"])
      .where("id", "in", ids)
      .execute();
    const names = new Map(projects.map(({ id, name }) => [id, name]));
    return rows.map((row, index) => ({
      id: row.id,
      name: row.agent ?? row.name,
      for: row.agent ? row.name : undefined,
      role: row.role,
      projects: scopes[index]?.flatMap((id) => names.get(id) ?? []) ?? null,
      paths: JSON.parse(row.paths ?? "null"),
      createdAt: new Date(row.created_at).toISOString(),
      expiresAt: row.expires_at === null ? null : new Date(row.expires_at).toISOString(),
    }));
  }
}

function deed(action: string, { id, agent, name, role, projects, paths }: TokenRow & { name: string }) {
  return {
    action,
    subject: agent ?? name,
    projects: JSON.parse(projects ?? "[]"),
    details: { id, role, ...(paths && { paths: JSON.parse(paths) }) },
  };
}

function narrowerPaths(held: string[] | null, wanted: string[] | undefined): string[] | null {
  if (!held || !wanted) return wanted ?? held;
  const wider = wanted.find((scope) => !isWithinScopes(scope, held));
  if (wider === undefined) return wanted;
  throw new CairnError(
    "forbidden",
    `This token may write only ${held.join(", ")}, so it cannot grant ${wider}.`,
    {
      hint: "Name the same paths, or ones inside them.",
    },
  );
}

/** Records who minted an agent's token, so that no agent can pass for another. */
function delegationChain({ actor }: Caller, name: string): string | null {
  if (actor.kind === "person") return null;
  if (actor.name === name) return actor.via ?? null;
  const chain = [...(actor.via?.split("/") ?? []), actor.name];
  if (chain.length <= MAX_DELEGATIONS) return chain.join("/");
  throw new CairnError("forbidden", `Tokens may be handed down ${MAX_DELEGATIONS} times.`, {
    hint: "Mint it with an earlier token.",
  });
}
