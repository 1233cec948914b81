import { setTimeout as sleep } from "node:timers/promises";
import type { Actor } from "../run.ts";

const KILLS_PER_ROUND = 20;
/** A round's kills come in this first part of it. In the rest, work that takes several seconds can finish. */
const KILLING_SHARE = 0.25;

/** Spreads the kills over the changes in rounds, and lets writers get going again before each. */
export const killer: Actor = async (run, { name, dice }) => {
  const { goal, history, deployment } = run;
  run.awaited.add(name);
  for (let kill = 1; kill <= goal.kills && !run.isOver; kill++) {
    const position = kill - (kill % KILLS_PER_ROUND) * (1 - KILLING_SHARE);
    const due = Math.max((position * goal.changes) / (goal.kills + 1), history.acknowledged + 1);
    await run.until(() => history.acknowledged >= due);
    await sleep(dice.below(20));
    const count = deployment.urls().length;
    const victim = dice.below(count);
    const restarted = deployment.crash(victim);
    if (victim === run.usualServer) run.usualServer = (victim + 1) % count;
    await restarted;
    history.count("killed servers");
  }
  run.awaited.delete(name);
};
