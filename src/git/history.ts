import { type GitContext, runGit } from "./run.ts";

/** The history of `tip`, oldest first. */
export async function listCommits(context: GitContext, tip: string): Promise<string[]> {
  return lines(await runGit(context, ["rev-list", "--reverse", tip]));
}

/** Every object that a commit or a tree reaches. */
export async function listObjects(context: GitContext, from: string): Promise<string[]> {
  return lines(await runGit(context, ["rev-list", "--objects", "--no-object-names", from]));
}

/** Every blob in the history of `tip`, or just those at or below `path`, each with one of its paths. */
export async function listBlobs(
  context: GitContext,
  tip: string,
  path?: string,
): Promise<Map<string, string>> {
  const args = ["rev-list", "--objects", "--filter=object:type=blob", "--filter-provided-objects", tip];
  const listed = await runGit(context, path === undefined ? args : [...args, "--", `:(literal)${path}`]);
  return new Map(lines(listed).map((line) => [line.slice(0, 40), line.slice(41)]));
}

/** What each of these objects takes on disk, compressed and perhaps as a delta. One that is absent takes 0. */
export function sizesOnDisk(context: GitContext, oids: string[]): Promise<number[]> {
  return numbersOf(context, oids, "objectsize:disk");
}

/** The length of each of these objects. For many, this is far quicker than asking for one after another. */
export function sizesOf(context: GitContext, oids: string[]): Promise<number[]> {
  return numbersOf(context, oids, "objectsize");
}

async function numbersOf(context: GitContext, oids: string[], field: string): Promise<number[]> {
  const args = ["cat-file", "--buffer", `--batch-check=%(${field})`];
  const numbers = await runGit(context, args, oids.map((oid) => `${oid}\n`).join(""));
  return lines(numbers).map((line) => Number(line) || 0);
}

export function lines(output: Buffer): string[] {
  return output.toString().split("\n").slice(0, -1);
}

/** Every path that one of `blobs` has had in the history of `tip`. */
export async function pathsOfBlobs(context: GitContext, tip: string, blobs: Set<string>): Promise<string[]> {
  const format = ["--root", "--raw", "--no-renames", "--no-abbrev", "--format=", "-z"];
  const log = await runGit(context, ["log", ...format, tip]);
  const paths = new Set<string>();
  for (const [, blob = "", path = ""] of log.toString().matchAll(/ (\w{40}) \w\0([^\0]*)\0/g))
    if (blobs.has(blob)) paths.add(path);
  return [...paths];
}
