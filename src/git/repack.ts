import { readdirSync, rmSync, statSync } from "node:fs";
import { unlink } from "node:fs/promises";
import { join } from "node:path";
import { crashPoint } from "../system/crash-point.ts";
import { withLease } from "../system/file-lease.ts";
import { syncToDisk } from "../system/files.ts";
import { listPacks, type Repository } from "./repository.ts";
import { runGit } from "./run.ts";

const MIN_PACKS_TO_COMBINE = 16;
const ABANDONED_AFTER_MS = 24 * 3600 * 1000;

/** Whether these packs are worth combining. */
type Test = (packs: { size: number }[]) => boolean;

const areMany: Test = (packs) => packs.length >= MIN_PACKS_TO_COMBINE;

/** Each edit of a long text leaves a whole copy, until its packs are combined. Larger packs are more likely imports. */
export const mayHoldCopies: Test = (packs) => {
  const bytes = packs.reduce((total, { size }) => total + size, 0);
  return bytes >= 2 * 1024 ** 2 && bytes <= 128 * 1024 ** 2;
};

/** Does nothing while another server repacks, since each would remove packs that the other is reading. */
export function repack(repository: Repository, isWorthIt = areMany): Promise<void> {
  return withLease(join(repository.dir, "repack.lease"), async (isHeld) => {
    const replaced = await combinePacks(repository, isWorthIt);
    // The reading process goes first, as it holds those packs open.
    await repository.objects.stopReader();
    if (!isHeld()) return;
    await dropPacks(repository, replaced);
    sweepAbandoned(repository);
  });
}

/**
 * Copies the small packs into one, so that each pack is at least twice all smaller ones together.
 * Every object is kept, reachable or not. Returns the packs that may now be dropped.
 */
async function combinePacks(repository: Repository, isWorthIt: Test): Promise<string[]> {
  const { packs, count } = packsToCombine(repository);
  if (!isWorthIt(packs.slice(0, count))) return [];

  const names = packs.slice(0, count).map(({ name }) => name);
  const args = [
    "pack-objects",
    "--stdin-packs",
    "--delta-base-offset",
    "--quiet",
    join(repository.packDir, "pack"),
  ];
  // Naming the larger packs stops Git from walking the whole history, and from copying what they hold.
  const input = packs.map(({ name }, index) => `${index < count ? "" : "^"}${name}.pack\n`).join("");
  const written = await runGit(repository.durableContext, args, input);
  await syncToDisk(repository.packDir);
  crashPoint("repack:combined");
  return names.filter((name) => name !== `pack-${written.toString().trim()}`);
}

/** All packs, smallest first, and how many of them are too small. */
export function packsToCombine({ packDir }: Repository) {
  const packs = listPacks(packDir).sort((a, b) => a.size - b.size);
  let count = 0;
  let smallerBytes = 0;
  for (const [index, { size }] of packs.entries()) {
    if (size < 2 * smallerBytes) count = index + 1;
    smallerBytes += size;
  }
  return { packs, count };
}

/** The index goes first, since Git finds a pack by it. */
async function dropPacks({ packDir }: Repository, names: string[]): Promise<void> {
  const present = new Set(readdirSync(packDir));
  for (const name of names) {
    for (const file of ["idx", "pack", "rev"].map((ending) => `${name}.${ending}`))
      if (present.has(file)) await unlink(join(packDir, file));
    crashPoint("repack:dropped-one");
  }
}

/** Removes what killed writers left: temporary files, quarantines and packs that never got an index. */
function sweepAbandoned(repository: Repository): void {
  const whole = new Set(listPacks(repository.packDir).map(({ name }) => name));
  for (const entry of readdirSync(repository.packDir)) {
    if (whole.has(entry.replace(/\.(pack|idx|rev)$/, ""))) continue;
    const path = join(repository.packDir, entry);
    const modifiedMs = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - modifiedMs > ABANDONED_AFTER_MS) rmSync(path, { recursive: true, force: true });
  }
}
