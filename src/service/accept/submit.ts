import { MAX_CHANGES_PER_PAGE, mergedWith } from "../../model/change.ts";
import { CairnError } from "../../model/errors.ts";
import type { ChangeSet, Receipt } from "../../model/schemas/changes.ts";
import type { ChangeRecord, Head } from "../../storage/ledger/ledger.ts";
import { crashPoint } from "../../system/crash-point.ts";
import { RemovalInTheWay, retryAfterRemovals } from "../compaction/writer-pause.ts";
import { blameLostUploads } from "../content/lost-uploads.ts";
import type { Project } from "../project.ts";
import { ProjectView } from "../read/view.ts";
import { StaleBase } from "./edits.ts";
import { Group } from "./group.ts";
import { mergeAhead } from "./merge-ahead.ts";
import { withMetrics } from "./metrics.ts";
import { retryOnNewHead } from "./retry.ts";
import { prepare, prepareAgainIfNeeded, type Submission } from "./submission.ts";
import { identify, idReused, type SubmitRequest } from "./submission-id.ts";

/** With neither `record` nor `error`, there was nothing to do. */
interface MemberResult {
  record?: ChangeRecord;
  error?: unknown;
}

/** Accepts a change set or refuses it whole. When this returns, the change is durable. */
export const submit = withMetrics("change-set", acceptChangeSet);

async function acceptChangeSet(project: Project, request: SubmitRequest): Promise<Receipt> {
  const { grant, changeSet, undoes, acceptance, staged } = request;
  const { contract } = project.lastSeen ?? (await project.head());
  const raw = { grant, changeSet, undoes, acceptance, staged, id: identify(request) };
  const submission = await prepare(project, raw, contract, { storeNow: true });
  crashPoint("accept:queued");
  const { record, error, head } = await mergeAhead(project, submission, (ready) => land(project, ready));
  if (error instanceof StaleBase) throw staleBase(head);
  if (error) throw await blameLostUploads(project, changeSet.files, error);
  if (!record) return { seq: head.seq, commit: head.commit, paths: [], merged: [], mergedWith: [] };
  const [{ seq, commit, paths }, { merged }] = [record.change, record];
  return { seq, commit, paths, merged, mergedWith: await whoElseWrote(project, changeSet, record) };
}

/** Whether a change with this request's id has been accepted. */
export async function hasLanded(project: Project, request: SubmitRequest): Promise<boolean> {
  const id = identify(request);
  return id !== undefined && (await project.cell.ledger.submitted(project.id, [id.key])).size > 0;
}

function land(project: Project, submission: Submission) {
  return retryAfterRemovals(project.cell.ledger, project.id, async () => {
    const result = await project.queue.together(submission, (all) =>
      retryOnNewHead(project, (from) => acceptGroup(project, from, all)),
    );
    if (result.error instanceof RemovalInTheWay) throw result.error;
    return result;
  });
}

async function acceptGroup(project: Project, from: Head, submissions: Submission[]) {
  // Read after the head: an id that lands later makes the compare-and-swap fail.
  const keys = submissions.flatMap(({ id }) => (id ? [id.key] : []));
  const landed = await project.cell.ledger.submitted(project.id, keys);
  const group = new Group(new ProjectView({ project }, from), await project.takeDraft(from));
  const results: MemberResult[] = [];
  for (const submission of submissions) {
    const { id } = submission;
    const earlier = id && landed.get(id.key);
    try {
      if (earlier && earlier.submission?.digest !== id.digest) throw idReused();
      if (!earlier) await submission.acceptance?.confirm();
      const record =
        earlier ?? (await group.add(await prepareAgainIfNeeded(project, submission, from.contract)));
      if (id && record) landed.set(id.key, record);
      results.push({ record });
    } catch (error) {
      results.push({ error });
    }
  }
  const head = await group.commit();
  if (!head) return undefined;
  project.returnDraft(head, group.draft);
  return results.map((result) => ({ ...result, head }));
}

async function whoElseWrote(project: Project, changeSet: ChangeSet, { change, merged }: ChangeRecord) {
  if (merged.length === 0) return [];
  const oldestBase = changeSet.files.reduce(
    (oldest, file) => Math.min(oldest, file.base ?? changeSet.base ?? oldest),
    change.seq - 1,
  );
  const since = Math.max(oldestBase, change.seq - 1 - MAX_CHANGES_PER_PAGE);
  const between = await project.cell.ledger.changes(project.id, { since, limit: change.seq - 1 - since });
  return mergedWith(merged, between);
}

export function staleBase({ seq, commit }: Head, hint = "Run `cairn sync`, then submit again."): CairnError {
  return new CairnError("stale-base", `The project has moved on to change ${seq}.`, {
    hint,
    head: { seq, commit },
  });
}
