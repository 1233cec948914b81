import { CairnError } from "../../model/errors.ts";
import type { Database } from "../../storage/database.ts";
import { insert } from "../../storage/inserts.ts";
import { type Caller, isUnrestricted } from "../caller.ts";
import { newSecret, personalTokenRow } from "../tokens.ts";

export const SESSION_SECONDS = 30 * 24 * 3600;

/** A session is a person's token that expires. One opened with another token is no wider, and ends with it. */
export async function openSession(database: Database, person: string, openedWith?: Caller): Promise<string> {
  const secret = newSecret();
  const row = personalTokenRow(secret, person, openedWith?.projects ?? null);
  const expires_at = Date.now() + SESSION_SECONDS * 1000;
  await insert(database, "tokens", { ...row, parent: openedWith?.parentTokenId ?? null, expires_at });
  return secret;
}

export async function closeSession(database: Database, caller: Caller): Promise<void> {
  await sessionsOf(database, caller).where("id", "=", caller.tokenId).execute();
}

export async function closeOtherSessions(database: Database, caller: Caller): Promise<void> {
  await sessionsOf(database, caller).where("id", "!=", caller.tokenId).execute();
}

/** A password or a linked identity opens all of a person's projects, so a narrower token may not set one. */
export function requireUnrestricted(caller: Caller): void {
  if (isUnrestricted(caller)) return;
  throw new CairnError(
    "forbidden",
    "This token is limited to its projects, and cannot change how its person signs in.",
    {
      hint: "Ask an owner for an invitation link.",
    },
  );
}

function sessionsOf(database: Database, { personId }: Caller) {
  return database
    .deleteFrom("tokens")
    .where("person", "=", personId)
    .where("agent", "is", null)
    .where("expires_at", "is not", null);
}
