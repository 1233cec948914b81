import { createHash, hash } from "node:crypto";
import { createReadStream, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { quietly, readText, removeFile, unlessMissing } from "../system/files.ts";
import { IndexFile } from "./index-file.ts";
import { HASH_BYTES, hasValidChecksum } from "./object-formats.ts";
import { GitFailure, runGit } from "./run.ts";
import { UPSTREAM, type WorkRepository } from "./work-repository.ts";

const MADE_AT_FIRST = ["config", "HEAD", "info/attributes", "info/exclude"];

/** Removes what is empty, short or zero-filled in a checkout's `.git`, and says whether there was any. */
export async function removeTorn(git: WorkRepository): Promise<boolean> {
  const inGit = (name: string) => join(git.gitDir, name);
  const filesIn = (folder: string) =>
    (unlessMissing(() => readdirSync(inGit(folder), { recursive: true, encoding: "utf8" })) ?? [])
      .map((name) => join(folder, name))
      .filter((name) => statSync(inGit(name), { throwIfNoEntry: false })?.isFile());
  const isTorn = (name: string, isWhole: (bytes: Buffer) => boolean) => {
    const bytes = unlessMissing(() => readFileSync(inGit(name)));
    return bytes !== undefined && !isWhole(bytes);
  };
  const torn = [
    ...MADE_AT_FIRST.filter((name) => isTorn(name, (bytes) => bytes.length > 0 && !bytes.includes(0))),
    ...["HEAD", ...filesIn("refs")].filter(
      (name) =>
        !name.endsWith(".lock") && isTorn(name, (bytes) => /^(ref: \S+\n|\w{40}\s*)$/.test(`${bytes}`)),
    ),
    ...["index"].filter((name) => isTorn(name, isWholeIndex)),
    ...filesIn("objects").filter((name) => {
      const oid = /^objects\/(\w\w)\/(\w{38})$/.exec(name)?.slice(1).join("");
      return oid && isTorn(name, (bytes) => quietly(() => hash("sha1", inflateSync(bytes))) === oid);
    }),
  ];
  for (const name of filesIn("objects/pack").filter((file) => /\.(pack|idx)$/.test(file)))
    if (!(await isWholePack(inGit(name))))
      torn.push(...["pack", "idx"].map((end) => name.replace(/\w+$/, end)));
  for (const name of torn) rmSync(inGit(name), { force: true });
  const lists = ["shallow", "packed-refs"].filter((name) => dropTornLines(inGit(name)));
  return torn.length + lists.length > 0;
}

/** The commit that Cairn last showed to Git. */
export function lastShown(git: WorkRepository): string | undefined {
  const log = readText(join(git.gitDir, "logs", UPSTREAM)) ?? "";
  const logged = [...log.matchAll(/ (\w{40}) Cairn <> .*\tcairn\n/g)].at(-1)?.[1];
  return logged ?? git.readRef(UPSTREAM) ?? undefined;
}

/** Whether the commit is here with all its files. */
export function hasWhole(git: WorkRepository, commit: string): Promise<boolean> {
  return succeeds(runGit(git.context, ["rev-list", "--objects", "--quiet", `${commit}^{tree}`]));
}

/** The index of a commit's files. Undefined if one of its trees is lost. */
export async function indexOf(git: WorkRepository, commit: string): Promise<Buffer | undefined> {
  const indexFile = join(git.gitDir, "index.rebuilt");
  const remove = () => [indexFile, `${indexFile}.lock`].map(removeFile);
  remove();
  const isRead = await succeeds(runGit({ ...git.context, indexFile }, ["read-tree", commit]));
  const bytes = isRead ? new IndexFile(readFileSync(indexFile)).with(new Map()) : undefined;
  remove();
  return bytes;
}

/** Has Git stop looking for earlier commits that are lost. */
export async function forgetLostHistory(git: WorkRepository, commit: string): Promise<void> {
  if (!(await succeeds(runGit(git.context, ["rev-list", "--objects", "--quiet", commit]))))
    git.cutHistory(commit);
  const keepAll = ["--expire=never", "--expire-unreachable=never"];
  await succeeds(runGit(git.context, ["reflog", "expire", "--stale-fix", "--all", ...keepAll]));
}

/** Git may be set to leave the hash at the end zero. What stands before it then ends no more than a padded entry does. */
function isWholeIndex(bytes: Buffer): boolean {
  const zeros = bytes.length - 1 - bytes.findLastIndex((byte) => byte !== 0);
  return hasValidChecksum(bytes) || (zeros >= HASH_BYTES && zeros <= HASH_BYTES + 8 && zeros < bytes.length);
}

function succeeds(command: Promise<unknown>): Promise<boolean> {
  return command.then(
    () => true,
    (error) => (error instanceof GitFailure ? false : Promise.reject(error)),
  );
}

async function isWholePack(file: string): Promise<boolean> {
  const start = statSync(file).size - HASH_BYTES;
  if (start <= 0) return false;
  const sha1 = createHash("sha1");
  for await (const chunk of createReadStream(file, { end: start - 1 })) sha1.update(chunk);
  return sha1.digest().equals(Buffer.concat(await createReadStream(file, { start }).toArray()));
}

function dropTornLines(file: string): boolean {
  const text = readText(file) ?? "";
  const whole =
    text
      .replaceAll("\0", "\n")
      .match(/^(# .*|\^?\w{40}( \S+)?)\n/gm)
      ?.join("") ?? "";
  if (whole !== text) writeFileSync(file, whole);
  return whole !== text;
}
