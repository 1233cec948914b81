import { chmodSync, existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import pMap from "p-map";
import { queueErasure } from "../../control/erasures.ts";
import { Parses } from "../../documents/parses.ts";
import { erasureAfter } from "../../model/deletion.ts";
import { CairnError, firstFew } from "../../model/errors.ts";
import { describeLost } from "../../service/compaction/copy.ts";
import { isPostgres } from "../../storage/database.ts";
import { makeDurableFolder, readText, removeFolder, replaceFile } from "../../system/files.ts";
import { SecretKeys } from "../../webhooks/secret-keys.ts";
import type { Config } from "../config.ts";
import { copyProject } from "./copy-project.ts";
import { copyTables } from "./copy-tables.ts";
import { inFolder, readManifest, writeManifest } from "./manifest.ts";
import { withBackup } from "./open-backup.ts";
import { applyRevocations, type RevocationOptions, type Revocations } from "./revocations.ts";
import {
  cellsIn,
  isErased,
  PROJECTS_AT_ONCE,
  projectsIn,
  type Storage,
  withServersStorage,
  withStorage,
} from "./storage.ts";
import { lostTexts } from "./verify.ts";

export interface Copied {
  cell: string;
  projects: number;
  changes: number;
  /** Each needs a backup of its own. */
  otherCells: string[];
}

export interface Restored extends Copied {
  /** The backup's projects that the control plane, which came from another backup, does not know. */
  leftOut: string[];
  /** The large files that the backup could not give. */
  lacks: string[];
  /** When the backup was taken. */
  startedAt: string;
  /** Absent unless the server's newer database was read. */
  revocations?: Revocations;
}

/** The tables go first, so that all they mention is in the projects that follow. */
export function backUp(config: Config, path: string): Promise<Copied> {
  return withServersStorage(config, async (source) => {
    const dir = await claimFolder(resolve(path));
    const { cell, db = source.data.database } = config;
    const lacks: string[] = [];
    const database = isPostgres(db) ? undefined : resolve(db);
    const manifest = { cell, startedAt: new Date().toISOString(), database, lacks };
    await writeManifest(dir, { state: "unfinished", ...manifest });
    const copied = await withStorage(inFolder(dir, cell), async (target) => {
      await copyTables(source.controlDatabase, target.controlDatabase, "control");
      await copyTables(source.cellDatabase, target.cellDatabase, "cell");
      await copyWebhookKeys(source, target);
      copyAdminToken(source, target);
      return copyEach(target, async ({ id, name }) => {
        try {
          const seq = await copyBetween(source, target, { id, name }, lacks);
          const parses = new Parses(target.cellDatabase);
          await parses.forget(id, await lostTexts(target, id));
          return seq;
        } catch (error) {
          if (!(await isErased(source, id)))
            lacks.push(`${name} is left out (${CairnError.from(error).message})`);
          return void (await leaveOut(target, id));
        }
      });
    });
    await writeManifest(dir, { state: lacks.length > 0 ? "incomplete" : "whole", ...manifest });
    if (lacks.length === 0) return copied;
    throw new CairnError("failed", `The backup is incomplete: ${firstFew(lacks, 20)}.`, {
      hint: "All else is backed up. Keep the older backups, mend what `cairn verify` names, and back up again.",
    });
  });
}

/** The control plane goes last, so that no project can be named before it is whole. */
export async function restore(
  config: Config,
  path: string,
  options: RevocationOptions & { incomplete?: boolean },
): Promise<Restored> {
  const manifest = readManifest(path, { mayLack: options.incomplete });
  if (!manifest)
    throw new CairnError("not-found", `${resolve(path)} is no backup.`, {
      hint: "Make one with `cairn backup DIR`.",
    });
  const { cell, startedAt } = manifest;
  if (cell !== config.cell)
    throw new CairnError("invalid", `That is a backup of the cell ${cell}.`, { hint: `Add --cell ${cell}.` });
  return withBackup(path, cell, (source) =>
    withStorage(config, async (target) => {
      const hasControl = await requireRoom(source, target);
      const restoredControl = hasControl ? target.controlDatabase : undefined;
      const revocations = await applyRevocations(source, manifest, options, restoredControl);
      await removeFolder(target.data.cache);
      const leftOut: string[] = [];
      const lacks: string[] = [];
      const copied = await copyEach(source, async ({ id, name }) =>
        hasControl && (await isErased(target, id))
          ? void leftOut.push(name)
          : copyBetween(source, target, { id, name }, lacks),
      );
      await copyWebhookKeys(source, target);
      await copyTables(source.cellDatabase, target.cellDatabase, "cell");
      if (!hasControl) {
        await copyTables(source.controlDatabase, target.controlDatabase, "control");
        // It may be restored for the sake of a project whose days have run out since.
        const kept = target.controlDatabase.updateTable("projects").where("erase_at", "is not", null);
        await kept.set({ erase_at: erasureAfter(Date.now()) }).execute();
        if (!options.endTokens) copyAdminToken(source, target);
      }
      return { ...copied, leftOut: leftOut.sort(), lacks, startedAt, revocations };
    }),
  );
}

/** Nothing is ever written over. Returns whether the backup's control plane is there already, as for a second cell. */
async function requireRoom(source: Storage, target: Storage): Promise<boolean> {
  const people = (storage: Storage) => storage.controlDatabase.selectFrom("people").select("id");
  const admins = (await people(source).where("admin", "=", 1).execute()).map(({ id }) => id);
  const hasControl = (await people(target).limit(1).execute()).length > 0;
  const isAnothers = hasControl && (await people(target).where("id", "in", admins).execute()).length === 0;
  const ids = (await projectsIn(source).execute()).map(({ id }) => id);
  // A second server on those objects would collect the first one's newer files as unused.
  const holds = async (id: string) =>
    Object.values(await target.largeFiles.objectsOf(id).listAll()).some(({ size }) => size > 0);
  const taken = [
    (await pMap(ids, holds, { concurrency: PROJECTS_AT_ONCE })).includes(true) && "the large files are there",
    isAnothers && "the database is another server's",
    (await target.ledger.projects()).length > 0 && "the ledger holds projects",
    ids.some((id) => existsSync(join(target.repositoriesDir, id))) && "the repositories are there",
  ].filter(Boolean);
  if (taken.length === 0) return hasControl;
  throw new CairnError("exists", `The storage is not empty: ${taken.join(", and ")}.`, {
    hint: "Restore into new storage, or move the old away, before any server starts on it.",
  });
}

/** `copy` gives the seq that it reached, unless it left the project out. */
async function copyEach(
  listed: Storage,
  copy: (project: { id: string; name: string }) => Promise<number | undefined>,
): Promise<Copied> {
  const { cell, controlDatabase } = listed;
  const results = await pMap(await projectsIn(listed).execute(), copy, { concurrency: PROJECTS_AT_ONCE });
  const seqs = results.filter((seq) => seq !== undefined);
  const otherCells = (await cellsIn(controlDatabase)).filter((other) => other !== cell);
  return { cell, projects: seqs.length, changes: seqs.reduce((sum, seq) => sum + seq, 0), otherCells };
}

/** Gives the seq that it reached, and adds to `lacks` the large files that it had to leave out. */
async function copyBetween(
  source: Storage,
  target: Storage,
  { id, name }: { id: string; name: string },
  lacks: string[],
): Promise<number> {
  const { seq, lost } = await source.withProject(id, (from) =>
    target.withProject(id, (to) => copyProject(from, to)),
  );
  lacks.push(...lost.map((file) => `in ${name}, ${describeLost(file)}`));
  return seq;
}

/** A server that starts on the copy finishes the deletion. */
async function leaveOut({ controlDatabase, store }: Storage, id: string): Promise<void> {
  await store.remove(id);
  await queueErasure(controlDatabase, id);
}

function copyWebhookKeys(source: Storage, target: Storage): Promise<void> {
  return new SecretKeys(source.repositoriesDir).copyTo(new SecretKeys(target.repositoriesDir));
}

function copyAdminToken({ data: from }: Storage, { data: to }: Storage): void {
  const token = readText(from.adminToken);
  if (token) replaceFile(to.adminToken, token, { mode: 0o600, sync: true });
}

async function claimFolder(dir: string): Promise<string> {
  await makeDurableFolder(dir);
  if (readdirSync(dir).length > 0)
    throw new CairnError("exists", `${dir} is not empty.`, { hint: "Give each backup a new folder." });
  chmodSync(dir, 0o700);
  return dir;
}
