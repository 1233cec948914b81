import type { Grant } from "../../model/access.ts";
import type { Change } from "../../model/schemas/changes.ts";
import { undoNamedIn } from "../history/undo/messages.ts";

type Facts = Pick<Change, "seq" | "commit" | "message" | "paths" | "undoes"> & { run?: string };

/** An agent that names no run gets one for its token, so that its work can still be undone as a whole. */
export function runOf({ actor, tokenId }: Grant, named?: string): string | null {
  return named ?? (actor.kind === "agent" ? `token-${tokenId}` : null);
}

/** A change as the ledger will list it. */
export function changeRow(grant: Grant, { seq, commit, run, message, paths, undoes }: Facts): Change {
  const [{ actor }, runId] = [grant, runOf(grant, run)];
  const change = { seq, commit, actor, run: runId, time: new Date().toISOString(), message, paths };
  // Undos made by version 0.1.0 are known only by their message, so a look-alike must say that it undoes nothing.
  return undoes || undoNamedIn(message) ? { ...change, undoes: undoes ?? [] } : change;
}
