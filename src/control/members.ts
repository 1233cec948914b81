import type { AddedMember, Member } from "../api/members.ts";
import type { Role } from "../model/access.ts";
import { CairnError } from "../model/errors.ts";
import type { Database } from "../storage/database.ts";
import { insert } from "../storage/inserts.ts";
import { record } from "./audit.ts";
import { type Caller, type Person, personOf } from "./caller.ts";
import { endMembership, giveRole, hasOwner, heldRole, lockMembers, removeMember } from "./membership.ts";
import { addPerson, findPerson, hasOwnToken, signsIn } from "./people.ts";
import { newSecret, personalTokenRow } from "./tokens.ts";

export class Members {
  constructor(private readonly database: Database) {}

  list(project: string): Promise<Member[]> {
    return this.database
      .selectFrom("members")
      .innerJoin("people", "people.id", "members.person")
      .select(["name", "role"])
      .where("project", "=", project)
      .orderBy("name_key")
      .execute();
  }

  /** They own every project without being members. */
  async admins(): Promise<string[]> {
    const admins = this.database.selectFrom("people").select("name").where("admin", "=", 1);
    return (await admins.orderBy("name_key").execute()).map(({ name }) => name);
  }

  /** Adds a member or changes a role. A person who has no way into the project gets a token. */
  set(caller: Caller, project: string, name: string, role: Role): Promise<AddedMember> {
    return this.inTransaction(project, async (transaction) => {
      const person = (await findPerson(transaction, name)) ?? (await addPerson(transaction, name, false));
      // How an admin lets someone back in who has forgotten their password.
      const isAccountRecovery = caller.isAdmin && (await heldRole(transaction, project, person.id)) === role;
      await giveRole(transaction, project, person, role);
      const canSignIn =
        person.isAdmin ||
        (await hasOwnToken(transaction, person.id, project)) ||
        (!isAccountRecovery && (await signsIn(transaction, person.id)));
      const token = canSignIn ? undefined : newSecret();
      // Whoever adds the person sees this token, so it must not reach projects that they cannot.
      const row = token && personalTokenRow(token, person.id, caller.isAdmin ? null : [project]);
      if (row) await insert(transaction, "tokens", row);
      const details = { role, ...(row && { token: row.id }) };
      await record(transaction, caller, [project], { action: "member.set", subject: name, details });
      return { name: person.name, role, token };
    });
  }

  /** Unlike `set` it adds nobody, so a page that still lists a removed member cannot bring them back. */
  changeRole(caller: Caller, project: string, name: string, role: Role): Promise<Member> {
    return this.inTransaction(project, async (transaction) => {
      const person = await findMember(transaction, project, name);
      await giveRole(transaction, project, person, role);
      const event = { action: "member.set", subject: person.name, details: { role } };
      await record(transaction, caller, [project], event);
      return { name: person.name, role };
    });
  }

  remove(caller: Caller, project: string, name: string): Promise<void> {
    return this.inTransaction(project, async (transaction) => {
      const person = await findMember(transaction, project, name);
      await removeMember(transaction, project, person);
      await record(transaction, caller, [project], { action: "member.remove", subject: name });
    });
  }

  leave(caller: Caller, project: string): Promise<void> {
    if (caller.actor.kind === "agent") {
      throw new CairnError("forbidden", "An agent cannot take its person out of a project.", {
        hint: "Use the person's own token, or end this one with `cairn token revoke ID`.",
      });
    }
    return this.inTransaction(project, async (transaction) => {
      const { name } = await findMember(transaction, project, caller.actor.name);
      await endMembership(transaction, project, personOf(caller));
      await record(transaction, caller, [project], { action: "member.leave", subject: name });
    });
  }

  private inTransaction<T>(project: string, change: (transaction: Database) => Promise<T>): Promise<T> {
    return this.database.transaction().execute(async (transaction) => {
      await lockMembers(transaction, project);
      const result = await change(transaction);
      if (await hasOwner(transaction, project)) return result;
      throw new CairnError("invalid", "A project must keep an owner.", {
        hint: "Run `cairn member add NAME --role owner` first.",
      });
    });
  }
}

async function findMember(database: Database, project: string, name: string): Promise<Person> {
  const person = await findPerson(database, name);
  if (person && (await heldRole(database, project, person.id))) return person;
  const aside = person?.isAdmin ? " An admin has every project without being one." : "";
  throw new CairnError("not-found", `${name} is not a member.${aside}`, { hint: "Run `cairn member list`." });
}
