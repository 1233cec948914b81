import { type Actor, PROJECT } from "../run.ts";
import { appendToLogs } from "./cli-writer.ts";

/** Pushes with stock Git. Among busy writers a push is nearly always stale, so every other one asks for a lull. */
export const gitWriter: Actor = async (run, { name, dice }) => {
  run.awaited.add(name);
  const { sandbox, history } = run;
  const cwd = sandbox.folder();
  const url = `${run.frontUrl.replace("//", `//cairn:${await run.tokenFor(name, dice)}@`)}/git/${PROJECT}.git`;
  await sandbox.git(cwd, "init", "--quiet");
  await sandbox.git(cwd, "config", "maintenance.auto", "false");

  const attempt = async (turn: number) => {
    const id = `${name}-${turn}`;
    const fetched = await sandbox.run("git", ["fetch", "--depth=1", url, "main"], { cwd });
    if (fetched.code !== 0) return history.count("broken fetches");
    await sandbox.git(cwd, "reset", "--hard", "FETCH_HEAD");
    const logs = appendToLogs(cwd, name, turn);
    await sandbox.git(cwd, "add", ...logs);
    await sandbox.git(cwd, "commit", "-m", id);
    const push = ["push", "--porcelain", url, "HEAD:refs/heads/main"];
    const { code, stdout } = await run.runAtRisk(dice, "git", push, { cwd });
    const isRefused = /\[(remote )?rejected\]/.test(stdout);
    history.record({
      id,
      door: "git",
      logs,
      outcome: code === 0 ? "acknowledged" : isRefused ? "refused" : "unknown",
    });
    if (code === 0) run.awaited.delete(name);
  };
  for (let turn = 0; !run.isOver; turn++) {
    const push = () => attempt(turn);
    await (turn % 2 === 0 ? run.inLull(push) : run.amongOthers(push));
    await run.pace(25, 20_000);
  }
};
