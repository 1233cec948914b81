import type { FolderEntry, Listing } from "../../api/history.ts";
import { bisect } from "../../collections/bisect.ts";
import { getOrInsert } from "../../collections/get-or-insert.ts";
import { joinPath } from "../../model/paths.ts";
import { EXECUTABLE, FOLDER, SYMLINK, type Version } from "../../model/version.ts";
import type { ProjectView } from "./view.ts";

interface ListQuery {
  after?: string;
  limit: number;
  /** Lists the files at every depth, and no folders. */
  recursive?: boolean;
  /** Keeps only the entries whose name passes this test. */
  named?: (name: string) => boolean;
}

type Found = [path: string, version: Version];

/** One page of a folder, in the order of paths. A file lists as itself. */
export async function listFolder(view: ProjectView, path: string, query: ListQuery): Promise<Listing> {
  const start = await view.requireEntry(path);
  const found: Found[] = [];
  if (start.mode === FOLDER) await collect(view, [path, start], query, found);
  else found.push([path, start]);
  const page = found.slice(0, query.limit);
  return {
    seq: view.seq,
    entries: await Promise.all(page.map((entry) => describe(view, entry))),
    next: found.length > page.length ? sortKey(page.at(-1) as Found) : undefined,
  };
}

/** Stops one entry past the page, and opens only the folders that the page reaches into. */
async function collect(view: ProjectView, [folder, { oid }]: Found, query: ListQuery, found: Found[]) {
  const { after = "", limit, recursive, named } = query;
  const tree = await view.tree(oid);
  const { sortedNames } = view.project.cell.caches;
  const names = getOrInsert(sortedNames, tree, () => [...tree].map(sortKey).sort());
  let index = bisect(names.length, (position) => {
    const key = joinPath(folder, names[position] as string);
    return key <= after && !(recursive && key.endsWith("/") && after.startsWith(key));
  });
  for (; index < names.length && found.length <= limit; index++) {
    const name = (names[index] as string).replace(/\/$/, "");
    const entry: Found = [joinPath(folder, name), tree.get(name) as Version];
    if (recursive && entry[1].mode === FOLDER) await collect(view, entry, query, found);
    else if (!named || named(name)) found.push(entry);
  }
}

/** With its slash, a folder sorts where the paths inside it do. */
function sortKey([path, { mode }]: Found): string {
  return mode === FOLDER ? `${path}/` : path;
}

async function describe(view: ProjectView, [path, { oid, mode }]: Found): Promise<FolderEntry> {
  if (mode === FOLDER) return { path, kind: "folder" };
  const { size, pointer } = await view.blobFacts(oid);
  if (mode === SYMLINK) return { path, kind: "link", size };
  return {
    path,
    kind: "file",
    size: pointer?.size ?? size,
    large: pointer && true,
    executable: mode === EXECUTABLE || undefined,
  };
}
