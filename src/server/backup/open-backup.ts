import { constants, existsSync, mkdtempSync } from "node:fs";
import { chmod, copyFile, mkdir, readdir, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { removeFolder } from "../../system/files.ts";
import { inFolder } from "./manifest.ts";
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
