import type { ProjectClient } from "../../client/project-client.ts";
import type { FileDiff } from "../../model/api/history.ts";
import type { CuratorCursor, WikiSource } from "../../model/api/wiki.ts";

/** A source that the curator may read. */
export type Link = WikiSource & { cursor: CuratorCursor };

/** As much of a source's news as one change of the wiki takes in. */
export interface Batch {
  source: string;
  /** The change that the files are shown at. */
  seq: number;
  files: FileDiff[];
  /** Where the cursor stands once this is done. */
  next: CuratorCursor;
}

const BATCH = { limit: 20, maxBytes: 30_000 };
const TRAILER = /\nCurated: ([^\n]*)$/;

/** What differs between the cursor and the head, so that a file that changed often is read once. */
export async function nextBatch(source: ProjectClient, { step, seq, partly }: CuratorCursor): Promise<Batch> {
  const { seq: head, archive } = await source.state();
  const isKept = (at: number) => at >= archive.oldestSeq;
  const { seq: to, after } = partly && isKept(partly.seq) ? partly : { seq: head, after: undefined };
  const { files, next } = await source.diff({ from: isKept(seq) ? seq : 0, to, after, ...BATCH });
  const position = next === undefined ? { seq: to } : { seq, partly: { seq: to, after: next } };
  return { source: source.name, seq: to, files, next: { step: step + 1, ...position } };
}

/** A scan has some text before OCR is done, and only its note tells. */
export function awaitsText({ files }: Batch): boolean {
  return files.some(({ compared, note }) => compared === "pending" || note?.includes("is pending"));
}

/** The run, and the id, of the change that takes in the batch after the link's cursor. */
export function runOf({ id, cursor }: Link): string {
  return `curate-${id}-${cursor.step + 1}`;
}

/** The change itself says how far it read, so a crash before the cursor moves repeats nothing. */
export function messageFor({ source, next }: Batch, summary: string): string {
  return `${summary}\n\nCurated: ${JSON.stringify({ source, ...next })}`;
}

/** Where the cursor belongs, if the batch after it has landed already. */
export async function landedCursor(wiki: ProjectClient, link: Link): Promise<CuratorCursor | undefined> {
  const [change] = (await wiki.log({ run: runOf(link), limit: 1 })).changes;
  const trailer = change && TRAILER.exec(change.message)?.[1];
  if (!trailer) return undefined;
  const { seq, partly } = JSON.parse(trailer);
  return { step: link.cursor.step + 1, seq, partly };
}
