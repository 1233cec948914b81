import { availableParallelism } from "node:os";
import { join } from "node:path";
import { pMapIterable } from "p-map";
import { groupBy } from "../../collections/group-by.ts";
import { CairnError } from "../../model/errors.ts";
import { scopeOf } from "../scope.ts";
import type { Bundles } from "../store/bundles.ts";
import { type Layout, mostBreaks } from "../store/text-files.ts";
import type { GrepQuery, GrepResult, IndexedFile } from "../types.ts";
import { candidateFilter } from "./candidates.ts";
import { matchedPartsOf, matchesOf } from "./lines.ts";
import { patternFor } from "./pattern.ts";
import { countLines, findLines, type Scan } from "./ripgrep.ts";

const PROCESSES = Math.min(availableParallelism(), 8);
const MIN_SHARE_BYTES = 4 * 2 ** 20;
/** Keeps a command line within the system's limit. */
const MAX_SHARE_FILES = 5000;
/** Matches and their context together. */
const MAX_LINES = 30_000;
const TIMEOUT_SECONDS = 60;

type File = Pick<IndexedFile, "path" | "name" | "size" | "form"> & { text?: number };

/** Texts on disk, each under its `name` in `folder`, in the order of their paths. */
export interface Texts {
  folder: string;
  files: File[];
  bundles?: Bundles;
  layoutOf(name: string): Layout;
}

type Query = GrepQuery & { limit: number };

export function grep(texts: Texts, asked: Query): Promise<GrepResult> {
  // A line that does not match has no part to show.
  const onlyMatching = asked.onlyMatching && !asked.invert;
  const query = { ...asked, onlyMatching, ...(onlyMatching && { before: 0, after: 0 }) };
  return query.only ? listFiles(texts, query) : listMatches(texts, query);
}

async function listFiles(texts: Texts, query: Query): Promise<GrepResult> {
  const most = query.only === "files" ? 1 : query.maxCount;
  const { items, truncated } = await firstOfShares(texts, query, query.limit, async (share, scans) => {
    const counted = await Promise.all(scans.map((scan) => countLines(scan, most, query.onlyMatching)));
    const counts = new Map(counted.flatMap((some) => [...some]));
    return share
      .filter(({ name }) => counts.has(name))
      .map(({ path, name }) => ({ path, count: query.only === "counts" ? counts.get(name) : undefined }));
  });
  return { matches: [], files: items, truncated };
}

async function listMatches(texts: Texts, query: Query): Promise<GrepResult> {
  const { folder, layoutOf } = texts;
  const { before = 0, after = 0 } = query;
  const show = query.onlyMatching ? matchedPartsOf : matchesOf;
  const limit = Math.min(query.limit, Math.ceil(MAX_LINES / (before + 1 + after)));
  const { items, truncated } = await firstOfShares(texts, query, limit, async (share, scans) => {
    // One more tells whether the list is cut short; a broken line may match in each of its pieces.
    const most = share.reduce((sum, { size }) => sum + mostBreaks(size), limit + 1);
    const found = await Promise.all(scans.map((scan) => findLines(scan, most, query)));
    const hits = groupBy(found.flat(), ({ name }) => name);
    return (function* () {
      for (const { path, name } of share) {
        const own = hits.get(name);
        if (own) yield* show({ path, file: join(folder, name), layout: layoutOf(name) }, own, query);
      }
    })();
  });
  return { matches: items, truncated };
}

/** Searches runs of files side by side and takes their results in order, so it can stop at the limit. */
async function firstOfShares<Item>(
  { folder, files, bundles }: Texts,
  query: Query,
  limit: number,
  search: (share: File[], scans: Scan[]) => Promise<Iterable<Item>>,
): Promise<{ items: Item[]; truncated: boolean }> {
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), TIMEOUT_SECONDS * 1000);
  const candidatesOf = candidateFilter({ folder, bundles }, query, stop.signal);
  const searchShare = async (share: File[]) => {
    const candidates = await candidatesOf(share);
    if (candidates.length === 0 && share.length > 0) return [];
    return search(candidates, scansOf(candidates, query, folder, stop.signal));
  };
  const items: Item[] = [];
  try {
    const all = shares(files.filter(scopeOf(query)));
    for await (const found of pMapIterable(all, searchShare, { concurrency: PROCESSES })) {
      for (const item of found) {
        if (items.length === limit) return { items, truncated: true };
        items.push(item);
      }
    }
    return { items, truncated: false };
  } catch (error) {
    if (!stop.signal.aborted) throw error;
    const hint = "Use a simpler pattern, or search fewer paths.";
    throw new CairnError("unavailable", `The search took over ${TIMEOUT_SECONDS} seconds.`, { hint });
  } finally {
    clearTimeout(timer);
    stop.abort();
  }
}

/** One scan for each form of text. With no files there is still one, which checks the pattern. */
function scansOf(share: File[], query: Query, cwd: string, signal: AbortSignal): Scan[] {
  if (share.length === 0) return [{ ...patternFor("plain", query), names: [], signal }];
  return [...groupBy(share, ({ form }) => form)].map(([form, files]) => ({
    ...patternFor(form, query),
    cwd,
    signal,
    names: [...new Set(files.map(({ name }) => name))],
  }));
}

function shares(files: File[]): File[][] {
  const shareBytes = Math.max(MIN_SHARE_BYTES, files.reduce((sum, { size }) => sum + size, 0) / PROCESSES);
  let share: File[] = [];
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
