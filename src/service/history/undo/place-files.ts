import { wholeFileClash } from "../../../merge/files/whole-file.ts";
import { fileAgainstFolder } from "../../../model/clashes.ts";
import { foldersAbove } from "../../../model/paths.ts";
import { type Difference, FOLDER, sameVersion, type Version } from "../../../model/version.ts";
import type { Timeline } from "../timeline.ts";
import { FileHistory } from "./file-history.ts";
import type { MergedVersion } from "./merge-back.ts";
import type { Refusal } from "./refusal.ts";
import type { TrackedFile } from "./tracking.ts";

const MAX_RIVALS_TRACED = 100;

/** The head with the files at `lifted` taken away, and each result put under its name, where that is still free. */
export async function placeFiles(
  timeline: Timeline,
  results: Map<TrackedFile, MergedVersion | undefined>,
  lifted: string[],
  refusal: Refusal,
): Promise<Difference[]> {
  const { past } = timeline;
  const head = past.view.seq;
  const wanted = new Map<string, Version | undefined>(lifted.map((path) => [path, undefined]));
  const fileAt = async (path: string) => (wanted.has(path) ? wanted.get(path) : past.file(path, head));
  const moved: { name: string; since: number }[] = [];
  for (const [{ path, name, now, at, steps }, held] of results) {
    if (!held) continue;
    const version = { oid: held.bytes ? past.write(held.bytes) : held.oid, mode: held.mode };
    const since = steps.at(-1)?.seq ?? at;
    const theirs = await fileAt(name);
    if (theirs && !sameVersion(theirs, version)) {
      const clashes = [await wholeFileClash({ theirs, mine: version }, past)];
      const blockers = await adderOf(timeline, name, since);
      refusal.add({ path: name, action: "taken its name", clashes, blockers });
    }
    if (!now || name !== path) moved.push({ name, since });
    wanted.set(name, version);
  }
  for (const { name, since } of moved) {
    const isFolder = (await past.view.entry(name))?.mode === FOLDER;
    const inside = isFolder ? (await past.differences(0, head, name)).map(({ path }) => path) : [];
    const rivals = [];
    for (const path of [...foldersAbove(name), ...inside]) if (await fileAt(path)) rivals.push(path);
    if (rivals.length === 0) continue;
    const clash = isFolder
      ? fileAgainstFolder(name, "mine")
      : fileAgainstFolder(rivals[0] as string, "theirs");
    const blockers = [];
    for (const path of rivals.slice(0, MAX_RIVALS_TRACED))
      blockers.push(...(await adderOf(timeline, path, since)));
    const action = `taken ${clash.where} for ${clash.theirs}`;
    refusal.add({ path: name, action, clashes: [clash], blockers });
  }
  const differences: Difference[] = [];
  for (const [path, after] of wanted) {
    const before = await past.file(path, head);
    if (!sameVersion(before, after)) differences.push({ path, before, after });
  }
  return differences;
}

/** The last change after `since` that put a file where there was none. Later edits of that file are not in the way. */
async function adderOf(timeline: Timeline, path: string, since: number): Promise<number[]> {
  const { past } = timeline;
  const { seqs } = await FileHistory.of(timeline, { path, at: past.view.seq }, since + 1);
  for (const seq of seqs.toReversed()) if (!(await past.file(path, seq - 1))) return [seq];
  return [];
}
