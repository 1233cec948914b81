import { apiWriter } from "./actors/api-writer.ts";
import { cliWriter } from "./actors/cli-writer.ts";
import { gitWriter } from "./actors/git-writer.ts";
import { killer } from "./actors/killer.ts";
import { reader } from "./actors/reader.ts";
import { CHECKS, type Check } from "./checks.ts";
import type { Deployment } from "./deployment.ts";
import { Dice } from "./dice.ts";
import { gatherEvidence } from "./evidence.ts";
import { COUNTER, type History } from "./history.ts";
import { lossyProxy } from "./lossy-proxy.ts";
import { type Actor, type Goal, PROJECT, Run } from "./run.ts";

export interface Plan extends Goal {
  seed: number;
  /** By name. */
  actors: Record<string, Actor>;
  checks?: Check[];
  /** Called about once a second. */
  onProgress?(history: History): void;
}

const STALL_SECONDS = 180;

/** A killer, a reader and the writers, of whom one in sixteen uses the CLI and as many use Git. */
export function usualActors(writers: number, perDoor = Math.ceil(writers / 16)): Record<string, Actor> {
  const many = (door: string, count: number, actor: Actor) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`${door}${index}`, actor]));
  return {
    killer,
    reader,
    ...many("api", writers - 2 * perDoor, apiWriter),
    ...many("cli", perDoor, cliWriter),
    ...many("git", perDoor, gitWriter),
  };
}

/** Lets the actors loose on a new project, then holds what they were told against what was kept. */
export async function torture(deployment: Deployment, plan: Plan) {
  const run = new Run(deployment, plan);
  const { history } = run;
  try {
    const files = [
      { path: COUNTER, text: "0\n" },
      { path: history.sharedLog, text: "" },
    ];
    await (await run.admin().createProject(PROJECT)).commit({ message: "Start", files });
    const started = performance.now();
    await act(run, plan);
    const seconds = Math.round((performance.now() - started) / 1000);
    // What is judged is what survives, with no cache and no write still under way.
    for (const index of deployment.urls().keys()) await deployment.crash(index);
    const evidence = await gatherEvidence(run);
    const faults = (plan.checks ?? CHECKS).flatMap((check) => [...check(history, evidence)]);
    const { acknowledged, reads, counts, surprises } = history;
    const checkSeconds = Math.round((performance.now() - started) / 1000) - seconds;
    return {
      acknowledged,
      seconds,
      checkSeconds,
      reads: reads.length,
      counts,
      faults: [...surprises, ...faults],
    };
  } finally {
    run.sandbox.remove();
  }
}

async function act(run: Run, { seed, actors, onProgress }: Plan): Promise<void> {
  const { history } = run;
  const proxy = await lossyProxy(run, new Dice(`${seed} proxy`));
  run.frontUrl = proxy.url;
  const progress: number[] = [];
  const watch = setInterval(() => {
    onProgress?.(history);
    if (progress.at(-STALL_SECONDS) === history.acknowledged)
      history.surprises.push("stalled: nothing lands");
    progress.push(history.acknowledged);
  }, 1000);
  await Promise.all(
    Object.entries(actors).map(([name, actor]) =>
      actor(run, { name, dice: new Dice(`${seed} ${name}`) }).catch((error) => {
        history.surprises.push(`surprise: ${name}: ${error.stack}`);
      }),
    ),
  );
  clearInterval(watch);
  proxy.close();
}
