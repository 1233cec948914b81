import type { Role } from "../model/access.ts";
import type { AddedMember, Member } from "../model/api/access.ts";
import { CairnError } from "../model/errors.ts";
import type { Database } from "../storage/database.ts";
import { record } from "./audit.ts";
import type { Caller } from "./caller.ts";
import { addPerson, findPerson, hasOwnToken, signsIn } from "./people.ts";
import { newSecret, personalTokenRow } from "./tokens.ts";

export class Members {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  list(project: string): Promise<Member[]> {
    return this.database
      .selectFrom("members")
      .innerJoin("people", "people.id", "members.person")
      .select(["name", "role"])
      .where("project", "=", project)
      .orderBy("name_key")
      .execute();
  }

  /** Adds a member or changes a role. A person who has no way into the project gets a token. */
  set(caller: Caller, project: string, name: string, role: Role): Promise<AddedMember> {
    return this.changing(project, async (transaction) => {
      const known = await findPerson(transaction, name);
      const person = known?.id ?? (await addPerson(transaction, name, false));
      // How an admin lets someone back in who has forgotten their password.
      const isRescue = caller.isAdmin && (await heldRole(transaction, project, person)) === role;
      const hasWayIn =
        known?.admin ||
        (await hasOwnToken(transaction, person, project)) ||
        (!isRescue && (await signsIn(transaction, person)));
      await giveRole(transaction, project, person, role);
      const token = hasWayIn ? undefined : newSecret();
      // Whoever adds the person sees this token, so it must not reach projects that they cannot.
      const row = token && personalTokenRow(token, person, caller.isAdmin ? null : [project]);
      if (row) await transaction.insertInto("tokens").values(row).execute();
      const details = { role, ...(row && { token: row.id }) };
      await record(transaction, caller, {
        action: "member.set",
        subject: name,
        projects: [project],
        details,
      });
      return { name: known?.name ?? name, role, token };
    });
  }

  remove(caller: Caller, project: string, name: string): Promise<void> {
    return this.changing(project, async (transaction) => {
      const person = (await findPerson(transaction, name))?.id ?? "";
      const removal = transaction
        .deleteFrom("members")
        .where("project", "=", project)
        .where("person", "=", person);
      if ((await removal.executeTakeFirstOrThrow()).numDeletedRows === 0n) {
        throw new CairnError("not-found", `${name} is not a member.`, { hint: "Run `cairn member list`." });
      }
      await record(transaction, caller, { action: "member.remove", subject: name, projects: [project] });
    });
  }

  /** Changes of one project's members take turns, or two owners could each remove the other. */
  private changing<T>(project: string, change: (transaction: Database) => Promise<T>): Promise<T> {
    return this.database.transaction().execute(async (transaction) => {
      await transaction
        .updateTable("projects")
        .set((row) => ({ kind: row.ref("kind") }))
        .where("id", "=", project)
        .execute();
      const result = await change(transaction);
      await requireAnOwner(transaction, project);
      return result;
    });
  }
}

export async function heldRole(
  database: Database,
  project: string,
  person: string,
): Promise<Role | undefined> {
  const member = database
    .selectFrom("members")
    .select("role")
    .where((row) => row.and({ project, person }));
  return (await member.executeTakeFirst())?.role;
}

export async function giveRole(
  database: Database,
  project: string,
  person: string,
  role: Role,
): Promise<void> {
  await database
    .insertInto("members")
    .values({ project, person, role })
    .onConflict((conflict) => conflict.columns(["project", "person"]).doUpdateSet({ role }))
    .execute();
}

async function requireAnOwner(database: Database, project: string): Promise<void> {
  const owners = database
    .selectFrom("members")
    .select("person")
    .where("project", "=", project)
    .where("role", "=", "owner");
  if (await owners.executeTakeFirst()) return;
  throw new CairnError("invalid", "A project must keep an owner.", {
    hint: "Run `cairn member add NAME --role owner` first.",
  });
}
