// A backup still holds the access that was revoked, and the files that were purged, after it was taken.
// These functions change the restore's private copy of its database, before any of it reaches the new storage.
import { expressionBuilder } from "kysely";
import { CairnError, firstFew } from "../../model/errors.ts";
import type { AnyDatabase, Database } from "../../storage/database.ts";
import { insertIfAbsent } from "../../storage/inserts.ts";
import type { Manifest } from "./manifest.ts";
import { withNewerDatabase } from "./open-backup.ts";
import { projectsIn, type Storage } from "./storage.ts";

export interface RevocationOptions {
  /** Where the server's newer database is. By default, where the backup was taken from. */
  newer?: string;
  /** Brings back all access as it was, and looks for no newer database. */
  keepAccess?: boolean;
  /** Ends every token, session and invitation. */
  endTokens?: boolean;
  /** Restores projects although files have been purged from them since. */
  withPurged?: boolean;
}

/** What the newer database showed. */
export interface Revocations {
  /** For each table, how many rows were left out or changed. */
  applied: Record<string, number>;
  /** The projects whose purged files are back. */
  purged: string[];
}

/** The tables that grant access: the columns that identify a row, and those that may have changed since. */
const GRANTS: Record<string, { key: string[]; values?: string[] }> = {
  tokens: { key: ["id"], values: ["projects", "expires_at"] },
  // A refresh token that has been spent stays spent, and the one that the client now holds works.
  oauth_grants: { key: ["token"], values: ["family_hash", "refresh_hash", "salt", "refreshed_at"] },
  members: { key: ["project", "person"], values: ["role"] },
  passwords: { key: ["person"], values: ["hash"] },
  identities: { key: ["subject", "person"] },
  one_time_links: { key: ["hash"] },
  sources: { key: ["id"] },
  people: { key: ["id"] },
};

/**
 * Undefined when no newer database was read. `restoredControl` is the control plane that the restore of another
 * cell has already put in place. It has the purges and removed webhooks that that restore saw, for every cell.
 */
export async function applyRevocations(
  backup: Storage,
  { startedAt, database }: Manifest,
  { newer, keepAccess, endTokens, withPurged }: RevocationOptions,
  restoredControl?: Database,
): Promise<Revocations | undefined> {
  if (keepAccess && (newer || endTokens))
    throw new CairnError("invalid", "--keep-access excludes --newer and --end-tokens.", {
      hint: "Give only one.",
    });
  if (keepAccess) return undefined;
  const location = newer ?? database;
  const follow = (later: Database) => followNewer(backup, later);
  let found = location ? await withNewerDatabase(location, backup.controlDatabase, follow) : undefined;
  if (newer && !found)
    throw new CairnError("invalid", "--newer names no later state of the server that this backup is of.", {
      hint: "Give its data folder, its --db, or a later backup.",
    });
  if (restoredControl) found ??= await follow(restoredControl);
  if (!found && !endTokens)
    throw new CairnError(
      "invalid",
      `Tokens revoked, members removed and files purged since ${startedAt} would come back, and the server's newer database is not at hand.`,
      { hint: "Name it with --newer. If it is lost, add --end-tokens, or --keep-access to accept that." },
    );
  if (found?.purged.length && !withPurged)
    throw new CairnError(
      "invalid",
      `Files purged from ${firstFew(found.purged)} since the backup would come back.`,
      {
        hint: "Use a later backup, or add --with-purged and purge them again before you let anyone in.",
      },
    );
  if (endTokens)
    for (const table of ["one_time_links", "tokens"] as const)
      await backup.controlDatabase.deleteFrom(table).execute();
  return found;
}

async function followNewer(backup: Storage, newer: Database): Promise<Revocations> {
  const applied: Revocations["applied"] = { webhooks: 0 };
  for (const table of Object.keys(GRANTS))
    applied[table] = await followTable(table, backup.controlDatabase, newer);
  // Webhooks and repositories belong to a cell, so only the audit log tells the control plane what became of them.
  for (const { details } of await copyEventsSince(backup.controlDatabase, newer, "webhook.remove")) {
    const removal = backup.cellDatabase.deleteFrom("webhooks").where("id", "=", JSON.parse(details).id ?? "");
    applied.webhooks = (applied.webhooks ?? 0) + (await removal.returning("id").execute()).length;
  }
  const purges = await copyEventsSince(backup.controlDatabase, newer, "project.purge");
  const purgedIds = new Set(purges.map(({ project }) => project));
  const projects = await projectsIn(backup).execute();
  return { applied, purged: projects.filter(({ id }) => purgedIds.has(id)).map(({ name }) => name) };
}

/** Deletes the rows that the newer table lacks, and updates the others. Returns how many that changed. */
async function followTable(table: string, backup: AnyDatabase, newer: AnyDatabase): Promise<number> {
  const { key, values = [] } = GRANTS[table] as (typeof GRANTS)[string];
  const rowsOf = (database: AnyDatabase) =>
    database
      .selectFrom(table)
      .select([...key, ...values])
      .execute();
  const keyOf = (row: Record<string, unknown>) =>
    Object.fromEntries(key.map((column) => [column, row[column]]));
  const rows = await rowsOf(backup);
  // The newer database may be an older Cairn's, which lacks the table.
  if (rows.length === 0) return 0;
  const current = new Map((await rowsOf(newer)).map((row) => [JSON.stringify(keyOf(row)), row]));
  return backup.transaction().execute(async (transaction) => {
    let count = 0;
    for (const row of rows) {
      const now = current.get(JSON.stringify(keyOf(row)));
      if (now && values.every((column) => now[column] === row[column])) continue;
      count++;
      const isThis = expressionBuilder<Record<string, typeof row>, string>().and(keyOf(row));
      if (now) await transaction.updateTable(table).set(now).where(isThis).execute();
      else await transaction.deleteFrom(table).where(isThis).execute();
    }
    return count;
  });
}

/** Copies the events of one kind that the backup does not know to have been carried out, and returns them. */
async function copyEventsSince(backup: Database, newer: Database, action: string) {
  const events = (database: Database) =>
    database.selectFrom("audit").selectAll().where("action", "=", action);
  const known = new Set((await events(backup).where("confirmed", "=", 1).execute()).map(({ id }) => id));
  const since = (await events(newer).execute()).filter(({ id }) => !known.has(id));
  for (const event of since) await insertIfAbsent(backup, "audit", event);
  return since;
}
