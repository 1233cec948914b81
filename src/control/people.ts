import { foldName } from "../model/paths.ts";
import type { Database } from "../storage/database.ts";
import { insert } from "../storage/inserts.ts";
import type { Person } from "./caller.ts";
import { newId } from "./ids.ts";

export async function addPerson(database: Database, name: string, isAdmin: boolean): Promise<Person> {
  const id = newId();
  const row = { id, name, name_key: foldName(name), admin: isAdmin ? 1 : 0, created_at: Date.now() } as const;
  await insert(database, "people", row);
  return { id, name, isAdmin };
}

export async function findPerson(database: Database, name: string): Promise<Person | undefined> {
  const row = await database
    .selectFrom("people")
    .select(["id", "name", "admin"])
    .where("name_key", "=", foldName(name))
    .executeTakeFirst();
  return row && { id: row.id, name: row.name, isAdmin: row.admin === 1 };
}

/** Whether they hold a token for the project that never expires. Agents' tokens and browser sessions expire, so they do not count. */
export async function hasOwnToken(database: Database, person: string, project: string): Promise<boolean> {
  const own = database
    .selectFrom("tokens")
    .select("projects")
    .where("person", "=", person)
    .where("expires_at", "is", null);
  return (await own.execute()).some(({ projects }) => projects === null || projects.includes(project));
}

/** Whether they have a password, or an account with the provider. */
export async function signsIn(database: Database, person: string): Promise<boolean> {
  const rowIn = (table: "passwords" | "identities") =>
    database.selectFrom(table).select("person").where("person", "=", person);
  return (await rowIn("passwords").union(rowIn("identities")).executeTakeFirst()) !== undefined;
}
