import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { basename, join } from "node:path";
import { CairnError, type Conflict, hasCode, type Problem } from "../../model/errors.ts";
import type { ProposalNews } from "../../model/proposal-news.ts";
import { quietly, unlessMissing } from "../../system/files.ts";
import type { Checkout } from "../checkout/checkout.ts";
import type { Skipped } from "../folder/skip-rules.ts";
import { checkOutWith, type Part, partsOf } from "../knowledge/loaded.ts";
import { joinLists, prefixed, prefixedError } from "../knowledge/prefixed.ts";
import { connect } from "../sdk/connect.ts";
import { nodeTransport } from "../sdk/http/node-transport.ts";
import { keepWhatCan, submitUnattended } from "../unattended-submit.ts";
import { addGeminiIgnore } from "./gemini-ignore.ts";
import { usersEnvironment } from "./users-environment.ts";

export interface RunPlan {
  server: string;
  project: string;
  /** The knowledge projects to load beside it. */
  knowledge: string[];
  dir: string;
  warm: boolean;
  run: string;
  message: string;
  credentialHelper: string;
  retrySeconds: number;
}

export interface RunResult {
  /** Absent if the command was never started. */
  exitCode?: number;
  /** How long the checkout took to be ready. */
  attachMs?: number;
  seq?: number;
  paths: string[];
  /** The command's versions of files that others changed too. */
  copies: string[];
  /** The files in which others' versions stand. */
  conflicts: Conflict[];
  skipped: Skipped[];
  /** The work that waits for a person, since it is under review or could not land. */
  proposals?: ProposalNews[];
  /** The id of the first of those. */
  proposal?: string;
  error?: Problem;
}

const MAX_SAVES = 5;
/** How long a command has to end by itself once it is interrupted. */
const GRACE_MS = 10_000;

/**
 * The part of a run that touches its folder. A command can leave anything there, so this has a process of its
 * own, with the command's confinement and the command's access. Signals arrive as messages.
 */
export async function workInside(plan: RunPlan, command: string[]): Promise<RunResult> {
  const result: RunResult = { paths: [], copies: [], conflicts: [], skipped: [] };
  const interrupted = new AbortController();
  process.on("message", (signal) => signal === "SIGWINCH" || interrupted.abort(signal));
  // A service manager signals every process at once. The caller passes the same signal on.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
  process.on("disconnect", () => interrupted.abort("SIGHUP"));
  try {
    const started = performance.now();
    const checkout = await attach(plan);
    result.attachMs = Math.round(performance.now() - started);
    const restores = partsOf(checkout).map((part) => rememberGit(part.checkout.dir));
    if (basename(command[0] ?? "") === "gemini") restores.push(addGeminiIgnore(plan.dir));
    result.exitCode = await runCommand(command, plan.dir, interrupted.signal);
    for (const restore of restores) unlessMissing(restore);
    for (const part of partsOf(checkout)) await savePart(part, plan.message, result);
  } catch (error) {
    result.error = CairnError.from(error).toJSON();
  }
  return result;
}

/** The checkout records the server's own address, so that a folder that is kept works after the run. */
async function attach(plan: RunPlan) {
  const { server, run, credentialHelper, retrySeconds } = plan;
  const { CAIRN_URL: proxy = "", CAIRN_TOKEN: token = "" } = process.env;
  const cairn = connect({
    url: server,
    token,
    retrySeconds,
    // Signed links carry no token, and go straight to their store.
    transport: (request) =>
      nodeTransport(
        request.headers.authorization === `Bearer ${token}`
          ? { ...request, url: proxy + request.url.slice(server.length) }
          : request,
      ),
  });
  const checkout = await checkOutWith(plan.project, plan.dir, plan.knowledge, {
    cairn,
    run,
    credentialHelper,
  });
  if (plan.warm) for (const part of partsOf(checkout)) await part.checkout.startRun(run);
  return checkout;
}

/** Returns a function that restores Git's settings and removes its hooks, by which a command could make Git run a program. */
function rememberGit(dir: string): () => void {
  const inGit = (name: string) => join(dir, ".git", name);
  const config = readFileSync(inGit("config"));
  return () => {
    for (const name of ["config", "commondir", "hooks"])
      rmSync(inGit(name), { recursive: true, force: true });
    writeFileSync(inGit("config"), config);
  };
}

async function runCommand([program = "", ...args]: string[], dir: string, interrupted: AbortSignal) {
  const asExitCode = (signal: NodeJS.Signals) => 128 + constants.signals[signal];
  if (interrupted.aborted) return asExitCode(interrupted.reason);
  const child = spawn(program, args, { cwd: dir, env: usersEnvironment(), stdio: "inherit", detached: true });
  const signalGroup = (signal: NodeJS.Signals) =>
    quietly(() => child.pid && process.kill(-child.pid, signal));
  const hangUp = () => signalGroup("SIGKILL");
  process.on("message", signalGroup).on("disconnect", hangUp);
  interrupted.addEventListener("abort", () => setTimeout(hangUp, GRACE_MS));
  try {
    const [code, signal] = await once(child, "exit");
    return (code as number | null) ?? asExitCode(signal);
  } catch (error) {
    const isMissing = hasCode(error, "ENOENT");
    process.stderr.write(
      isMissing
        ? `cairn: ${JSON.stringify(program)} was not found.\nName a program on your PATH, or give its full path: it starts in the checkout.\n`
        : `cairn: ${JSON.stringify(program)} cannot be run.\nCheck that the file is executable.\n`,
    );
    return isMissing ? 127 : 126;
  } finally {
    // What it left running would go on writing during the save, and into the next run.
    signalGroup("SIGKILL");
  }
}

/** One project's refusal keeps no other from being saved. */
async function savePart({ checkout, prefix }: Part, message: string, result: RunResult): Promise<void> {
  const own: RunResult = { paths: [], copies: [], conflicts: [], skipped: [] };
  await save(checkout, message, own).catch((error) => {
    result.error ??= prefixedError(prefix, error).toJSON();
  });
  if (prefix === "") result.seq = own.seq;
  Object.assign(result, joinLists(result, prefixed(prefix, own)));
  result.proposal = result.proposals?.[0]?.id;
}

async function save(checkout: Checkout, message: string, result: RunResult): Promise<void> {
  for (let saves = 1; ; saves++) {
    const { submitted, obstacles } = await submitUnattended(checkout, message);
    result.seq = submitted?.seq ?? checkout.position().seq;
    result.paths.push(...(submitted?.paths ?? []));
    const { conflicts, skipped, proposals } =
      obstacles.length === 0 && submitted ? submitted : await checkout.status();
    result.skipped = skipped;
    if (conflicts.length === 0 || saves === MAX_SAVES) {
      const isKept = obstacles[0] && (await keepWhatCan(checkout, message)).length > 0;
      const all = isKept ? (await checkout.status()).proposals : proposals;
      const open = all?.filter(({ status }) => status === "open");
      if (open?.length) result.proposals = open;
      if (obstacles[0]) throw obstacles[0];
      // The next run in this folder starts from the head.
      if (all) await checkout.leaveProposals();
      return;
    }
    const { copies } = await checkout.resolve(
      conflicts.map(({ path }) => path),
      "both",
    );
    result.conflicts.push(...conflicts.map(({ base, theirs, merged, ...conflict }) => conflict));
    result.copies.push(...copies);
  }
}
