import { setTimeout as sleep } from "node:timers/promises";
import type { Actor } from "../run.ts";

/** Brings about each of the deployment's outages in turn, at least once, and lets writers get going in between. */
export const saboteur: Actor = async (run, { name, dice }) => {
  const { goal, history, deployment } = run;
  const outages = Object.entries(deployment.outages ?? {});
  const turns = Math.max(outages.length, goal.kills);
  run.awaited.add(name);
  for (let turn = 0; turn < turns && outages.length > 0 && !run.isOver; turn++) {
    const due = Math.max(((turn + 1) * goal.changes) / (turns + 1), history.acknowledged + 5);
    await run.until(() => history.acknowledged >= due);
    await sleep(dice.below(20));
    const [event, strike] = outages[turn % outages.length];
    await strike();
    history.count(event);
  }
  run.awaited.delete(name);
};
