import { existsSync } from "node:fs";
import { join } from "node:path";
import { CairnError, firstFew } from "../../model/errors.ts";
import { readJson, replaceFile, syncToDisk } from "../../system/files.ts";
import { type Config, readConfig } from "../config.ts";

/** `backup.json`, which makes a data folder a backup. */
export interface Manifest {
  /** A backup is `unfinished` until it ends, and `incomplete` if it then lacks a project or a large file. */
  state: "unfinished" | "incomplete" | "whole";
  cell: string;
  startedAt: string;
  /** The SQLite file that it was taken from. A PostgreSQL URL is not kept, since it may hold a password. */
  database?: string;
  lacks: string[];
}

const MANIFEST = "backup.json";

export async function writeManifest(dir: string, manifest: Manifest): Promise<void> {
  replaceFile(join(dir, MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`, { sync: true });
  await syncToDisk(dir);
}

/** Undefined when the folder is no backup. Refuses one that cannot be relied on. */
export function readManifest(dir: string, { mayLack = false } = {}): Manifest | undefined {
  const manifest = readJson<Manifest>(join(dir, MANIFEST));
  if (manifest?.state === "unfinished")
    throw new CairnError("failed", "That backup was never finished.", { hint: "Use another." });
  if (manifest?.state !== "incomplete" || mayLack) return manifest;
  throw new CairnError("failed", `That backup is incomplete: ${firstFew(manifest.lacks)}.`, {
    hint: "Use another, or restore the rest with --incomplete.",
  });
}

/** A server would change the backup, send its webhooks again, and erase what has expired in it. */
export function refuseBackup(dir: string): void {
  if (!existsSync(join(dir, MANIFEST))) return;
  throw new CairnError("invalid", `${dir} is a backup, which a server would alter.`, {
    hint: `Run \`cairn backup restore ${dir} --data NEW\`, and serve that folder.`,
  });
}

/** The settings for a backup's own storage. They ignore the environment, which may point at the live storage. */
export function inFolder(data: string, cell: string): Config {
  return { ...readConfig(() => undefined, {}), data, cell };
}
