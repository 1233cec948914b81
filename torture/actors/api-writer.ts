import { hasCode } from "../../src/model/errors.ts";
import type { ChangeSet } from "../../src/model/schemas/changes.ts";
import { type Attempt, binaryOf, COUNTER, LINES_PER_LOG, ownLog } from "../history.ts";
import type { Actor } from "../run.ts";

/** Waiting for each single change of the command line would leave the servers idle. */
const MAX_CLI_LAG = 20;

/** Appends to a log of its own and a shared one. Some changes also count, add a binary or break the contract. */
export const apiWriter: Actor = async (run, { name, dice }) => {
  const project = run.client(await run.tokenFor(name, dice), dice);
  for (let turn = 0; !run.isOver; turn++) {
    await run.until(() => run.cliLead > -MAX_CLI_LAG);
    const id = `${name}-${turn}`;
    const page = Math.floor(run.history.acknowledged / LINES_PER_LOG);
    const shared = dice.oneIn(50) ? run.history.sharedLog : `shared/${Math.floor(page / 32)}/${page}.log`;
    const logs = [ownLog(name, turn), shared];
    const attempt: Attempt = { id, door: "api", logs, outcome: "refused" };
    const files: ChangeSet["files"] = logs.map((path) => ({ path, append: `${id}\n` }));
    let mayBeRefusedAs = "";
    if (dice.oneIn(30)) {
      const { bytes, seq } = await project.read(COUNTER);
      files.push({ path: COUNTER, base: seq, text: `${Number(Buffer.from(bytes).toString()) + 1}\n` });
      attempt.counts = true;
      mayBeRefusedAs = "conflict";
    } else if (dice.oneIn(50)) {
      files.push({ path: `${name}/.env`, text: id });
      mayBeRefusedAs = "contract";
    } else if (dice.oneIn(200)) {
      attempt.binary = `${name}/pictures/${turn}.png`;
      files.push({ path: attempt.binary, base64: binaryOf(id).toString("base64") });
      // The grace period is a few seconds here, so the picture may be collected while its change waits.
      mayBeRefusedAs = "contract";
    }
    try {
      const { seq } = await run.amongOthers(() => project.commit({ message: id, files }, { id }));
      run.history.record({ ...attempt, outcome: "acknowledged", seq });
    } catch (error) {
      if (!hasCode(error, mayBeRefusedAs)) throw error;
      run.history.record(attempt);
    }
  }
};
