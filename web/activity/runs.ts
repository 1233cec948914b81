export type UndoTarget = { seq: number; run?: undefined } | { run: string; seq?: undefined };

/** An agent that names no run gets one for the whole life of its token, with a name that says nothing. */
export function isNamed(run: string): boolean {
  return !/^token-[0-9a-f]+$/.test(run);
}

export function undoLabel(run: string): string {
  return isNamed(run) ? "Undo run" : "Undo all";
}
