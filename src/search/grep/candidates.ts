import { existsSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../../collections/group-by.ts";
import type { Bundles } from "../store/bundles.ts";
import type { GrepQuery, IndexedFile } from "../types.ts";
import { patternFor } from "./pattern.ts";
import { countLines } from "./ripgrep.ts";

/** For fewer files, a second run of ripgrep costs more than it saves. */
const MIN_FILES = 200;
/** These can tell the start or end of a file from that of a line, so they may match a text and not its bundle. */
const FILE_ANCHOR = /\\[Az]|\(\?[a-zA-Z]*-/;

type File = Pick<IndexedFile, "form"> & { text?: number };

/** Makes a filter that drops the files whose bundle has no match. It searches each bundle at most once. */
export function candidateFilter(
  { folder, bundles }: { folder: string; bundles?: Bundles },
  query: GrepQuery,
  signal: AbortSignal,
): <T extends File>(files: T[]) => Promise<T[]> {
  if (!bundles || query.invert || FILE_ANCHOR.test(query.pattern)) return async (files) => files;
  const bundleOf = ({ text }: File) => bundles.get(text ?? 0);
  const seen = new Set<string>();
  const withoutMatch = new Set<string>();
  const search = async (form: File["form"], files: File[]) => {
    const unseen = new Set(files.flatMap((file) => bundleOf(file) ?? []).filter((name) => !seen.has(name)));
    for (const name of unseen) seen.add(name);
    const names = [...unseen].filter((name) => existsSync(join(folder, name)));
    if (names.length === 0) return;
    const scan = { ...patternFor(form, query), cwd: folder, names, signal };
    const matching = await countLines(scan, 1);
    for (const name of names) if (!matching.has(name)) withoutMatch.add(name);
  };
  let searches: Promise<unknown> = Promise.resolve();
  return async (files) => {
    if (files.length < MIN_FILES) return files;
    // An earlier call may still be searching some of these files' bundles.
    const own = [...groupBy(files, ({ form }) => form)].map(([form, some]) => search(form, some));
    searches = Promise.all([searches, ...own]);
    await searches;
    return files.filter((file) => !withoutMatch.has(bundleOf(file) ?? ""));
  };
}
