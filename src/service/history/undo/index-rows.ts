import type { Change } from "../../../model/schemas/changes.ts";
import { MAX_RUN_CHANGES } from "../runs.ts";
import type { Timeline, UndoRow } from "../timeline.ts";
import { undoChangeMessage, undoNamedIn } from "./messages.ts";
import { netEffects, stepsLeft, UndoRecord } from "./record.ts";

/** Version 0.1.0 kept no record. Its undos have their usual wording, and no run but an agent's token's. */
export function mayBeUndo({ undoes, run, message }: Change): boolean {
  if (undoes) return undoes.length > 0;
  return (run === null || run.startsWith("token-")) && undoNamedIn(message) !== undefined;
}

/** The index's rows for an undo. `before` reaches to the change before it. */
export async function undoRowsFor(before: Timeline, change: Change): Promise<UndoRow[]> {
  const steps = change.undoes ?? (await stepsLeft(before, await namedByWording(before, change))).steps;
  const own = { project: before.past.view.project.id, seq: change.seq };
  return [
    ...steps.map((target): UndoRow => ({ ...own, effect: "step", target })),
    ...netEffects(await UndoRecord.of(before, steps), steps).map(
      ({ target, isUndone }): UndoRow => ({ ...own, effect: isUndone ? "undone" : "redone", target }),
    ),
  ];
}

/** That version took back every actor's run of the name. */
async function namedByWording(before: Timeline, { seq, message }: Change): Promise<number[]> {
  const named = undoNamedIn(message);
  if (named && "run" in named) return (await before.find(named, MAX_RUN_CHANGES)).map(({ seq }) => seq);
  const [target] = named && named.seq < seq ? await before.past.changes([named.seq]) : [];
  return target && undoChangeMessage(target) === message ? [target.seq] : [];
}
