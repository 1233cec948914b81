import { type GitPlace, runGit } from "./run.ts";

/** Every path that one of `blobs` has had in the history of `tip`. */
export async function pathsOfBlobs(place: GitPlace, tip: string, blobs: Set<string>): Promise<string[]> {
  const log = await runGit(place, [
    "log",
    "--root",
    "--raw",
    "--no-renames",
    "--no-abbrev",
    "--format=",
    "-z",
    tip,
  ]);
  const paths = new Set<string>();
  for (const [, blob = "", path = ""] of log.toString().matchAll(/ (\w{40}) \w\0([^\0]*)\0/g))
    if (blobs.has(blob)) paths.add(path);
  return [...paths];
}
