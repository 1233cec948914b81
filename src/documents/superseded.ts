import type { Difference } from "../model/version.ts";
import type { ProjectView } from "../service/read/view.ts";
import type { Located, Parses } from "./parses.ts";
import { allDocuments, type Document, documentsAmong, isLargeFileSource, type Listings } from "./sources.ts";

/** A shorter text is kept with its version, since diffs and comments often ask for it. */
const LONG_BYTES = 2 ** 20;
/** How many of the latest changes are searched for versions that came and went since the last look. */
const MAX_CHANGES = 50;
const MAX_PATHS = 100;

/**
 * The large files that `files` replaced or deleted since `earlier`, where their text is long or is still to be made.
 * Versions of a large file share their bytes, so such a text would cost far more than its version does.
 */
export async function costlySuperseded(
  { earlier, view, files }: { earlier: ProjectView; view: ProjectView; files: Difference[] },
  parses: Parses,
  listings: Listings,
): Promise<Located[]> {
  const replaced = files.flatMap(({ path, before }) => (before ? { path, after: before } : []));
  const versions = await largeFilesAmong(earlier, replaced);
  const paths = versions.slice(0, MAX_PATHS).map(({ path }) => path);
  for (let seq = Math.max(earlier.seq + 1, view.seq - MAX_CHANGES); seq < view.seq; seq++) {
    const between = view.at(seq);
    const then = await Promise.all(paths.map(async (path) => ({ path, after: await between.file(path) })));
    versions.push(...(await largeFilesAmong(between, then)));
  }
  const costly = (await parses.locate(view.project.id, versions)).filter(isCostly);
  if (costly.length === 0) return [];
  const current = new Set((await allDocuments(view, listings)).map(({ source }) => source));
  return costly.filter(({ source }) => !current.has(source));
}

async function largeFilesAmong(...query: Parameters<typeof documentsAmong>): Promise<Document[]> {
  return (await documentsAmong(...query)).filter(({ source }) => isLargeFileSource(source));
}

function isCostly({ size, result }: Located): boolean {
  if (result?.text) return result.text.size >= LONG_BYTES;
  return result?.facts.status === "pending" && size >= LONG_BYTES;
}
