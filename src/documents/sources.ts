import { LRUCache } from "lru-cache";
import { mapInTurns } from "../collections/turns.ts";
import type { Objects } from "../git/objects.ts";
import { isMarkupDocument, mayBeMarkupDocument } from "../model/document.ts";
import { markupFormatOf, START_BYTES } from "../model/markup-format.ts";
import { type Difference, SYMLINK } from "../model/version.ts";
import type { ProjectView } from "../service/read/view.ts";

/** A file that is parsed: every large file, and markup that lies in Git. */
export interface Document {
  path: string;
  /** The hash of its bytes: SHA-256 for a large file, else the id of its blob. */
  source: string;
  size: number;
}

export function isLargeFileSource(source: string): boolean {
  return source.length === 64;
}

/** A path, and its version in the view unless it has been deleted. */
type File = Pick<Difference, "path" | "after">;

/** Beyond this many files, reading the LFS rules is quicker than looking at each file. */
const MAX_LOOKED_AT = 1000;

export async function documentsAmong(view: ProjectView, files: File[], atOnce = 256): Promise<Document[]> {
  const describe = async ({ path, after: version }: File): Promise<Document[]> => {
    if (!version || version.mode === SYMLINK) return [];
    const { size, pointer } = await view.blobFacts(version.oid);
    if (pointer) return [{ path, source: pointer.oid, size: pointer.size }];
    const isMarkup =
      isMarkupDocument(path) || (mayBeMarkupDocument(path) && (await startsAsMarkup(view, version.oid)));
    return isMarkup ? [{ path, source: version.oid, size }] : [];
  };
  const possible = files.length > MAX_LOOKED_AT ? await possibleDocuments(view, files) : files;
  return (await mapInTurns(possible, describe, atOnce)).flat();
}

/** By blob id, so that each checkout does not have the same files read again. */
const markupBlobs = new LRUCache<string, boolean>({ max: 200_000 });

async function startsAsMarkup(view: ProjectView, oid: string): Promise<boolean> {
  const known = markupBlobs.get(oid);
  if (known !== undefined) return known;
  const start = (await (await view.snapshot()).objects.read(oid)).toString("latin1", 0, START_BYTES);
  const isMarkup = markupFormatOf(start.replace(/^\xef\xbb\xbf/, "")) !== undefined;
  markupBlobs.set(oid, isMarkup);
  return isMarkup;
}

/** The last listing of each repository, from which the next costs only what has changed. */
export type Listings = WeakMap<Objects, { view: ProjectView; documents: Document[] }>;

export async function allDocuments(view: ProjectView, listings: Listings): Promise<Document[]> {
  const { objects } = await view.snapshot();
  const last = listings.get(objects);
  const changed = await view.changesSince(last?.view ?? view.at(0));
  const paths = new Set(last ? changed.map(({ path }) => path) : []);
  const kept = last?.documents.filter(({ path }) => !paths.has(path)) ?? [];
  const documents = kept.concat(
    await documentsAmong(view, last ? changed : await possibleDocuments(view, changed)),
  );
  listings.set(objects, { view, documents });
  return documents;
}

/** Every pointer has an LFS rule, so the other files need not be read. */
export async function possibleDocuments(view: ProjectView, files: File[]) {
  const paths = files.map(({ path }) => path);
  const rules = await view.project.cell.caches.lfsRules.read(paths, (path) => view.file(path), view);
  return files.filter(({ path }) => mayBeMarkupDocument(path) || rules.mayBePointer(path));
}
