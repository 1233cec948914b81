import { isUtf8 } from "node:buffer";
import { Readable } from "node:stream";
import type { TextSource } from "../api/excerpt.ts";
import type { Unsearched } from "../api/search.ts";
import { turnTaker } from "../collections/turns.ts";
import type { Documents, ParsedDocument } from "../documents/documents.ts";
import { type Document, documentsAmong, isLargeFileSource, possibleDocuments } from "../documents/sources.ts";
import { ATTRIBUTES } from "../model/attributes.ts";
import { withLineFeeds } from "../model/content.ts";
import { isAwaited } from "../model/document.ts";
import { type Difference, SYMLINK, type Version } from "../model/version.ts";
import type { Project } from "../service/project.ts";
import type { ProjectView } from "../service/read/view.ts";
import { READS_AT_ONCE } from "./search-index.ts";
import type { Searchable } from "./types.ts";

/** What a path holds for a search. With neither `text` nor `gap`, it is empty or deleted. */
export interface PathContent {
  path: string;
  text?: Searchable;
  /** Why some or all of it cannot be searched. */
  gap?: Unsearched;
  /** Set if it is parsed. */
  document?: Document & { row: string };
  /** Whether that parse has not finished. */
  isAwaited?: boolean;
}

export const BATCH_FILES = 1000;

/** The files that differ from those at an earlier change. Other requests get in between the batches. */
export async function* batchesSince(view: ProjectView, seq: number): AsyncGenerator<Difference[]> {
  if (seq === view.seq) return;
  const [earlier, later] = await Promise.all([view.at(seq).snapshot(), view.snapshot()]);
  const takeTurns = turnTaker();
  for await (const batch of later.batchesSince(earlier, BATCH_FILES)) {
    yield batch;
    await takeTurns();
  }
}

/** For a search. The root's `.gitattributes` lists the names of large files, so it would match in their place. */
export function isPresent(file: Difference): file is Difference & { after: Version } {
  return file.after !== undefined && file.after.mode !== SYMLINK && file.path !== ATTRIBUTES;
}

export async function contentsOfFiles(
  view: ProjectView,
  documents: Documents,
  files: { path: string; after: Version }[],
): Promise<PathContent[]> {
  const toParse = await documentsAmong(view, await possibleDocuments(view, files), READS_AT_ONCE);
  const parsed = new Set(toParse.map(({ path }) => path));
  const read = async (oid: string) => (await view.snapshot()).objects.readOnce(oid);
  const notes: PathContent[] = files
    .filter(({ path }) => !parsed.has(path))
    .map(({ path, after }) => ({ path, text: blobText(path, after.oid, read) }));
  return notes.concat(await contentsOfDocuments(view.project, documents, toParse));
}

export async function contentsOfDocuments(
  project: Project,
  documents: Documents,
  sources: Document[],
): Promise<PathContent[]> {
  return (await documents.results(project, sources)).map((result) => {
    const { path, source, size, row } = result;
    const document = { path, source, size, row };
    if (result.isPlainText && project.cell.largeFiles.damage.has(project.id, { oid: source, size }))
      return { path, document, gap: { path, status: "failed", reason: "The stored file is damaged." } };
    const { status, reason = "It has not been parsed yet." } = result.facts;
    return {
      path,
      text: documentText(project, documents, result),
      gap: status === "ready" || status === "empty" ? undefined : { path, status, reason },
      document,
      isAwaited: isAwaited(result.facts),
    };
  });
}

function documentText(
  project: Project,
  documents: Documents,
  document: ParsedDocument,
): Searchable | undefined {
  const { path, source, size, row, facts, text, isPlainText } = document;
  if (text)
    return {
      path,
      key: text.key,
      size: text.size,
      open: () => documents.openText(project, row, text),
      title: facts.title,
      paged: true,
    };
  if (isLargeFileSource(source)) {
    const open = () => project.cell.largeFiles.read(project.id, { oid: source, size, path });
    return isPlainText ? { path, key: `large ${source}`, size, open, paged: false } : undefined;
  }
  // Markup that gave no text, such as a page that is all script, is searched as it was written.
  if (facts.status === "pending") return undefined;
  return { ...blobText(path, source, (oid) => project.readBlob(oid)), key: `markup ${source}`, size };
}

export async function textSource({ path, paged, open }: Searchable): Promise<TextSource> {
  const text = await open();
  return { path, paged, chunks: typeof text === "string" ? Readable.from(Buffer.from(text)) : text };
}

function blobText(path: string, oid: string, read: (oid: string) => Promise<Buffer>): Searchable {
  return { path, key: oid, paged: false, open: async () => searchableText(await read(oid)) };
}

/** With accents composed, as in parsed text and in patterns. */
export async function searchableText(bytes: Buffer): Promise<string> {
  const text = isUtf8(bytes)
    ? bytes.toString()
    : (await import("../documents/parse/decode-text.ts")).decodeText(bytes);
  return withLineFeeds(text).normalize();
}
