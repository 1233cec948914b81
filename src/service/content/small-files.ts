// Stored files of a few KiB come in thousands. One at a time, each costs far more than its bytes do.

import { hash } from "node:crypto";
import { batchesOf, eachInTurns } from "../../collections/turns.ts";
import type { Pointer } from "../../model/pointer.ts";
import { isSmall, SMALL_OBJECTS_AT_ONCE } from "../../storage/objects/object-store.ts";
import type { Project } from "../project.ts";

/**
 * The bytes of those of `files` that are small and sound, by hash. The caller reads the others one by one,
 * which finds out and reports what is wrong with them.
 */
export async function readSmallFiles({ cell, id }: Project, files: Pointer[]): Promise<Map<string, Buffer>> {
  const objects = cell.largeFiles.objectsOf(id);
  const wanted = files.filter((file) => isSmall(file) && !cell.largeFiles.damage.has(id, file));
  const found = await objects.store.readSmall(
    wanted.map(({ oid, size }) => ({ key: objects.key("lfs", oid), size })),
  );
  const sound = new Map<string, Buffer>();
  await eachInTurns(wanted, ({ oid }, index) => {
    const bytes = found[index];
    if (bytes && hash("sha256", bytes) === oid) sound.set(oid, bytes);
  });
  return sound;
}

/** Copies those of `files` that are small and sound, and returns the others. */
export async function copySmallFiles<File extends Pointer>(from: Project, to: Project, files: File[]) {
  const targets = to.cell.largeFiles.objectsOf(to.id);
  const others = files.filter((file) => !isSmall(file));
  for (const batch of batchesOf(files.filter(isSmall), SMALL_OBJECTS_AT_ONCE)) {
    const sound = await readSmallFiles(from, batch);
    await targets.store.putSmall([...sound].map(([oid, bytes]) => ({ key: targets.key("lfs", oid), bytes })));
    others.push(...batch.filter(({ oid }) => !sound.has(oid)));
  }
  return others;
}
