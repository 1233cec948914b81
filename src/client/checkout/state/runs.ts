import { hash } from "node:crypto";
import { actorKey } from "../../../model/access.ts";
import { quietly, readWholeJson, removeFile, replaceFile } from "../../../system/files.ts";
import { Cairn } from "../../sdk/cairn.ts";
import type { Workspace } from "./workspace.ts";

/** Who has written from a checkout since `run` began there. */
interface Writers {
  run: string;
  /** By a hash of each one's token. */
  runs: Record<string, string>;
}

const FILE_NAME = "writers.json";
/** The run of each agent's newest session, by a hash of its token. */
const SESSIONS_FILE = "sessions.json";

/** Groups everyone's changes from here on under `run`. */
export function startRun(workspace: Workspace, run: string): Promise<void> {
  removeFile(workspace.own(SESSIONS_FILE));
  workspace.state.run = run;
  return workspace.saveState();
}

/** Gives `run` to this token alone. It keeps it when another agent's session begins in the checkout. */
export async function enterSession(workspace: Workspace, run: string): Promise<void> {
  const [sessions, token] = [sessionRuns(workspace), tokenMark(workspace)];
  if (sessions[token] === run) return;
  replaceFile(workspace.own(SESSIONS_FILE), JSON.stringify({ ...sessions, [token]: run }));
  workspace.state.run = run;
  await workspace.saveState();
}

/**
 * The checkout's run belongs to the first actor who writes from it. Any other gets a run of its own, so that an undo
 * takes back one actor's work. The server is asked only when the token is neither the first nor known.
 */
export async function claimRun(workspace: Workspace): Promise<string> {
  const { project, state } = workspace;
  const { run } = state;
  const token = tokenMark(workspace);
  const sessions = sessionRuns(workspace);
  let runs = runsByToken(workspace);
  const known = sessions[token] ?? runs[token];
  if (known) return known;
  const isReserved = Object.values(sessions).includes(run);
  let own = run;
  if (isReserved || Object.keys(runs).length > 0) {
    const [me, { changes }] = await Promise.all([
      new Cairn(project.connection).me(),
      project.log({ run, maxPaths: 1 }),
    ]);
    const key = actorKey(me.actor);
    // A claim whose change was refused counts for nothing.
    if (changes.length === 0 && !isReserved) runs = {};
    else if (!changes.some(({ actor }) => actorKey(actor) === key)) own = `run-${shortHash(`${run} ${key}`)}`;
  }
  const writers: Writers = { run, runs: { ...runs, [token]: own } };
  replaceFile(workspace.own(FILE_NAME), JSON.stringify(writers));
  return own;
}

/** The run of this token's changes, as far as is known without a server or a login. */
export function knownRun(workspace: Workspace): string {
  const { run } = workspace.state;
  const runs = { ...runsByToken(workspace), ...sessionRuns(workspace) };
  const isShared = Object.values(runs).some((other) => other !== run);
  return (isShared && quietly(() => runs[tokenMark(workspace)])) || run;
}

function runsByToken(workspace: Workspace): Writers["runs"] {
  const writers = readWholeJson<Writers>(workspace.own(FILE_NAME));
  return writers?.run === workspace.state.run ? writers.runs : {};
}

function sessionRuns(workspace: Workspace): Writers["runs"] {
  return readWholeJson<Writers["runs"]>(workspace.own(SESSIONS_FILE)) ?? {};
}

function tokenMark({ project }: Workspace): string {
  return shortHash(project.connection.authorization);
}

function shortHash(text: string): string {
  return hash("sha256", text).slice(0, 12);
}
