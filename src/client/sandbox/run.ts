import { spawn } from "node:child_process";
import { once } from "node:events";
import { delimiter, join } from "node:path";
import type { NewToken } from "../../api/access.ts";
import type { Actor } from "../../model/access.ts";
import { CairnError } from "../../model/errors.ts";
import { REGENERABLE } from "../../model/litter.ts";
import { newRunId } from "../checkout/state/state.ts";
import { PLACEHOLDER } from "../folder/agent-litter.ts";
import { EMPTY_FOLDER } from "../folder/skip-rules.ts";
import type { Cairn } from "../sdk/cairn.ts";
import { agentStateOf, withMcpServer } from "./agent-state.ts";
import { confined, whyUnconfined } from "./confine.ts";
import { environmentFor, writeLauncher } from "./environment.ts";
import {
  discard,
  makeFolder,
  poolOf,
  pruneFolders,
  type RunFolder,
  release,
  takeWarmFolder,
  unsavedFolders,
} from "./folders.ts";
import type { RunPlan, RunResult } from "./inside.ts";
import { keyStores, privatePaths } from "./private-paths.ts";
import { startProxy } from "./proxy.ts";

interface RunOptions extends Pick<RunPlan, "project" | "knowledge" | "message" | "credentialHelper"> {
  command: string[];
  caller: Actor;
  /** The agent, and the limits of its token. */
  agent: Pick<NewToken, "name" | "role" | "paths">;
  /** The words that run Cairn's command line. */
  self: string[];
  /** What those words read. */
  programFiles: string[];
  writable: string[];
  hidden: string[];
  /** Stores of keys that it may read after all. */
  readable?: string[];
  /** The file descriptor that the command prints to. */
  output: number;
  onUnconfined(reason: string): void;
}

export interface RunReport extends RunResult {
  run: string;
  dir: string;
  warm: boolean;
  confined: boolean;
  /** Folders in which this agent's earlier runs left work unsaved. */
  unsavedEarlier: string[];
}

const FORWARDED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGWINCH"] as const;
/** The token is revoked at the end, and lives in this process alone, so it need only outlast any command. */
const TOKEN_SECONDS = 30 * 24 * 3600;
/** Nobody is there to try again, so a run waits for a server that restarts. */
const RETRY_SECONDS = 60;

/** Runs a command in a checkout, with a token that it never sees, and saves what it wrote. */
export async function runInProject(cairn: Cairn, options: RunOptions): Promise<RunReport> {
  const { project, knowledge, message, credentialHelper } = options;
  const server = cairn.connection.url;
  const [issued, obstacle] = await Promise.all([
    cairn.createToken({ ...options.agent, projects: [project], with: knowledge, ttlSeconds: TOKEN_SECONDS }),
    whyUnconfined(),
  ]);
  const proxy = await startProxy(server, issued.token);
  try {
    if (obstacle) options.onUnconfined(obstacle);
    const run = newRunId();
    const retrySeconds = Number(process.env.CAIRN_RETRY_SECONDS || RETRY_SECONDS);
    const writer = [server, options.caller, issued.name, issued.role, issued.paths, ...knowledge];
    const pool = poolOf(project, writer);
    for (let folder = takeWarmFolder(pool) ?? makeFolder(pool); ; folder = makeFolder(pool)) {
      const { dir, warm } = folder;
      const plan = { server, project, knowledge, dir, warm, run, message, credentialHelper, retrySeconds };
      const result = await startInside(folder, plan, environmentFor(server, proxy), options, !obstacle);
      const { error, exitCode } = result;
      const neverStarted = error !== undefined && exitCode === undefined;
      if (neverStarted && !warm) discard(folder);
      else if (!error || (neverStarted && error.code === "unavailable"))
        release(folder, { isSpare: savedEverything(result) });
      // A warm folder that cannot be brought up to date is left as it is, for a fresh one.
      else if (neverStarted) continue;
      if (neverStarted) throw new CairnError(error.code, error.detail, error);
      return { ...result, run, dir, warm, confined: !obstacle, unsavedEarlier: unsavedFolders([pool]) };
    }
  } finally {
    proxy.close();
    pruneFolders();
    // If the server is away, the token is still lost with this process.
    await cairn.revokeToken(issued.id).catch(() => {});
  }
}

function savedEverything({ error, conflicts, skipped }: RunResult): boolean {
  const worthless = [REGENERABLE, PLACEHOLDER, EMPTY_FOLDER];
  return !error && conflicts.length === 0 && skipped.every(({ reason }) => worthless.includes(reason));
}

async function startInside(
  { dir, slot }: RunFolder,
  plan: RunPlan,
  env: NodeJS.ProcessEnv,
  { self, programFiles, writable, hidden, readable = [], output, command }: RunOptions,
  canConfine: boolean,
): Promise<RunResult> {
  const bin = join(slot, "bin");
  writeLauncher(join(bin, "cairn"), self);
  const programs = [bin, ...programFiles];
  const allHidden = () => [...hidden, ...keyStores([...readable, ...writable]), ...privatePaths()];
  const agent = canConfine ? agentStateOf(command[0] ?? "", writable) : undefined;
  const confinement = agent
    ? confined({
        dir,
        writable: [...writable, ...agent.writable],
        readOnly: agent.readOnly,
        avoidsRoot: agent.avoidsRoot,
        hidden: allHidden(),
        programs,
      })
    : [];
  const variables = {
    ...env,
    ...agent?.env,
    PWD: dir,
    PATH: bin + delimiter + env.PATH,
    CAIRN_RUN: plan.run,
  };
  const words = withMcpServer(command, join(bin, "cairn"), variables);
  const [program = "", ...args] = [...confinement, ...self, "run", plan.project, "--", ...words];
  const child = spawn(program, args, {
    cwd: dir,
    env: { ...variables, CAIRN_RUN_PLAN: JSON.stringify(plan) },
    stdio: [0, output, 2, "ipc"],
    // Away from the terminal, whose Ctrl-C would end bubblewrap and the save with it.
    detached: true,
  });
  let result: RunResult | undefined;
  child.on("message", (message: RunResult) => {
    result = message;
  });
  for (const signal of FORWARDED_SIGNALS) process.on(signal, () => child.send(signal, () => {}));
  const [code] = await once(child, "close");
  if (result) return result;
  const error = new CairnError("failed", "The run was stopped before it could save.", {
    hint: "Run `cairn submit` in its folder.",
  });
  return { exitCode: code || 1, paths: [], copies: [], conflicts: [], skipped: [], error: error.toJSON() };
}
