import { appendFileSync, mkdirSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { removeFolder } from "../../src/system/files.ts";
import { CLI } from "../../test/support/sandbox.ts";
import { ownLog, SHARED_LOGS } from "../history.ts";
import { type Actor, PROJECT, type Run, type Self } from "../run.ts";

const MAX_TRIES = 50;
const TRY_LATER = 6;
/** With this many changes in hand, the command line holds nobody up. */
const ENOUGH_LEAD = 3;
const TURNS_PER_CHECKOUT = 200;

/** A new checkout, and a way to run commands in it, each again until it ends well. */
export async function checkOut(run: Run, { name, dice }: Self, ...flags: string[]) {
  const cwd = run.sandbox.folder();
  const env = { CAIRN_URL: run.frontUrl, CAIRN_TOKEN: await run.tokenFor(name, dice) };
  const cairn = async (...args: string[]) => {
    for (let tries = 1; ; tries++) {
      const ran = await run.runAtRisk(dice, process.execPath, [CLI, ...args, "--json"], { cwd, env });
      if (ran.code === 0) return JSON.parse(ran.stdout);
      // The grace period is a few seconds here, so an upload may be collected while its change waits.
      const isPassing = ran.signal || ran.code === TRY_LATER || ran.stdout.includes('"missing-object"');
      if (tries === MAX_TRIES || !isPassing)
        throw new Error(`cairn ${args[0]} ended with ${ran.code}: ${ran.stdout}${ran.stderr}`);
    }
  };
  await cairn("checkout", PROJECT, cwd, ...flags);
  const submit = async (id: string): Promise<{ seq?: number }> => {
    const { seq, paths } = await run.amongOthers(() => cairn("submit", "-m", id));
    // When a killed command had done the work, the reply names only the head.
    return { seq: paths.length > 0 ? seq : undefined };
  };
  return { cwd, cairn, submit };
}

/** Adds a line to the actor's own log and to the newest shared one in its folder, and names the two. */
export function appendToLogs(cwd: string, name: string, turn: number): string[] {
  const newest = Math.max(...readdirSync(join(cwd, SHARED_LOGS)).map((log) => Number.parseInt(log, 10)));
  const logs = [ownLog(name, turn), `${SHARED_LOGS}/${newest}.log`];
  mkdirSync(dirname(join(cwd, logs[0])), { recursive: true });
  for (const log of logs) appendFileSync(join(cwd, log), `${name}-${turn}\n`);
  return logs;
}

/** Edits in a checkout, and now and then throws that away for a new one, as an agent's sandbox is. */
export const cliWriter: Actor = async (run, self) => {
  const { name } = self;
  run.awaited.add(name);
  for (let turn = 0; !run.isOver; ) {
    const { cwd, submit } = await checkOut(run, self);
    for (const end = turn + TURNS_PER_CHECKOUT; turn < end && !run.isOver; turn++) {
      const id = `${name}-${turn}`;
      const logs = appendToLogs(cwd, name, turn);
      run.history.record({ id, door: "cli", logs, outcome: "acknowledged", ...(await submit(id)) });
      run.awaited.delete(name);
      await (run.goal.cliShare ? run.until(() => run.cliLead < ENOUGH_LEAD) : run.pace(100));
    }
    await removeFolder(cwd);
  }
};
