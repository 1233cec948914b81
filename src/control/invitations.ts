// Invitations that nobody has used yet. `OneTimeLinks` makes and spends them.

import type { Invitation } from "../api/members.ts";
import { allows, ROLES, type Role } from "../model/access.ts";
import { CairnError } from "../model/errors.ts";
import type { Database } from "../storage/database.ts";
import { record } from "./audit.ts";
import type { Caller } from "./caller.ts";

/** An id is the start of the secret's hash, which opens nothing. */
const ID_LENGTH = 20;

/** An invitation holds only while its maker is an owner. */
export function validLinks(database: Database) {
  return database
    .selectFrom("one_time_links as link")
    .innerJoin("people", "people.id", "link.person")
    .leftJoin("members", (join) =>
      join.onRef("members.project", "=", "link.project").onRef("members.person", "=", "link.person"),
    )
    .selectAll("link")
    .select("people.name as from")
    .where("link.expires_at", ">", Date.now())
    .where((row) =>
      row.or([
        row("link.project", "is", null),
        row("people.admin", "=", 1),
        row("members.role", "=", "owner"),
      ]),
    );
}

export async function listInvitations(database: Database, project: string): Promise<Invitation[]> {
  const links = await validLinks(database)
    .where("link.project", "=", project)
    .orderBy("link.expires_at")
    .execute();
  return links.map(({ hash, role, from, expires_at }) => ({
    id: hash.slice(0, ID_LENGTH),
    role: role as Role,
    from,
    expiresAt: new Date(expires_at).toISOString(),
  }));
}

export function revokeInvitation(database: Database, caller: Caller, project: string, id: string) {
  return database.transaction().execute(async (transaction) => {
    const found = (await listInvitations(transaction, project)).find((invitation) => invitation.id === id);
    if (!found)
      throw new CairnError("not-found", "This project has no such open invitation.", {
        hint: "Run `cairn member list`.",
      });
    await invitationsTo(transaction, project).where("hash", "like", `${id}%`).execute();
    const details = { id, role: found.role };
    const event = { action: "invitation.revoke", subject: found.from, details };
    await record(transaction, caller, [project], event);
  });
}

/**
 * Whoever holds a link can use it, under any name. So when a member is demoted to the role `left`, or removed,
 * every invitation to a higher role must end too.
 */
export async function endInvitationsAbove(
  transaction: Database,
  project: string,
  left?: Role,
): Promise<void> {
  const higher = ROLES.filter((role) => !left || !allows(left, role));
  if (higher.length > 0) await invitationsTo(transaction, project).where("role", "in", higher).execute();
}

/** They would otherwise work again if their maker ever came back as an owner. */
export async function endInvitationsFrom(
  transaction: Database,
  project: string,
  person: string,
): Promise<void> {
  await invitationsTo(transaction, project).where("person", "=", person).execute();
}

function invitationsTo(database: Database, project: string) {
  return database.deleteFrom("one_time_links").where("project", "=", project);
}
