import { availableParallelism } from "node:os";
import { pMapIterable } from "p-map";
import { groupBy } from "../collections/group-by.ts";
import { readRange } from "../documents/read-range.ts";
import { CairnError } from "../model/errors.ts";
import { type Hit, ripgrep } from "./ripgrep.ts";
import type { OpenIndexes } from "./store/database.ts";
import { loadLayout, readSnapshot, within } from "./store/snapshot.ts";
import { mostBreaks, pageAt, textPath } from "./store/text-files.ts";
import type { GrepMatch, GrepQuery, GrepResult, IndexedFile } from "./types.ts";

const PROCESSES = Math.min(availableParallelism(), 8);
const MIN_SHARE_BYTES = 4 * 2 ** 20;
/** Keeps a command line within the system's limit. */
const MAX_SHARE_FILES = 5000;
const SHOWN_BYTES = 1000;
export const TIMEOUT_SECONDS = 60;

/** Scans runs of files side by side and reads their hits in order, so it can stop at the limit. */
export async function grep(
  indexes: OpenIndexes,
  dir: string,
  query: GrepQuery & { limit: number },
): Promise<GrepResult> {
  const files = readSnapshot(indexes, dir, (snapshot) => snapshot.files.filter(within(query.paths))) ?? [];
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), TIMEOUT_SECONDS * 1000);
  const scan = async (share: IndexedFile[]) => {
    const names = [...new Set(share.map(({ name }) => name))];
    const where = { cwd: names.length > 0 ? textPath(dir) : undefined, names, signal: stop.signal };
    // One more tells whether the list is cut short; a broken line may match in each of its pieces.
    const limit = share.reduce((sum, { size }) => sum + mostBreaks(size), query.limit + 1);
    return { share, hits: await ripgrep({ ...query, limit }, where) };
  };
  const matches: GrepMatch[] = [];
  try {
    for await (const { share, hits } of pMapIterable(shares(files), scan, { concurrency: PROCESSES })) {
      for (const match of describe(indexes, dir, share, hits)) {
        if (matches.length === query.limit) return { matches, truncated: true };
        matches.push(match);
      }
    }
    return { matches, truncated: false };
  } catch (error) {
    if (!stop.signal.aborted) throw error;
    const hint = "Use a simpler pattern, or search fewer paths.";
    throw new CairnError("unavailable", `The search took over ${TIMEOUT_SECONDS} seconds.`, { hint });
  } finally {
    clearTimeout(timer);
    stop.abort();
  }
}

function shares(files: IndexedFile[]): IndexedFile[][] {
  const shareBytes = Math.max(MIN_SHARE_BYTES, files.reduce((sum, { size }) => sum + size, 0) / PROCESSES);
  let share: IndexedFile[] = [];
  let bytes = 0;
  const all = [share];
  for (const file of files) {
    if (bytes >= shareBytes || share.length === MAX_SHARE_FILES) {
      share = [];
      bytes = 0;
      all.push(share);
    }
    share.push(file);
    bytes += file.size;
  }
  return all;
}

function* describe(
  indexes: OpenIndexes,
  dir: string,
  files: IndexedFile[],
  hits: Hit[],
): Generator<GrepMatch> {
  const hitsByName = groupBy(hits, ({ name }) => name);
  for (const { path, name } of files) {
    const ownHits = hitsByName.get(name);
    if (!ownHits) continue;
    const { pages, breaks } = loadLayout(indexes.connect(dir), name);
    let previous = 0;
    for (const hit of ownHits) {
      const line = hit.line - breaks.filter((offset) => offset < hit.lineOffset).length;
      if (line === previous) continue;
      previous = line;
      yield { path, page: pageAt(pages, hit.lineOffset), line, text: lineAround(textPath(dir, name), hit) };
    }
  }
}

/** The matching line; a long one is cut around its first match. */
export function lineAround(file: string, { lineOffset, matchOffset }: Hit): string {
  const early = matchOffset - lineOffset < SHOWN_BYTES / 2;
  const start = early ? lineOffset : matchOffset - SHOWN_BYTES / 2;
  const bytes = readRange(file, start, start + SHOWN_BYTES + 1);
  const newline = bytes.indexOf("\n");
  let text = bytes.toString("utf8", 0, newline < 0 ? SHOWN_BYTES : newline).replace(/\r$/, "");
  // A cut may fall inside a character.
  if (start > lineOffset) text = text.replace(/^\ufffd*/, "…");
  if (newline < 0 && bytes.length > SHOWN_BYTES) text = `${text.replace(/\ufffd$/, "")}…`;
  return text;
}
