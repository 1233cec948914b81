import type { CuratorCursor, WikiSource } from "../../api/wiki.ts";
import type { ProjectClient } from "../../client/sdk/project-client.ts";
import { CURATOR } from "../../model/curating.ts";
import type { Change } from "../../model/schemas/changes.ts";
import type { FileDiff } from "../../model/schemas/diff.ts";

/** A source that the curator may read. */
export type Link = WikiSource & { cursor: CuratorCursor; run: string };

/** As much of a source's news as one change of the wiki takes in. */
export interface Batch {
  source: string;
  /** The change that the files are shown at. */
  seq: number;
  files: FileDiff[];
  /** How many files differ up to `seq`, in this batch and those around it. */
  total: number;
  /** Where the cursor stands once this is done. */
  next: CuratorCursor;
}

const BATCH = { limit: 20, maxBytes: 30_000 };
const TRAILER = /\nCurated: (\d{1,3}) of (\d{1,15}) files, up to change (\d{1,15})$/;

/** What differs between the cursor and the head, so that a file that changed often is read once. */
export async function nextBatch(
  source: ProjectClient,
  { step, seq, partly }: CuratorCursor,
  { upTo = Number.POSITIVE_INFINITY, limit = BATCH.limit } = {},
): Promise<Batch> {
  const { seq: head, archive } = await source.state();
  const isKept = (at: number) => at >= archive.oldestSeq;
  const fresh = { seq: isKept(upTo) ? Math.min(upTo, head) : head, after: undefined };
  const { seq: to, after } = partly && isKept(partly.seq) ? partly : fresh;
  const { files, total, next } = await source.diff({
    edits: false,
    from: isKept(seq) ? seq : 0,
    to,
    after,
    ...BATCH,
    limit,
  });
  const position = next === undefined ? { seq: to } : { seq, partly: { seq: to, after: next } };
  return { source: source.name, seq: to, files, total, next: { step: step + 1, ...position } };
}

/** A scan has some text before OCR is done, and only its note tells. */
export function awaitsText({ files }: Batch): boolean {
  return files.some(({ compared, note }) => compared === "pending" || note?.includes("is pending"));
}

/**
 * The change itself says how far it read, so a crash before the cursor moves repeats nothing.
 * It does so in numbers, since the wiki's readers are to learn only of the files that its pages cite.
 */
export function messageFor({ files, total, seq }: Batch, summary: string): string {
  return `${summary}\n\nCurated: ${files.length} of ${total} files, up to change ${seq}`;
}

/** The change that took in the batch after the link's cursor, if that has landed already. */
export async function landedChange(wiki: ProjectClient, link: Link): Promise<Change | undefined> {
  return (await wiki.log({ run: link.run, limit: 1 })).changes[0];
}

/** Where the cursor belongs after that change. In doubt, as after a purge or a forged change, the batch stays due. */
export async function cursorAfter(
  source: ProjectClient,
  { cursor }: Link,
  landed: Change,
): Promise<CuratorCursor> {
  const stillDue = { ...cursor, step: cursor.step + 1 };
  const [, limit, total, upTo = 0] = TRAILER.exec(landed.message)?.map(Number) ?? [];
  if (!isCurators(landed) || !limit || limit > BATCH.limit || upTo <= cursor.seq) return stillDue;
  const batch = await nextBatch(source, cursor, { upTo, limit });
  return batch.seq === upTo && batch.total === total ? batch.next : stillDue;
}

export function isCurators({ actor }: Change): boolean {
  return actor.kind !== "person" && actor.name === CURATOR;
}
