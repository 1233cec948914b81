// The steps that every change of a project's members is made of. Each takes the caller's transaction.

import { allows, type Role } from "../model/access.ts";
import type { Database } from "../storage/database.ts";
import { upsert } from "../storage/inserts.ts";
import type { Person } from "./caller.ts";
import { endInvitationsAbove, endInvitationsFrom } from "./invitations.ts";
import { requireMemberName } from "./names.ts";
import { findPerson } from "./people.ts";
import { withdrawFromPerson } from "./token-projects.ts";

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
  transaction: Database,
  project: string,
  person: Person,
  role: Role,
): Promise<void> {
  const held = await heldRole(transaction, project, person.id);
  if (!held && !person.isAdmin) {
    // A database from 0.1.0 may still hold tokens from an earlier membership, which must not work again.
    await withdrawFromPerson(transaction, person.id, project);
    await requireMemberName(transaction, person.name, project);
  }
  if (held && !allows(role, held) && !person.isAdmin) {
    await endInvitationsAbove(transaction, project, role);
    await endInvitationsFrom(transaction, project, person.id);
  }
  await upsert(
    transaction,
    "members",
    ["project", "person"],
    { project, person: person.id, role },
    { role },
  ).execute();
}

/** Whoever is removed by someone else may hold an invitation, so those end too. */
export async function removeMember(transaction: Database, project: string, person: Person): Promise<void> {
  await endMembership(transaction, project, person);
  if (!person.isAdmin) await endInvitationsAbove(transaction, project);
}

/** An admin keeps every project, member or not. */
export async function endMembership(transaction: Database, project: string, person: Person): Promise<void> {
  await transaction
    .deleteFrom("members")
    .where((row) => row.and({ project, person: person.id }))
    .execute();
  if (person.isAdmin) return;
  await withdrawFromPerson(transaction, person.id, project);
  await endInvitationsFrom(transaction, project, person.id);
}

/** Changes of one project's members take turns, or two owners could each remove the other. */
export async function lockMembers(transaction: Database, project: string): Promise<void> {
  await transaction
    .updateTable("projects")
    .set((row) => ({ kind: row.ref("kind") }))
    .where("id", "=", project)
    .execute();
}

export async function hasOwner(database: Database, project: string): Promise<boolean> {
  const owners = database
    .selectFrom("members")
    .select("person")
    .where((row) => row.and({ project, role: "owner" }));
  return (await owners.executeTakeFirst()) !== undefined;
}

export async function isOwner(database: Database, project: string, name: string): Promise<boolean> {
  const person = await findPerson(database, name);
  return (
    person !== undefined && (person.isAdmin || (await heldRole(database, project, person.id)) === "owner")
  );
}
