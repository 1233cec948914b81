import pMap from "p-map";
import { inBatches } from "../../storage/database.ts";
import { isStillListed } from "../../storage/ledger/epoch.ts";
import { crashPoint } from "../../system/crash-point.ts";
import { retryOnNewHead } from "../accept/retry.ts";
import { filesSharingWith } from "../content/sharing/layout.ts";
import { mayHaveStrayPacks, removeFiles, removeUnusedBytes } from "../content/sharing/rewrite-layouts.ts";
import type { DerivedStores } from "../derived-stores.ts";
import type { Project } from "../project.ts";
import { inventoryOf } from "../read/inventory.ts";
import { withAnnouncement } from "./announcement.ts";
import { tryUpdateMaintenanceState } from "./maintenance-state.ts";
import { recountStoredBytes, type Survey } from "./stored-bytes.ts";

/** How long after a writer has died a sweep still looks for its pack. */
const STRAY_MS = 24 * 3600 * 1000;
const FILES_PER_BATCH = 100;
const FILES_AT_ONCE = 16;

/**
 * Garbage collection of the data that only freed or purged history used. A purge's large files are removed at once;
 * others are treated like uploads that no change has named, and go after the grace period.
 */
export async function releaseUnused(project: Project, derived: DerivedStores): Promise<void> {
  const { ledger, largeFiles: store } = project.cell;
  if (!(await project.head()).maintenance?.unswept) return;
  // Listed before the head is read, so that nothing newer than the head is taken for unused.
  // The ledger tells, not the store: a file may be lost, or removed by a process that then died.
  const [sources, named] = await Promise.all([derived.sources(project.id), ledger.allLargeFiles(project.id)]);
  const { head, epochs } = await project.epochs();
  const isPurge = head.maintenance?.unswept === "purged";
  const { blobs, largeFiles } = await inventoryOf(project, epochs);
  const unused = named.filter((oid) => !largeFiles.has(oid));
  if (isPurge) await eraseLargeFiles(project, unused, head.seq);
  else {
    await pMap(unused, (oid) => store.touch(project.id, oid), { concurrency: FILES_AT_ONCE });
    await ledger.releaseLargeFiles(project.id, unused, head.seq);
  }
  crashPoint("collect:released");
  const unusedSources = sources.filter((source) => !blobs.has(source) && !largeFiles.has(source));
  await derived.run("forgetSources", project.id, unusedSources);
  if (isPurge) await derived.run("purge", project.id);
  await retryOnNewHead(project, async (from) => {
    // If more history has gone meanwhile, the next sweep starts over.
    return isStillListed(epochs, [...(await project.archive()), from])
      ? tryUpdateMaintenanceState(project, from, { unswept: undefined })
      : from;
  });
}

/** Removes the uploads that no change names and that nobody has sent or asked about for `graceMs`. */
export async function collectUploads(project: Project, seen: Survey, graceMs: number): Promise<void> {
  const limitMs = Date.now() - graceMs;
  const isIdle = (oid: string) =>
    [seen.lfs, seen.layouts].every((folder) => (folder.get(oid)?.modifiedMs ?? 0) <= limitMs);
  const idle = [...new Set([...seen.lfs.keys(), ...seen.layouts.keys()])].filter(isIdle);
  const named = await project.cell.ledger.largeFiles(project.id, idle);
  await project.cell.proposals.holds.expire(project.id, limitMs);
  const held = await project.cell.proposals.holds.among(project.id, idle);
  const unnamed = idle.filter((oid) => !named.has(oid) && !held.has(oid));
  if (unnamed.length === 0 && !mayHaveStrayPacks(seen, Date.now() - STRAY_MS))
    return recountStoredBytes(project, seen);
  await removeLargeFiles(project, unnamed, 0);
  const objects = project.cell.largeFiles.objectsOf(project.id);
  await withAnnouncement(project, (removal) => removeUnusedBytes(objects, removal, { isExact: false }));
  await recountStoredBytes(project);
}

/**
 * Removes those of `all` that no change after `seq` names. Announcing them in the head comes first: a change that
 * saw the head before either has landed, and spares its files, or loses its compare-and-swap; a later one waits.
 */
async function removeLargeFiles(project: Project, all: string[], seq: number): Promise<void> {
  const { ledger, largeFiles, proposals } = project.cell;
  for (const oids of inBatches(all, FILES_PER_BATCH)) {
    await withAnnouncement(project, async (removal) => {
      await removal.announce(oids, { isExclusive: false });
      crashPoint("collect:announced");
      const spared = await ledger.largeFiles(project.id, oids, seq);
      const held = await proposals.holds.among(project.id, oids);
      const unused = oids.filter((oid) => !spared.has(oid) && !held.has(oid));
      await removeFiles(largeFiles.objectsOf(project.id), removal, unused);
      crashPoint("collect:removed");
      await ledger.releaseLargeFiles(project.id, oids, seq);
    });
  }
}

/** Removes these files, and leaves none of their bytes but those that other files of the history also have. */
export async function eraseLargeFiles(project: Project, oids: string[], seq: number): Promise<void> {
  const objects = project.cell.largeFiles.objectsOf(project.id);
  // An upload that was refused, or merged into another version, may share most of them.
  await removeLargeFiles(project, await uploadsSharingWith(project, oids), 0);
  await removeLargeFiles(project, oids, seq);
  await withAnnouncement(project, (removal) => removeUnusedBytes(objects, removal, { isExact: true }));
  await recountStoredBytes(project);
}

async function uploadsSharingWith({ cell, id }: Project, oids: string[]): Promise<string[]> {
  const sharing = filesSharingWith(await cell.largeFiles.objectsOf(id).allLayouts(), oids);
  const named = await cell.ledger.largeFiles(id, sharing);
  return sharing.filter((oid) => !named.has(oid));
}
