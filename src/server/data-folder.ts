import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { hostname } from "node:os";
import { join, resolve } from "node:path";
import { CairnError } from "../model/errors.ts";
import { makeDurableFolder, readJson, removeFolder, replaceFile } from "../system/files.ts";
import { isRunning, ownProcessMark } from "../system/process-mark.ts";

/** Raised, with a migration, whenever the layout changes. The database has its own migrations. */
const FORMAT = 1;

export type DataFolder = Awaited<ReturnType<typeof openDataFolder>>;

export async function openDataFolder(path: string) {
  const dir = resolve(path);
  const formatFile = join(dir, "format.json");
  const format = readJson<{ format: number }>(formatFile)?.format;
  if (format === undefined) {
    if (!existsSync(dir)) await makeDurableFolder(dir);
    replaceFile(formatFile, `${JSON.stringify({ format: FORMAT })}\n`, { sync: true });
  } else if (format !== FORMAT) {
    throw new CairnError("failed", `${dir} has format ${format}, and this Cairn reads format ${FORMAT}.`, {
      hint: "Upgrade Cairn.",
    });
  }
  // Other users of the machine have no business here: the database holds the signing key.
  const privateFolder = (name: string) => {
    mkdirSync(join(dir, name), { recursive: true, mode: 0o700 });
    return join(dir, name);
  };
  privateFolder("database");
  return {
    dir,
    database: databaseIn(dir),
    repositories: privateFolder("repositories"),
    objects: privateFolder("objects"),
    adminToken: join(dir, "admin-token"),
    /** Holds only what can be made again. */
    cache: privateFolder("cache"),
    /** This process's own. */
    scratch: await claimScratch(join(privateFolder("scratch"), hostname())),
  };
}

export function databaseIn(dataFolder: string): string {
  return join(dataFolder, "database", "cairn.db");
}

/** Also clears away what dead servers left. */
async function claimScratch(dir: string): Promise<string> {
  mkdirSync(dir, { recursive: true });
  for (const mark of readdirSync(dir)) if (!isRunning(mark)) await removeFolder(join(dir, mark));
  return join(dir, ownProcessMark());
}
