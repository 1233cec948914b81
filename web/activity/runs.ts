import { actorKey } from "../../src/model/access.ts";
import type { Change } from "../../src/model/schemas/changes.ts";

/** Runs of several actors may have one name. */
export interface Run {
  run: string;
  actor: string;
}

export type UndoTarget = { seq: number; run?: undefined } | (Run & { seq?: undefined });

export function runOf({ run, actor }: Pick<Change, "actor" | "run">): Run | undefined {
  return run ? { run, actor: actorKey(actor) } : undefined;
}

/** An agent that names no run gets one for the whole life of its token, with a name that says nothing. */
export function isNamed(run: string): boolean {
  return !/^token-[0-9a-f]+$/.test(run);
}

/** Whether someone chose the name. The client makes one up for each checkout, which means nothing to a reader. */
export function isReadable(run: string): boolean {
  return isNamed(run) && !/^run-[0-9a-f]{12}$/.test(run);
}

export function undoLabel(run: string): string {
  return isNamed(run) ? "Undo run" : "Undo all";
}
