// Which tokens a caller may see and end.
import { expressionBuilder } from "kysely";
import type { Token, TokenList } from "../api/access.ts";
import { allows } from "../model/access.ts";
import type { Database } from "../storage/database.ts";
import type { Tables } from "../storage/tables.ts";
import { type Caller, hasNotExpired } from "./caller.ts";
import type { ProjectAccess } from "./projects.ts";
import { isLimitedTo, projectsOf } from "./token-projects.ts";
import { peopleWithAccess, roleOf, visibleTo } from "./visibility.ts";

/** `name` is its person's. */
export type NamedToken = Tables["tokens"] & { name: string };

export function namedTokens(database: Database) {
  return database
    .selectFrom("tokens")
    .innerJoin("people", "people.id", "tokens.person")
    .selectAll("tokens")
    .select("people.name");
}

/** An admin manages every token, a person their own, and a limited token itself and those that it minted. */
export function isManagedBy(caller: Caller) {
  const row = expressionBuilder<Tables, "tokens">();
  if (caller.projects)
    return row.or([row("tokens.id", "=", caller.tokenId), row("tokens.parent", "=", caller.parentTokenId)]);
  return caller.isAdmin ? row.and([]) : row("tokens.person", "=", caller.personId);
}

/** The projects of a token that the caller owns, and may therefore take from it. */
export async function ownedAmong(database: Database, caller: Caller, token: NamedToken): Promise<string[]> {
  const ids = ["", ...(projectsOf(token) ?? [])];
  const seen = await visibleTo(database, caller).where("projects.id", "in", ids).execute();
  return seen.filter(({ role }) => roleOf(caller, role) === "owner").map(({ id }) => id);
}

/** The live tokens that the caller may revoke. An owner of `project` sees everybody's tokens for it, but not what else they reach. */
export async function listTokens(
  database: Database,
  caller: Caller,
  { project, after = "", limit }: { project?: ProjectAccess; after?: string; limit: number },
): Promise<TokenList> {
  let query = namedTokens(database).where(hasNotExpired()).where("tokens.id", ">", after);
  if (project?.role !== "owner") query = query.where(isManagedBy(caller));
  const holders = project && peopleWithAccess(database, [project.id]);
  if (holders)
    query = query.where(isLimitedTo(project.id)).where("tokens.person", "in", holders.select("people.id"));
  const rows = await query
    .orderBy("tokens.id")
    .limit(limit + 1)
    .execute();
  const members = await holders
    ?.select(["people.id", "members.role"])
    .where("people.admin", "=", 0)
    .execute();
  const roles = new Map(members?.map(({ id, role }) => [id, role]));
  const shown = rows.slice(0, limit).map((row) => {
    const held = roles.get(row.person);
    const isOthers = project && !caller.isAdmin && row.person !== caller.personId;
    const projects = isOthers ? JSON.stringify([project.id]) : row.projects;
    return { ...row, projects, role: held && allows(row.role, held) ? held : row.role };
  });
  const tokens = await describeTokens(database, shown);
  return { tokens, next: rows.length > limit ? tokens.at(-1)?.id : undefined };
}

export async function describeTokens(database: Database, rows: NamedToken[]): Promise<Token[]> {
  const ids = ["", ...new Set(rows.flatMap((row) => projectsOf(row) ?? []))];
  const projects = await database
    .selectFrom("projects")
    .select(["id", "name"])
    .where("id", "in", ids)
    .where("erase_at", "is", null)
    .execute();
  const names = new Map(projects.map(({ id, name }) => [id, name]));
  return rows.map((row) => ({
    id: row.id,
    name: row.agent ?? row.name,
    for: row.agent ? row.name : undefined,
    role: row.role,
    projects: projectsOf(row)?.flatMap((id) => names.get(id) ?? []) ?? null,
    paths: JSON.parse(row.paths ?? "null"),
    createdAt: new Date(row.created_at).toISOString(),
    expiresAt: row.expires_at === null ? null : new Date(row.expires_at).toISOString(),
  }));
}
