import { randomBytes } from "node:crypto";
import type { LinkPurpose, LinkUse } from "../../api/sign-in.ts";
import { allows, type Role } from "../../model/access.ts";
import { CairnError } from "../../model/errors.ts";
import type { Database } from "../../storage/database.ts";
import { insert } from "../../storage/inserts.ts";
import { record } from "../audit.ts";
import {
  type Caller,
  findCaller,
  hashToken,
  isUnrestricted,
  isUnrestrictedAdmin,
  personOf,
} from "../caller.ts";
import { validLinks } from "../invitations.ts";
import { giveRole, heldRole } from "../membership.ts";
import { addPerson, findPerson } from "../people.ts";
import type { ProjectAccess } from "../projects.ts";
import { hashPassword, storePassword } from "./passwords.ts";
import { closeOtherSessions, openSession } from "./sessions.ts";

export interface IssuedLink {
  secret: string;
  expiresAtMs: number;
}

const HOUR_MS = 3600 * 1000;
const SIGN_IN_LIFE_MS = HOUR_MS;
const RESET_LIFE_MS = 24 * HOUR_MS;
const INVITATION_LIFE_MS = 7 * 24 * HOUR_MS;

/** Links that sign someone in to the web app, and links that invite someone to a project. Each works once. */
export class OneTimeLinks {
  constructor(private readonly database: Database) {}

  forSignIn(caller: Caller): Promise<IssuedLink> {
    if (caller.actor.kind === "agent" || caller.parentTokenId !== caller.tokenId) {
      throw new CairnError("forbidden", "Only a person's own token can sign in to the web app.", {
        hint: "Run `cairn login` with yours.",
      });
    }
    return issue(this.database, caller, SIGN_IN_LIFE_MS);
  }

  /** For a person who has forgotten their password. It is the one kind of link that rests on no token. */
  forReset(caller: Caller, name: string): Promise<IssuedLink> {
    if (!isUnrestrictedAdmin(caller)) {
      throw new CairnError("forbidden", "Only the server's admin may reset a password.", {
        hint: "Ask them for a link.",
      });
    }
    return this.database.transaction().execute(async (transaction) => {
      const person = await findPerson(transaction, name);
      if (!person || person.isAdmin) {
        throw new CairnError(
          person ? "invalid" : "not-found",
          person ? "An admin's password cannot be reset this way." : `Nobody here is called ${name}.`,
          {
            hint: person ? "Sign in with a link from `cairn web`." : "Run `cairn person list`.",
          },
        );
      }
      const links = transaction.deleteFrom("one_time_links").where("person", "=", person.id);
      await links.where("project", "is", null).execute();
      await record(transaction, caller, [], { action: "password.reset", subject: person.name });
      return issue(transaction, { personId: person.id, parentTokenId: null }, RESET_LIFE_MS);
    });
  }

  invite(caller: Caller, { id, name }: ProjectAccess, role: Role): Promise<IssuedLink> {
    return this.database.transaction().execute(async (transaction) => {
      const event = { action: "invitation.create", subject: name, details: { role } };
      await record(transaction, caller, [id], event);
      return issue(transaction, caller, INVITATION_LIFE_MS, { project: id, role });
    });
  }

  async purpose(secret: string): Promise<LinkPurpose> {
    const { from, projectName, role } = await findLink(this.database, secret);
    return { from, invitation: projectName && role ? { project: projectName, role } : null };
  }

  /** Returns a new session's token, unless `caller` is signed in and has only joined a project. */
  async use({ secret, newcomer }: LinkUse, caller?: Caller): Promise<string | undefined> {
    const { project, token } = await findLink(this.database, secret);
    const hash = project && newcomer ? await hashPassword(newcomer.password) : undefined;
    return this.database.transaction().execute(async (transaction) => {
      if (!project) {
        const { person } = await consume(transaction, secret);
        if (token) return openSession(transaction, person, await findCaller(transaction, "id", token));
        const session = await openSession(transaction, person);
        await transaction.deleteFrom("passwords").where("person", "=", person).execute();
        await closeOtherSessions(transaction, await findCaller(transaction, "hash", hashToken(session)));
        return session;
      }
      if (!newcomer || !hash) {
        if (caller && isUnrestricted(caller))
          return void (await acceptInvitation(transaction, secret, caller));
        throw new CairnError("invalid", "An invitation needs a person.", {
          hint: "Sign in first, or give a name and a password.",
        });
      }
      if (await findPerson(transaction, newcomer.name)) {
        throw new CairnError("exists", `Someone here is called ${newcomer.name} already.`, {
          hint: "Sign in, or choose another name.",
        });
      }
      const { id: person } = await addPerson(transaction, newcomer.name, false);
      await storePassword(transaction, person, hash);
      const session = await openSession(transaction, person);
      await acceptInvitation(transaction, secret, await findCaller(transaction, "hash", hashToken(session)));
      return session;
    });
  }
}

/** Never lowers the role of someone who is a member already. */
export async function acceptInvitation(transaction: Database, secret: string, caller: Caller): Promise<void> {
  const { project, role, from } = await consume(transaction, secret);
  if (!project || !role) throw linkGone();
  const held = await heldRole(transaction, project, caller.personId);
  if (held && allows(held, role)) return;
  await giveRole(transaction, project, personOf(caller), role);
  const event = { action: "invitation.accept", subject: caller.actor.name, details: { role, from } };
  await record(transaction, caller, [project], event);
}

async function issue(
  database: Database,
  by: Pick<Caller, "personId" | "parentTokenId">,
  lifeMs: number,
  to?: { project: string; role: Role },
) {
  const link = { person: by.personId, token: by.parentTokenId, ...to };
  const secret = randomBytes(32).toString("base64url");
  const expiresAtMs = Date.now() + lifeMs;
  await database.deleteFrom("one_time_links").where("expires_at", "<", Date.now()).execute();
  await insert(database, "one_time_links", { ...link, hash: hashToken(secret), expires_at: expiresAtMs });
  return { secret, expiresAtMs };
}

async function findLink(database: Database, secret: string) {
  const link = await validLinks(database)
    .leftJoin("projects", "projects.id", "link.project")
    .select("projects.name as projectName")
    .where("link.hash", "=", hashToken(secret))
    .executeTakeFirst();
  if (!link) throw linkGone();
  return link;
}

async function consume(transaction: Database, secret: string) {
  const link = await findLink(transaction, secret);
  const { numDeletedRows } = await transaction
    .deleteFrom("one_time_links")
    .where("hash", "=", link.hash)
    .executeTakeFirstOrThrow();
  if (numDeletedRows === 0n) throw linkGone();
  return link;
}

function linkGone(): CairnError {
  return new CairnError("not-found", "This link has been used or withdrawn, or has expired.", {
    hint: "Ask for a new one, or run `cairn web`.",
  });
}
