import { existsSync } from "node:fs";
import { hasValidChecksum } from "../../../git/object-formats.ts";
import { MissingObject } from "../../../git/object-reader.ts";
import { GitFailure } from "../../../git/run.ts";
import { readWholeJson } from "../../../system/files.ts";
import { readSubmission, SUBMISSION } from "../state/submission-record.ts";
import type { Workspace } from "../state/workspace.ts";

/** The quick check that every command makes. Damage that it misses shows later, when Git fails. */
export function looksDamaged(workspace: Workspace): boolean {
  const { git, state } = workspace;
  if (state.unfinished === "fetch") return !git.looksWhole(null);
  return (
    hasLostRecord(workspace) ||
    !hasValidChecksum(workspace.index.bytes) ||
    !git.looksWhole(state.unfinished ? null : state.head.commit)
  );
}

/** Whether the state, journal or submission is torn. Working files may then hold others' edits already. */
export function hasLostRecord(workspace: Workspace): boolean {
  const has = (name: string) => existsSync(workspace.own(name));
  return (
    workspace.state.head.isLost ||
    (has("journal.json") && !readWholeJson(workspace.own("journal.json"))) ||
    (has(SUBMISSION) && !readSubmission(workspace))
  );
}

export function mayBeFromDamage(error: unknown): boolean {
  return error instanceof GitFailure || error instanceof MissingObject;
}
