import type { PersonList } from "../api/members.ts";
import { CairnError } from "../model/errors.ts";
import { foldName } from "../model/paths.ts";
import type { Database } from "../storage/database.ts";
import { insert } from "../storage/inserts.ts";
import { record } from "./audit.ts";
import { type Caller, isUnrestrictedAdmin, personOf } from "./caller.ts";
import { giveRole, hasOwner, lockMembers, removeMember } from "./membership.ts";
import { addPerson, findPerson } from "./people.ts";
import { newSecret, personalTokenRow } from "./tokens.ts";

const UNLINKED = "Whoever linked it has been removed. An owner of both can run `cairn source add` again.";

/** Everyone on the server, for its admin. */
export class PeopleAdmin {
  constructor(private readonly database: Database) {}

  async list(caller: Caller, { after = "", limit }: { after?: string; limit: number }): Promise<PersonList> {
    requireAdmin(caller);
    const rows = await this.database
      .selectFrom("people")
      .selectAll()
      .where("name_key", ">", foldName(after))
      .orderBy("name_key")
      .limit(limit + 1)
      .execute();
    const page = rows.slice(0, limit);
    const held = await memberships(this.database, ["", ...page.map(({ id }) => id)]);
    const people = page.map(({ id, name, admin, created_at }) => ({
      name,
      admin: admin === 1,
      projects: held
        .filter(({ person, erase_at }) => person === id && !erase_at)
        .map(({ name, role }) => ({ name, role })),
      createdAt: new Date(created_at).toISOString(),
    }));
    return { people, next: rows.length > limit ? people.at(-1)?.name : undefined };
  }

  /** Their tokens, sessions, password and links go with their row. The admin takes over what they alone owned. */
  remove(caller: Caller, name: string): Promise<void> {
    requireAdmin(caller);
    return this.database.transaction().execute(async (transaction) => {
      const person = await findPerson(transaction, name);
      if (!person)
        throw new CairnError("not-found", `Nobody here is called ${name}.`, {
          hint: "Run `cairn person list`.",
        });
      if (person.isAdmin) {
        throw new CairnError("invalid", "The server must keep its admin.", {
          hint: "To shut out whoever holds an admin's token, run `cairn token revoke ID`.",
        });
      }
      const projects = (await memberships(transaction, [person.id])).map(({ project }) => project);
      for (const project of projects) {
        await lockMembers(transaction, project);
        await removeMember(transaction, project, person);
        if (await hasOwner(transaction, project)) continue;
        await giveRole(transaction, project, personOf(caller), "owner");
        const details = { role: "owner" };
        const event = { action: "member.set", subject: caller.actor.name, details };
        await record(transaction, caller, [project], event);
      }
      // The wiki keeps its place in the source, and waits for another owner to link it again.
      await transaction
        .updateTable("sources")
        .set({ person: null, lease: null, failure: UNLINKED })
        .where("person", "=", person.id)
        .execute();
      await transaction.deleteFrom("people").where("id", "=", person.id).execute();
      await record(transaction, caller, projects, { action: "person.remove", subject: person.name });
    });
  }
}

function memberships(database: Database, people: string[]) {
  return database
    .selectFrom("members")
    .innerJoin("projects", "projects.id", "members.project")
    .select(["members.person", "members.project", "members.role", "projects.name", "projects.erase_at"])
    .where("members.person", "in", people)
    .orderBy("projects.name_key")
    .execute();
}

function requireAdmin(caller: Caller): void {
  if (isUnrestrictedAdmin(caller)) return;
  throw new CairnError("forbidden", "Only the server's admin may list and remove its people.", {
    hint: "For one project, run `cairn member list`.",
  });
}

/**
 * Gives the database an admin with a token, if it lacks one. `keep` stores the token
 * before the transaction commits, so that a crash cannot leave an admin whom nobody can be.
 */
export function ensureAdmin(
  database: Database,
  name: string,
  keep: (token: string) => void,
): Promise<string | undefined> {
  return database.transaction().execute(async (transaction) => {
    // Servers that start together take turns here.
    await transaction
      .updateTable("signing_keys")
      .set((row) => ({ id: row.ref("id") }))
      .execute();
    const admin = await transaction
      .selectFrom("people")
      .select("id")
      .where("admin", "=", 1)
      .executeTakeFirst();
    const ownTokens = transaction.selectFrom("tokens").select("id").where("expires_at", "is", null);
    if (admin && (await ownTokens.where("person", "=", admin.id).executeTakeFirst())) return undefined;
    const token = newSecret();
    const person = admin?.id ?? (await addPerson(transaction, name, true)).id;
    await insert(transaction, "tokens", personalTokenRow(token, person, null));
    keep(token);
    return token;
  });
}
