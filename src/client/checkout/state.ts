import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ClashingMove } from "../../merge/files/rebase.ts";
import { CairnError, type Conflict } from "../../model/errors.ts";
import type { Position, Update } from "../../model/update.ts";
import type { Version } from "../../model/version.ts";
import { readJson, replaceFile, unlessMissing } from "../../system/files.ts";

/** Raised, with a migration, whenever an older Cairn would misread `.git/cairn`. */
export const CHECKOUT_FORMAT = 1;

/** Null stands for no file. */
export type PathVersions = [path: string, version: Version | null][];

export interface OpenConflict extends Pick<Conflict, "path" | "reason" | "clashes" | "moreClashes"> {
  /** The version that the writer was shown. Resolving moves the base to it, and no further. */
  theirs: Version | null;
  /** The id of the working file when the conflict arose. */
  mine?: string;
  move?: ClashingMove;
  /** The ids of the files that were written to `_conflicts/`, to tell whether somebody has edited them. */
  shown?: { base?: string; theirs?: string; merged?: string };
}

/** The versions that must stay readable while a conflict is open. */
export function versionsOf({ theirs, move }: OpenConflict): Version[] {
  return [...(theirs ? [theirs] : []), ...(move ? [move.base, move.theirs] : [])];
}

/** A file that lines are appended to, in one of the agent's own commits that a submit saved only in part. */
export interface CommittedLog {
  commit: string;
  path: string;
  before?: Version;
  version: Version;
  isSaved: boolean;
}

/** What a return to the agent's own commits must not submit again. */
export interface SavedWork {
  /** Those whose edits have all been submitted, oldest first. */
  savedCommits?: string[];
  committedLogs?: CommittedLog[];
}

export interface State extends SavedWork {
  format: number;
  url: string;
  project: string;
  run: string;
  history: boolean;
  text: boolean;
  /** How far a first checkout has got; absent once it is whole. */
  unfinished?: "fetch" | "move";
  head: Position;
  contract: Update["contract"];
  /** Each path that was last in step with another version than the head's. */
  bases: PathVersions;
  conflicts: OpenConflict[];
  /** See `Workspace.isBlind`. */
  blind?: string[];
  /** The saved commit that the agent's own Git has moved to, once `bases` takes that into account. */
  gitBase?: string;
  parserVersion?: number;
}

/** Where Cairn keeps what is its own in a checkout. */
export function ownFolder(root: string): string {
  return join(root, ".git", "cairn");
}

/** The files that `cairn setup` wrote, one a line. They are nobody's work, so leaving them out is no news. */
export function setupList(root: string): string {
  return join(ownFolder(root), "setup-files");
}

export function isCheckout(root: string): boolean {
  return existsSync(join(ownFolder(root), "state.json"));
}

/** The checkout that a folder is in, at any depth. */
export function findRoot(dir: string): string | undefined {
  for (let folder = unlessMissing(() => realpathSync(dir)); folder; folder = dirname(folder)) {
    if (isCheckout(folder)) return folder;
    if (folder === dirname(folder)) break;
  }
  return undefined;
}

export function readState(root: string): State {
  const state = readJson<State>(join(ownFolder(root), "state.json"));
  if (state?.format === CHECKOUT_FORMAT) return state;
  throw new CairnError(
    "failed",
    `This checkout has format ${state?.format}, and this Cairn reads format ${CHECKOUT_FORMAT}.`,
    {
      hint: "Upgrade Cairn.",
    },
  );
}

export function writeState(folder: string, state: State): void {
  replaceFile(join(folder, "state.json"), JSON.stringify(state));
}
