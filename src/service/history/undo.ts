import { setImmediate as letOthersWork } from "node:timers/promises";
import type { TakenBack, Undo } from "../../model/api/history.ts";
import { conflictError } from "../../model/change.ts";
import { CairnError } from "../../model/errors.ts";
import { describeRunId, subjectOf } from "../../model/history/words.ts";
import { Reversal } from "./reversal.ts";
import { type TakeBack, takeBack } from "./take-back.ts";
import type { Timeline } from "./timeline.ts";

const MAX_RUN_CHANGES = 10_000;
const HINT =
  "Nothing was changed. Run `cairn log PATH` to find the later edit and undo that first, or drop it with `cairn restore PATH --at SEQ`.";

/** Takes back one change, or all of a run's, and keeps every other edit. */
export function undo(timeline: Timeline, request: TakeBack<Undo>): Promise<TakenBack> {
  const { past } = timeline;
  const { seq, run } = request.asked;
  return takeBack(past, request, async () => {
    const seqs = seq === undefined ? await changesOf(timeline, run as string) : [seq];
    // Refuses a seq that lies past the head, by its own number.
    await past.snapshot(seqs[0] as number);
    const reversal = new Reversal(timeline);
    for (const each of seqs) {
      await reversal.takeBack(each);
      await letOthersWork();
    }
    const { differences, conflicts } = await reversal.result();
    if (conflicts.length > 0) throw conflictError(conflicts, HINT);
    const [change] = seq === undefined ? [] : await past.changes([seq]);
    return {
      differences,
      message: change
        ? `Undo change ${seq}: ${subjectOf(change.message)}`
        : `Undo ${describeRunId(run as string)}`,
    };
  });
}

async function changesOf(timeline: Timeline, run: string): Promise<number[]> {
  const hits = await timeline.find({ run }, MAX_RUN_CHANGES + 1);
  if (hits.length === 0) {
    throw new CairnError("not-found", `No change belongs to ${describeRunId(run)}.`, {
      hint: "Run `cairn changes --summary --since 0` to list the latest runs.",
    });
  }
  if (hits.length > MAX_RUN_CHANGES) {
    throw new CairnError("invalid", `More than ${MAX_RUN_CHANGES} changes belong to ${describeRunId(run)}.`, {
      hint: "Run `cairn restore PATH --at SEQ` on what it touched.",
    });
  }
  return hits.map(({ seq }) => seq);
}
