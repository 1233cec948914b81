import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { IndexFile } from "./index-file.ts";
import { type GitPlace, runGit } from "./run.ts";

const MAX_WRITERS = 4;
const MIN_FILES_PER_WRITER = 300;

/**
 * Writes a commit's files into an empty folder, and their index. Each writer gets a run of whole folders:
 * the workers of Git's own parallel checkout share every folder, and spend their time waiting for its lock.
 * `meanwhile` has the second core while Git reads the tree.
 */
export async function writeFiles(
  place: GitPlace & { workTree: string; indexFile: string },
  commit: string,
  meanwhile: () => void,
): Promise<void> {
  const listed = { ...place, indexFile: `${place.indexFile}.all` };
  const listing = runGit(listed, ["read-tree", commit]);
  meanwhile();
  await listing;
  const writers = Math.min(availableParallelism(), MAX_WRITERS);
  const pieces = new IndexFile(readFileSync(listed.indexFile)).split(writers, MIN_FILES_PER_WRITER);
  // Two writers may meet in a folder, and Git fails if the other one makes it first.
  for (const { firstPath } of pieces)
    mkdirSync(dirname(join(place.workTree, firstPath)), { recursive: true });
  const writing = pieces.map(async ({ bytes }, position) => {
    const indexFile = `${place.indexFile}.${position}`;
    writeFileSync(indexFile, bytes);
    await runGit({ ...place, indexFile }, ["checkout-index", "--all", "--index"]);
    return new IndexFile(readFileSync(indexFile));
  });
  await Promise.allSettled(writing);
  writeFileSync(place.indexFile, IndexFile.join(await Promise.all(writing)));
}
