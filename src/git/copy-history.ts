import { eachInTurns, mapInTurns } from "../collections/turns.ts";
import { syncToDisk, unlessMissing } from "../system/files.ts";
import { lines } from "./history.ts";
import { listPacks, type Repository } from "./repository.ts";
import { type GitContext, GitFailure, runGit } from "./run.ts";
import { NO_DELTA } from "./scratch.ts";

const COPY_TRIES = 3;
const LARGE_PACK_BYTES = 1024 ** 2;

/**
 * Whether it has more than one large pack. Git tries no delta between two objects of one pack, but does between any
 * others. Among many unrelated files, those tries take ten times as long as the copy.
 */
export function isSpread({ packDir }: Repository): boolean {
  const packs = unlessMissing(() => listPacks(packDir)) ?? [];
  return packs.filter(({ size }) => size >= LARGE_PACK_BYTES).length > 1;
}

/** Gives `target` its own durable copy of the history of `tip`. It holds that of `since` already. */
export async function copyHistory(
  source: GitContext,
  target: Repository,
  { tip, since, isSpread }: { tip: string; since?: string; isSpread: boolean },
): Promise<void> {
  await target.create();
  // Git writes its temporary files into the object folder, which must be on the target's file system.
  const context = {
    ...target.durableContext,
    borrowedObjectsDirs: [source.objectsDir ?? [], source.borrowedObjectsDirs ?? []].flat(),
  };
  const revisions = since ? `${tip}\n^${since}\n` : `${tip}\n`;
  const args = ["pack-objects", "--quiet", "--delta-base-offset", `${target.packDir}/pack`];
  for (let tries = 1; ; tries++) {
    try {
      if (isSpread) await runGit(context, args, await objectsToPack(context, revisions));
      else await runGit(context, [...args, "--revs"], revisions);
      return await syncToDisk(target.packDir);
    } catch (error) {
      // A repack of the source can take a pack away between Git's finding an object and reading it.
      if (!(error instanceof GitFailure) || tries === COPY_TRIES) throw error;
    }
  }
}

/** Each object with its path. The only version at a path has no use for a new delta, and keeps any that it has. */
async function objectsToPack(context: GitContext, revisions: string): Promise<string> {
  const objects = lines(await runGit(context, ["rev-list", "--objects", "--stdin"], revisions));
  const isOnlyVersion = new Map<string, boolean>();
  await eachInTurns(objects, (line) => isOnlyVersion.set(line.slice(41), !isOnlyVersion.has(line.slice(41))));
  const named = (line: string) =>
    isOnlyVersion.get(line.slice(41)) ? `${line.slice(0, 40)} ${NO_DELTA}\n` : `${line}\n`;
  return (await mapInTurns(objects, named)).join("");
}
