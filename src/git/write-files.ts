import { lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { ATTRIBUTES } from "../model/attributes.ts";
import { IndexFile } from "./index-file.ts";
import { type GitContext, runGit } from "./run.ts";

const MAX_WRITERS = 4;
const MIN_FILES_PER_WRITER = 300;
const MIN_FILES_TO_DEFER_RULES = 1000;

type WriteContext = GitContext & { workTree: string; indexFile: string };

/** Writes a commit's files into an empty folder, and their index. `meanwhile` starts as soon as Git is busy. */
export async function writeFiles(
  context: WriteContext,
  commit: string,
  meanwhile: () => Promise<void>,
): Promise<void> {
  const work = [writeCommit(context, commit), meanwhile()];
  // Neither may still run when the other's failure is dealt with.
  await Promise.allSettled(work);
  await Promise.all(work);
}

async function writeCommit(context: WriteContext, commit: string): Promise<void> {
  const listed = { ...context, indexFile: `${context.indexFile}.all` };
  await runGit(listed, ["read-tree", commit]);
  const all = new IndexFile(readFileSync(listed.indexFile));
  const rules = all.size >= MIN_FILES_TO_DEFER_RULES && all.get(ATTRIBUTES);
  if (!rules) return writeFileSync(context.indexFile, await writeSideBySide(context, all));

  // Git tries every rule on every file, and each large file may have a rule. None of them applies in a checkout.
  const rest = await writeSideBySide(context, new IndexFile(all.with(new Map([[ATTRIBUTES, undefined]]))));
  await runGit(listed, ["checkout-index", ATTRIBUTES]);
  const stats = lstatSync(join(context.workTree, ATTRIBUTES), { bigint: true });
  writeFileSync(
    context.indexFile,
    new IndexFile(rest).with(new Map([[ATTRIBUTES, { version: rules, stats }]])),
  );
}

/**
 * Each writer gets a run of whole folders: the workers of Git's own parallel checkout share every folder,
 * and spend their time waiting for its lock. Returns the index, with the files' times.
 */
async function writeSideBySide(context: WriteContext, files: IndexFile): Promise<Buffer> {
  const pieces = files.split(Math.min(availableParallelism(), MAX_WRITERS), MIN_FILES_PER_WRITER);
  // Two writers may meet in a folder, and Git fails if the other one makes it first.
  for (const { firstPath } of pieces)
    mkdirSync(dirname(join(context.workTree, firstPath)), { recursive: true });
  const writing = pieces.map(async ({ bytes }, position) => {
    const indexFile = `${context.indexFile}.${position}`;
    writeFileSync(indexFile, bytes);
    await runGit({ ...context, indexFile }, ["checkout-index", "--all", "--index"]);
    return new IndexFile(readFileSync(indexFile));
  });
  await Promise.allSettled(writing);
  return IndexFile.join(await Promise.all(writing));
}
