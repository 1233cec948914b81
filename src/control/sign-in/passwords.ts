import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { promisify } from "node:util";
import type { PasswordChange } from "../../api/sign-in.ts";
import { CairnError } from "../../model/errors.ts";
import { foldName } from "../../model/paths.ts";
import type { Database } from "../../storage/database.ts";
import { upsert } from "../../storage/inserts.ts";
import { record } from "../audit.ts";
import type { Caller } from "../caller.ts";
import { closeOtherSessions, openSession, requireUnrestricted } from "./sessions.ts";

/** The cheapest in memory of the settings that OWASP lists. A stored hash starts with `SCHEME`, so that they can change. */
const COST = { N: 2 ** 14, r: 8, p: 5 };
const SCHEME = "scrypt-14-8-5";

export class Passwords {
  constructor(private readonly database: Database) {}

  /** Returns a session's token. An unknown name takes as long, and gets the same answer, as a wrong password. */
  async signIn(name: string, password: string): Promise<string> {
    const known = this.database
      .selectFrom("passwords")
      .innerJoin("people", "people.id", "person")
      .select(["person", "hash"]);
    const row = await known.where("name_key", "=", foldName(name.trim())).executeTakeFirst();
    if ((await matches(password, row?.hash)) && row) return openSession(this.database, row.person);
    throw new CairnError("unauthorized", "The name or the password is wrong.", {
      hint: "Try again, or get a link with `cairn web`.",
    });
  }

  async isSet(caller: Caller): Promise<boolean> {
    return (await this.hashOf(caller)) !== undefined;
  }

  /** Ends the person's other sessions. Whoever came by a token need not give the current password, so a forgotten one can be reset. */
  async change(caller: Caller, { password, current = "" }: PasswordChange): Promise<void> {
    requireUnrestricted(caller);
    const before = await this.hashOf(caller);
    if (before && caller.parentTokenId === null && !(await matches(current, before))) {
      throw new CairnError("forbidden", "The current password is wrong.", {
        hint: "Try again, or sign in with a link from `cairn web`.",
      });
    }
    const hash = await hashPassword(password);
    await this.database.transaction().execute(async (transaction) => {
      await storePassword(transaction, caller.personId, hash);
      await closeOtherSessions(transaction, caller);
      await record(transaction, caller, [], { action: "password.set", subject: caller.actor.name });
    });
  }

  private async hashOf({ personId }: Caller): Promise<string | undefined> {
    const passwords = this.database.selectFrom("passwords").select("hash");
    return (await passwords.where("person", "=", personId).executeTakeFirst())?.hash;
  }
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString("hex");
  return [SCHEME, salt, (await derive(password, salt)).toString("hex")].join(":");
}

export async function storePassword(database: Database, person: string, hash: string): Promise<void> {
  await upsert(database, "passwords", ["person"], { person, hash }, { hash }).execute();
}

async function matches(password: string, stored = ""): Promise<boolean> {
  const [, salt = "", expected] = stored.split(":");
  const derived = await derive(password, salt);
  return expected !== undefined && timingSafeEqual(derived, Buffer.from(expected, "hex"));
}

function derive(password: string, salt: string): Promise<Buffer> {
  return promisify<string, string, number, object, Buffer>(scrypt)(
    password.normalize("NFKC"),
    salt,
    32,
    COST,
  );
}
