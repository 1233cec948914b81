import { existsSync, statSync } from "node:fs";
import { connectTo, type Database, isPostgres } from "../../storage/database.ts";
import { databaseIn } from "../data-folder.ts";
import { readManifest } from "./manifest.ts";
import { withBackup } from "./open-backup.ts";

/**
 * Calls `use` with the control plane that a backup was taken from, as it is now. `location` is a data folder,
 * a later backup, a SQLite file or a PostgreSQL URL. Undefined if nothing is there, or another server's database,
 * or one that is older than the backup.
 */
export async function withNewerDatabase<T>(
  location: string,
  backup: Database,
  use: (newer: Database) => Promise<T>,
): Promise<T | undefined> {
  const ifNewer = async (other: Database) => ((await continues(other, backup)) ? use(other) : undefined);
  const isFolder = !isPostgres(location) && statSync(location, { throwIfNoEntry: false })?.isDirectory();
  const cell = isFolder && readManifest(location, { mayLack: true })?.cell;
  if (cell) return withBackup(location, cell, ({ controlDatabase }) => ifNewer(controlDatabase));
  const address = isFolder ? databaseIn(location) : location;
  if (!isPostgres(address) && !existsSync(address)) return undefined;
  // It is not migrated, since an older Cairn may still be serving it.
  const database = await connectTo(address);
  return ifNewer(database).finally(() => database.destroy());
}

/** Whether `other` has the backup's admin, and the last event of its audit log. */
async function continues(other: Database, backup: Database): Promise<boolean> {
  const admin = backup.selectFrom("people").select("id").where("admin", "=", 1);
  const event = backup
    .selectFrom("audit")
    .select("id")
    .where("confirmed", "=", 1)
    .orderBy("id", "desc")
    .limit(1);
  for (const [table, query] of [
    ["people", admin],
    ["audit", event],
  ] as const) {
    const row = await query.executeTakeFirst();
    if (row && !(await other.selectFrom(table).select("id").where("id", "=", row.id).executeTakeFirst()))
      return false;
  }
  return true;
}
