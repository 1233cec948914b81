import type { CuratorCursor, WikiSource } from "../../api/wiki.ts";
import type { LogQuery, ProjectClient } from "../../client/sdk/project-client.ts";
import { CURATOR, isCurator } from "../../model/access.ts";
import type { Change } from "../../model/schemas/changes.ts";
import type { FileDiff } from "../../model/schemas/diff.ts";

/** A source that the curator may read. */
export type Source = WikiSource & { cursor: CuratorCursor; run: string };

/** The changed files of a source that one change of the wiki deals with. */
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
  const newRange = { seq: isKept(upTo) ? Math.min(upTo, head) : head, after: undefined };
  const { seq: to, after } = partly && isKept(partly.seq) ? partly : newRange;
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

/**
 * A trailer records how far the batch went, so a crash before the cursor moves repeats nothing.
 * It holds only numbers, because the wiki's readers should learn of no files but those that pages cite.
 */
export function messageFor({ files, total, seq }: Batch, summary: string): string {
  return `${summary}\n\nCurated: ${files.length} of ${total} files, up to change ${seq}`;
}

/**
 * The change for the batch after the source's cursor, if it has landed already.
 * Only the curator's first change in the run counts, because from then on any writer can see the run's name.
 */
async function landedChange(wiki: ProjectClient, { run }: Source): Promise<Change | undefined> {
  return (await wholeLog(wiki, { run, actor: CURATOR, maxPaths: 1 })).findLast(({ actor }) =>
    isCurator(actor),
  );
}

/** The same, or else the proposal that the batch became. That is done with, whatever a person makes of it. */
export async function savedBatch(
  wiki: ProjectClient,
  source: Source,
): Promise<{ message: string } | undefined> {
  const proposed = async () =>
    (await wiki.proposals({ run: source.run, status: "all", limit: 1000 })).proposals;
  return (await landedChange(wiki, source)) ?? (await proposed()).findLast(({ actor }) => isCurator(actor));
}

/** Every page of a log, newest first. */
export async function wholeLog(project: ProjectClient, query: LogQuery) {
  const { changes, next } = await project.log(query);
  for (let before = next; before !== undefined; ) {
    const page = await project.log({ ...query, before });
    changes.push(...page.changes);
    before = page.next;
  }
  return changes;
}

/** Where the cursor belongs after that change. If its trailer does not fit the source, as after a purge, the batch stays due. */
export async function cursorAfter(
  source: ProjectClient,
  { cursor }: Source,
  landed: { message: string },
): Promise<CuratorCursor> {
  const stillDue = { ...cursor, step: cursor.step + 1 };
  const [, limit, total, upTo = 0] = TRAILER.exec(landed.message)?.map(Number) ?? [];
  if (!limit || limit > BATCH.limit || upTo <= cursor.seq) return stillDue;
  const batch = await nextBatch(source, cursor, { upTo, limit });
  return batch.seq === upTo && batch.total === total ? batch.next : stillDue;
}
