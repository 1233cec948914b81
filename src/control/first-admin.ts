import type { Database } from "../storage/database.ts";
import { insert } from "../storage/inserts.ts";
import { addPerson } from "./people.ts";
import { newSecret, personalTokenRow } from "./tokens.ts";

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
    const person = admin?.id ?? (await addPerson(transaction, name, true));
    await insert(transaction, "tokens", personalTokenRow(token, person, null));
    keep(token);
    return token;
  });
}
