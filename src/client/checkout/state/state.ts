import { randomBytes } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Position, Update } from "../../../api/update.ts";
import { DEFAULT_CONTRACT } from "../../../model/contract.ts";
import { CairnError } from "../../../model/errors.ts";
import { PARSED_FOLDER } from "../../../model/paths.ts";
import { EMPTY_TREE, type Version } from "../../../model/version.ts";
import { readText, readWholeJson, unlessMissing } from "../../../system/files.ts";
import type { StoredProposals } from "../proposals/records.ts";
import { gitFolderOf, requireAgentsCheckout } from "./agent-checkout.ts";
import type { StoredPaths } from "./path-states.ts";

/** Raised, with a migration, whenever an older Cairn would misread `.git/cairn`. */
const CHECKOUT_FORMAT = 1;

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

/** What `state.json` holds. */
export interface State extends SavedWork, StoredPaths, StoredProposals {
  format: number;
  url: string;
  project: string;
  run: string;
  history: boolean;
  text: boolean;
  /** How far a first checkout has got; absent once it is whole. */
  unfinished?: "fetch" | "move";
  /** `isLost` marks the stand-in for a damaged state, until the server has been asked again. */
  head: Position & { isLost?: true };
  contract: Update["contract"];
  /** The saved commit that the agent's own Git has moved to, once `bases` takes that into account. */
  gitBase?: string;
  parserVersion?: number;
}

/** Where Cairn keeps what is its own in a checkout. */
export function ownFolder(root: string): string {
  return `${gitFolderOf(root)}/cairn`;
}

/** The folder through which commands take the checkout's lock. */
export function lockFolderOf(root: string): string {
  return `${ownFolder(root)}/turns`;
}

/** The files that `cairn setup` wrote, one a line. They are left out of a submit without being listed. */
export function setupList(root: string): string {
  return join(ownFolder(root), "setup-files");
}

export function isCheckout(root: string): boolean {
  return ["state.json", "index"].some((name) => existsSync(join(root, ".git/cairn", name)));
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
  requireAgentsCheckout(root);
  const stored = readWholeJson<State>(`${ownFolder(root)}/state.json`);
  const state = typeof stored?.format === "number" ? stored : lostState(root);
  if (state.format === CHECKOUT_FORMAT) return state;
  const detail = `This checkout has format ${state.format}, and this Cairn reads format ${CHECKOUT_FORMAT}.`;
  throw new CairnError("failed", detail, { hint: "Upgrade Cairn." });
}

export function newRunId(): string {
  return `run-${randomBytes(6).toString("hex")}`;
}

/** The state of a checkout that has no files yet. */
export function firstState(given: Pick<State, "url" | "project" | "run" | "history" | "text">): State {
  const { maxTextBytes, maxFileBytes, secrets } = DEFAULT_CONTRACT;
  return {
    format: CHECKOUT_FORMAT,
    ...given,
    head: { seq: 0, commit: null, tree: EMPTY_TREE },
    contract: { maxTextBytes, maxFileBytes, secrets },
    bases: [],
    conflicts: [],
  };
}

/** Stands in for a damaged state. Git's settings still name the project, and `repair` finds out the rest. */
function lostState(root: string): State {
  const config = readText(join(gitFolderOf(root), "config")) ?? "";
  const [, url, project] = /\[remote "origin"\]\s+url = "?(\S+)\/git\/([^/\s]+)\.git"?\n/.exec(config) ?? [];
  if (!url || !project) {
    throw new CairnError("failed", "This checkout's `.git` is damaged, and no longer names its project.", {
      hint: "Move `.git` away, and run `cairn checkout NAME .` here. That keeps your files.",
    });
  }
  const has = (name: string) => existsSync(join(root, name));
  const state = firstState({ url, project, run: newRunId(), history: false, text: has(PARSED_FOLDER) });
  if (!has(".git/cairn/index") && !has(".git/index")) return { ...state, text: true, unfinished: "fetch" };
  return {
    ...state,
    history: !has(".git/shallow") && has(".git/logs"),
    head: { ...state.head, isLost: true },
  };
}
