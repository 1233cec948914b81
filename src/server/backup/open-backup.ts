import { constants, existsSync, mkdtempSync, statSync } from "node:fs";
import { chmod, copyFile, mkdir, readdir, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connectTo, type Database, isPostgres } from "../../storage/database.ts";
import { removeFolder } from "../../system/files.ts";
import { databaseIn } from "../data-folder.ts";
import { inFolder, readManifest } from "./manifest.ts";
import { type Storage, withStorage } from "./storage.ts";

/** Opening a database brings it up to date, after which the version that made the backup could not restore it. */
export async function withBackup<T>(
  dir: string,
  cell: string,
  use: (backup: Storage) => Promise<T>,
): Promise<T> {
  const copy = mkdtempSync(join(tmpdir(), "cairn-backup-"));
  try {
    for (const name of ["format.json", "admin-token", "database"].filter((one) => existsSync(join(dir, one))))
      await copyWritable(join(dir, name), join(copy, name));
    const inPlace = { repos: join(dir, "repositories"), objects: join(dir, "objects") };
    return await withStorage({ ...inFolder(copy, cell), ...inPlace }, use, { isReadOnly: true });
  } finally {
    await removeFolder(copy);
  }
}

/** The backup itself may be read-only. */
async function copyWritable(from: string, to: string): Promise<void> {
  if ((await stat(from)).isDirectory()) {
    await mkdir(to);
    for (const name of await readdir(from)) await copyWritable(join(from, name), join(to, name));
  } else {
    await copyFile(from, to, constants.COPYFILE_FICLONE);
    await chmod(to, 0o600);
  }
}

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
  const isIn = async (table: "people" | "audit", row?: { id: string }) =>
    !row || Boolean(await other.selectFrom(table).select("id").where("id", "=", row.id).executeTakeFirst());
  return (
    (await isIn("people", await admin.executeTakeFirst())) && isIn("audit", await event.executeTakeFirst())
  );
}
