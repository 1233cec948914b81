import { MAX_CHANGES_PER_PAGE } from "../../model/change.ts";
import type { Change } from "../../model/schemas/changes.ts";
import type { ChangeRecord, Head } from "../../storage/ledger/ledger.ts";
import { undoNamedIn } from "../history/undo/messages.ts";
import type { Project } from "../project.ts";
import { StaleBase } from "./edits.ts";

/** What a change's row says it took back. Rows of 0.1.0 are known by their wording, so a look-alike says "nothing". */
export function undoRecord(message: string, undoes?: number[]): Pick<Change, "undoes"> {
  return undoes || undoNamedIn(message) ? { undoes: undoes ?? [] } : {};
}

/** An undo was worked out from what was undone at its base. The head's compare-and-swap keeps this check true. */
export async function requireNoUndoSince(
  { project, head }: { project: Project; head: Head },
  unwritten: ChangeRecord[],
  base: number,
): Promise<void> {
  const isUndo = ({ undoes = [] }: Change) => undoes.length > 0;
  if (unwritten.some(({ change }) => isUndo(change))) throw new StaleBase();
  for (let since = base; since < head.seq; since += MAX_CHANGES_PER_PAGE) {
    const limit = Math.min(head.seq - since, MAX_CHANGES_PER_PAGE);
    if ((await project.cell.ledger.changes(project.id, { since, limit })).some(isUndo)) throw new StaleBase();
  }
}
