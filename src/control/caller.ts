import { hash } from "node:crypto";
import { expressionBuilder } from "kysely";
import type { Actor, Role } from "../model/access.ts";
import { CairnError } from "../model/errors.ts";
import type { Database } from "../storage/database.ts";
import type { Tables } from "../storage/tables.ts";

export interface Person {
  id: string;
  name: string;
  isAdmin: boolean;
}

/** Who holds a token, and the most that the token allows. Membership may allow less. */
export interface Caller {
  tokenId: string;
  /** The parent of the tokens and links that this caller makes: revoking it ends them. They must outlive a browser's session, so a session passes on its own parent, if it has one. */
  parentTokenId: string | null;
  personId: string;
  isAdmin: boolean;
  actor: Actor;
  role: Role;
  /** Project ids. Null is every project of its person. */
  projects: string[] | null;
  paths: string[] | null;
  expiresAtMs: number | null;
  /** The request's `PROJECT_IDS_HEADER`. It only picks among the projects that the caller may see. */
  projectIds?: string;
}

/** Whether the token is a person's own, and opens all their projects. An agent's is always limited to some. */
export function isUnrestricted({ projects }: Caller): boolean {
  return projects === null;
}

export function isUnrestrictedAdmin(caller: Caller): boolean {
  return caller.isAdmin && isUnrestricted(caller);
}

export function personOf({ personId, actor, isAdmin }: Caller): Person {
  return { id: personId, name: actor.for ?? actor.name, isAdmin };
}

/** Tokens are long and random, so a plain hash is enough. */
export function hashToken(token: string): string {
  return hash("sha256", token);
}

/** For a query on tokens. */
export function hasNotExpired() {
  const row = expressionBuilder<Tables, "tokens">();
  return row.or([row("tokens.expires_at", "is", null), row("tokens.expires_at", ">", Date.now())]);
}

export async function findCaller(database: Database, by: "hash" | "id", value: string): Promise<Caller> {
  const row = await database
    .selectFrom("tokens")
    .innerJoin("people", "people.id", "tokens.person")
    .selectAll("tokens")
    .select(["people.name", "people.admin"])
    .where(`tokens.${by}`, "=", value)
    .executeTakeFirst();
  const hint = "Get a new token, then set CAIRN_TOKEN or run `cairn login`.";
  if (!row) throw new CairnError("unauthorized", "The token is unknown or has been revoked.", { hint });
  if (row.expires_at !== null && row.expires_at <= Date.now()) {
    throw new CairnError("unauthorized", `The token expired at ${new Date(row.expires_at).toISOString()}.`, {
      hint,
    });
  }
  return {
    tokenId: row.id,
    parentTokenId: row.agent === null && row.expires_at !== null ? row.parent : row.id,
    personId: row.person,
    isAdmin: row.admin === 1,
    actor: row.agent
      ? { name: row.agent, kind: "agent", for: row.name, via: row.via ?? undefined }
      : { name: row.name, kind: "person" },
    role: row.role,
    projects: JSON.parse(row.projects ?? "null"),
    paths: JSON.parse(row.paths ?? "null"),
    expiresAtMs: row.expires_at,
  };
}
