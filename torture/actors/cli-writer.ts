import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { CLI } from "../../test/support/sandbox.ts";
import { SHARED_LOG } from "../history.ts";
import { type Actor, PROJECT, type Run } from "../run.ts";

const MAX_TRIES = 50;
const TRY_LATER = 6;

/** A new checkout, and a way to run commands in it, each again until it ends well. */
export async function checkOut(run: Run, { name, dice }: Parameters<Actor>[1], ...flags: string[]) {
  const cwd = run.sandbox.folder();
  const env = { CAIRN_URL: run.frontUrl, CAIRN_TOKEN: await run.tokenFor(name, dice) };
  const cairn = async (...args: string[]) => {
    for (let tries = 1; ; tries++) {
      const ran = await run.runAtRisk(dice, process.execPath, [CLI, "--json", ...args], { cwd, env });
      if (ran.code === 0) return JSON.parse(ran.stdout);
      // The grace period is a few seconds here, so an upload may be collected while its change waits.
      const isPassing = ran.signal || ran.code === TRY_LATER || ran.stdout.includes('"missing-object"');
      if (tries === MAX_TRIES || !isPassing)
        throw new Error(`cairn ${args[0]} ended with ${ran.code}: ${ran.stdout}${ran.stderr}`);
    }
  };
  await cairn("checkout", PROJECT, cwd, ...flags);
  return { cwd, cairn };
}

/** Edits in a checkout. */
export const cliWriter: Actor = async (run, self) => {
  const { name } = self;
  run.awaited.add(name);
  const { cwd, cairn } = await checkOut(run, self);
  for (let turn = 0; !run.isOver; turn++) {
    const id = `${name}-${turn}`;
    const logs = [`${name}.log`, SHARED_LOG];
    for (const log of logs) appendFileSync(join(cwd, log), `${id}\n`);
    const { seq, paths } = await run.amongOthers(() => cairn("submit", "-m", id));
    // When a killed command had done the work, the reply names only the head.
    run.history.record({
      id,
      door: "cli",
      logs,
      outcome: "acknowledged",
      seq: paths.length ? seq : undefined,
    });
    run.awaited.delete(name);
    await run.pace(100);
  }
};
