import type { TakenBack, Undo } from "../../../api/undo.ts";
import { CairnError, hasCode } from "../../../model/errors.ts";
import { retryOnNewHead } from "../../accept/retry.ts";
import type { Project } from "../../project.ts";
import { openView } from "../../read/view.ts";
import type { HistoryIndex } from "../history-index.ts";
import { type RevertPlan, type RevertRequest, revert } from "../revert.ts";
import { changesOfRun } from "../runs.ts";
import type { Timeline } from "../timeline.ts";
import { undoChangeMessage, undoRunMessage } from "./messages.ts";
import { stepsLeft } from "./record.ts";
import { reverse } from "./reversal.ts";

/** Takes back one change, or what is left of a run, and keeps every other edit. */
export async function undo(
  index: HistoryIndex,
  project: Project,
  request: RevertRequest<Undo>,
): Promise<TakenBack> {
  const attempt = () => undoUnlessOvertaken(index, project, request);
  return (await attempt()) ?? project.undoRetries.alone(() => retryOnNewHead(project, attempt));
}

/** Undefined when what landed meanwhile calls for a new plan. */
async function undoUnlessOvertaken(index: HistoryIndex, project: Project, request: RevertRequest<Undo>) {
  const timeline = await index.timeline(await openView({ project, grant: request.grant }));
  let plan: RevertPlan | undefined;
  try {
    return await revert(timeline.past, request, async () => {
      plan = await planUndo(timeline, request);
      return plan;
    });
  } catch (error) {
    const mayHaveLost = plan && hasCode(error, "stale-base", "conflict");
    if (mayHaveLost && (await project.head()).seq > timeline.past.view.seq) return undefined;
    throw error;
  }
}

async function planUndo(timeline: Timeline, request: RevertRequest<Undo>): Promise<RevertPlan> {
  const { seqs, message } = await target(timeline, request);
  const { steps, undoneBy, overtaken } = await stepsLeft(timeline, seqs);
  if (overtaken) {
    throw new CairnError(
      "conflict",
      `Change ${overtaken.by} has reversed a part of the undo ${overtaken.seq}.`,
      {
        hint: `Nothing was changed. Undo change ${overtaken.by} first.`,
      },
    );
  }
  return { message, differences: await reverse(timeline, steps), undoes: steps, undoneBy };
}

async function target(timeline: Timeline, { asked: { seq, run, actor } }: RevertRequest<Undo>) {
  if (run !== undefined)
    return { seqs: await changesOfRun(timeline, { run, actor }), message: undoRunMessage(run) };
  const { past } = timeline;
  const seqs = [seq as number];
  // Refuses a seq that lies past the head, by its own number.
  await past.view.at(seq as number).snapshot();
  return { seqs, message: (await past.changes(seqs)).map(undoChangeMessage).join() };
}
