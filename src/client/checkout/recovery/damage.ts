import { hasValidChecksum } from "../../../git/object-formats.ts";
import { MissingObject } from "../../../git/object-reader.ts";
import { GitFailure } from "../../../git/run.ts";
import { isTornJson } from "../../../system/files.ts";
import type { Workspace } from "../state/workspace.ts";

/** The quick look that every command takes. What it misses shows when Git fails. */
export function looksDamaged(workspace: Workspace): boolean {
  const { git, state } = workspace;
  if (state.unfinished === "fetch") return !git.looksWhole(null);
  return (
    isInDoubt(workspace) ||
    !hasValidChecksum(workspace.index.bytes) ||
    !git.looksWhole(state.unfinished ? null : state.head.commit)
  );
}

/** Whether a record of what was done to the working files is lost. They may then hold others' edits already. */
export function isInDoubt(workspace: Workspace): boolean {
  const records = ["journal.json", "submission.json"];
  return workspace.state.head.isLost || records.some((name) => isTornJson(workspace.own(name)));
}

export function mayBeFromDamage(error: unknown): boolean {
  return error instanceof GitFailure || error instanceof MissingObject;
}
