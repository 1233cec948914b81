import type { LogPage } from "../../api/history.ts";
import { CairnError } from "../../model/errors.ts";
import { ownersMeant } from "./runs.ts";
import type { ChangeFilter, Timeline } from "./timeline.ts";
import { UndoRecord } from "./undo/record.ts";

/** One page of the changes that pass a filter, newest first. */
export async function readLog(
  timeline: Timeline,
  { limit, ...filter }: ChangeFilter & { limit: number; maxPaths?: number },
): Promise<LogPage> {
  const { past } = timeline;
  const hits = await timeline.find(await narrowed(timeline, filter), limit + 1);
  if (hits.length === 0 && filter.path) await requireKnownPath(timeline, filter.path);
  const seqs = hits.slice(0, limit).map(({ seq }) => seq);
  const [changes, record] = await Promise.all([past.changes(seqs), UndoRecord.of(timeline, seqs)]);
  return {
    changes: changes.map((change, index) => ({
      ...change,
      paths: change.paths.slice(0, filter.maxPaths),
      files: change.paths.length,
      path: hits[index]?.path || undefined,
      undoes: record.undoes(change.seq),
      undoneBy: record.undoneBy(change.seq),
    })),
    head: past.view.seq,
    next: hits.length > limit ? seqs.at(-1) : undefined,
  };
}

/** Several actors may use one run name. This picks the run that an undo would, or all of them if that is ambiguous. */
async function narrowed(timeline: Timeline, filter: ChangeFilter): Promise<ChangeFilter> {
  const { run, actor } = filter;
  if (run === undefined) return filter;
  const { meant } = await ownersMeant(timeline, { run, actor });
  return meant.length === 1 ? { ...filter, actor: undefined, owner: meant[0] } : filter;
}

/** A typing error must not pass for a file that nobody changed. */
async function requireKnownPath(timeline: Timeline, path: string): Promise<void> {
  const { past } = timeline;
  if (await past.view.entry(path)) return;
  if ((await timeline.find({ path }, 1)).length > 0) return;
  throw new CairnError("not-found", `No change has touched ${JSON.stringify(path)}.`, {
    hint: "Letter case counts. Run `cairn ls` to see what there is.",
  });
}
