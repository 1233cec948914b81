// The one rule of who sees a project: its members and every admin, as far as their token reaches.
import { allows, type Role } from "../model/access.ts";
import { CairnError } from "../model/errors.ts";
import { type Database, inBatches } from "../storage/database.ts";
import { type Caller, hasNotExpired, isUnrestrictedAdmin } from "./caller.ts";

/** Each person with each project that they may see, and their membership if they have one. */
function visiblePairs(database: Database, { deleted = false } = {}) {
  return database
    .selectFrom("people")
    .innerJoin("projects", (join) => join.onTrue())
    .leftJoin("members", (join) =>
      join.onRef("members.project", "=", "projects.id").onRef("members.person", "=", "people.id"),
    )
    .where("projects.erase_at", deleted ? "is not" : "is", null)
    .where((row) => row.or([row("people.admin", "=", 1), row("members.role", "is not", null)]));
}

/** With `deleted`, the deleted projects that are still kept, and no others. */
export function visibleTo(database: Database, caller: Caller, which: { deleted?: boolean } = {}) {
  return (
    visiblePairs(database, which)
      .select(["projects.id", "projects.name", "kind", "cell", "projects.created_at", "role"])
      .where("people.id", "=", caller.personId)
      // It follows from the rule, and lets the database start from the memberships instead of from all projects.
      .$if(!caller.isAdmin, (query) => query.where("members.person", "=", caller.personId))
      .$if(caller.projects !== null, (query) => query.where("projects.id", "in", caller.projects ?? []))
  );
}

/** The deleted projects with this name or id, newest first. */
export function deletedAs(database: Database, caller: Caller, nameOrId: string) {
  return visibleTo(database, caller, { deleted: true })
    .where((row) =>
      row.or([
        row("projects.id", "=", nameOrId),
        row(row.fn("lower", ["projects.name"]), "=", nameOrId.toLowerCase()),
      ]),
    )
    .orderBy("projects.deleted_at", "desc");
}

/** A project that the caller may not see looks like one that does not exist. Only an admin, who sees all, gets `not-found`. */
export function noSuchProject(
  caller: Caller,
  name: string,
  { isDeleted = false, hint }: { isDeleted?: boolean; hint?: string } = {},
): CairnError {
  const detail = `There is no ${isDeleted ? "deleted " : ""}project ${JSON.stringify(name)} that this token can see.`;
  hint ??= isDeleted
    ? "Run `cairn projects --deleted`."
    : "Run `cairn projects`, or ask an owner for access.";
  return new CairnError(isUnrestrictedAdmin(caller) ? "not-found" : "forbidden", detail, {
    status: 404,
    hint,
  });
}

/** Those of the tokens that may still read the project. Live feeds check all their readers with one query. */
export async function tokensWithAccess(
  database: Database,
  project: string,
  tokenIds: string[],
): Promise<Set<string>> {
  const valid = visiblePairs(database)
    .innerJoin("tokens", "tokens.person", "people.id")
    .select("tokens.id")
    .where("projects.id", "=", project)
    .where(hasNotExpired());
  const ids = new Set<string>();
  for (const batch of inBatches(tokenIds))
    for (const { id } of await valid.where("tokens.id", "in", batch).execute()) ids.add(id);
  return ids;
}

/** The lesser of what the person is and what the token allows. An admin owns every project. */
export function roleOf(caller: Caller, membership: Role | null): Role {
  const held = caller.isAdmin ? "owner" : (membership ?? "read");
  return allows(held, caller.role) ? caller.role : held;
}

/** Each person who may see one of these projects, once for each. */
export function peopleWithAccess(database: Database, projects: string[]) {
  return visiblePairs(database).where("projects.id", "in", projects);
}
