// Replays real edits: two nearby commits that touch one file become two edits of the version between them.
// Prints the base, theirs and mine of each case where Cairn and `git merge-file` differ.
// Usage: npm run bench -- merge-history [--distance N], in a Git repository with history.
import { execFileSync } from "node:child_process";
import { mergeFile } from "../src/merge/merge-file.ts";
import { gitMergeFile } from "./merge/contenders.ts";
import { readOptions } from "./support/options.ts";

const { distance } = readOptions({ distance: 3 });
const git = (...args: string[]) => execFileSync("git", args, { maxBuffer: 2 ** 28 });

/** Each file's blobs, oldest first. */
function histories(): Map<string, string[]> {
  const blobs = new Map<string, string[]>();
  const log = git("log", "--reverse", "--raw", "--no-abbrev", "--no-renames", "--format=").toString();
  for (const [, blob, path] of log.matchAll(/^:\d+ 100\d+ \w+ (\w+) [AM]\t(.*)$/gm)) {
    blobs.set(path, [...(blobs.get(path) ?? []), blob]);
  }
  return blobs;
}

const tally = new Map<string, number>();
for (const [path, blobs] of histories()) {
  if (blobs.length < 3) continue;
  const versions = blobs.map((blob) => git("cat-file", "blob", blob));
  // From the version between them, one side goes back over the earlier commit and the other on over later ones.
  for (let at = 1; at + 1 < versions.length; at++) {
    for (let ahead = 1; ahead <= distance && at + ahead < versions.length; ahead++) {
      const sides = { base: versions[at], theirs: versions[at + ahead], mine: versions[at - 1] };
      const outcome = await mergeFile(path, sides);
      const [cairn, peer] = ["merged" in outcome ? outcome.merged : undefined, gitMergeFile(path, sides)];
      const bothMerge = cairn && peer && (cairn.equals(peer) ? "the same result" : "different results");
      const verdict = bothMerge ?? (cairn ? "only Cairn merges" : peer ? "only Git merges" : "both conflict");
      tally.set(verdict, (tally.get(verdict) ?? 0) + 1);
      if (verdict === "the same result" || verdict === "both conflict") continue;
      const names = [at, at + ahead, at - 1].map((index) => blobs[index].slice(0, 10)).join(" ");
      console.log(`${verdict}: ${path} ${names}${"reason" in outcome ? ` ${outcome.reason}` : ""}`);
    }
  }
}
console.log(Object.fromEntries(tally));
