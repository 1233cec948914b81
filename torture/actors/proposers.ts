import { fallBackTo } from "../../src/model/errors.ts";
import { type Attempt, binaryOf, ownLog } from "../history.ts";
import type { Actor } from "../run.ts";
import { appendToLogs, checkOut } from "./cli-writer.ts";

/** Proposes through the API. Each proposal is accepted twice at once, often against a rejection or a withdrawal. */
const apiProposer: Actor = async (run, { name, dice }) => {
  run.awaited.add(name);
  const author = run.client(await run.tokenFor(name, dice), dice);
  const person = run.client(run.deployment.adminToken, dice);
  for (let turn = 0; !run.isOver; turn++) {
    const id = `${name}-${turn}`;
    const logs = [ownLog(name, turn), run.history.sharedLog];
    const attempt: Attempt = {
      id,
      door: "proposal",
      logs,
      binary: `${name}/${turn}.png`,
      outcome: "refused",
    };
    const picture = { path: attempt.binary, base64: binaryOf(id).toString("base64") };
    const files = [...logs.map((path) => ({ path, append: `${id}\n` })), picture];
    // The grace period is a few seconds here, so the picture may be collected before it is held.
    const { proposal } = await author
      .propose({ message: id, files }, { id })
      .catch(fallBackTo({ proposal: undefined }, "contract"));
    if (!proposal) continue;
    const accept = () => person.acceptProposal(proposal, { revision: 1 });
    const rivals = [
      accept,
      () => person.rejectProposal(proposal, { reason: "No" }),
      () => author.withdrawProposal(proposal),
    ];
    const calls = [accept, accept, rivals[dice.below(rivals.length)]];
    const answers = await run.amongOthers(() =>
      Promise.all(calls.map((call) => call().catch(fallBackTo(undefined, "stale-base")))),
    );
    // An acceptance gives its seq, and the others none.
    const outcomes = new Set(answers.filter(Boolean).map(({ seq }) => seq));
    if (outcomes.size !== 1) throw new Error(`${id} had the outcomes ${JSON.stringify([...outcomes])}`);
    const [seq] = outcomes;
    run.history.record(seq ? { ...attempt, outcome: "acknowledged", seq } : attempt);
    run.awaited.delete(name);
    await run.pace(500, 500);
  }
};

/** Proposes from a checkout, which syncs while the proposal waits. Accepted lines must never be sent again. */
const cliProposer: Actor = async (run, self) => {
  const { name, dice } = self;
  run.awaited.add(name);
  const { cwd, cairn } = await checkOut(run, self);
  const person = run.client(run.deployment.adminToken, dice);
  for (let turn = 0; !run.isOver; turn++) {
    const id = `${name}-${turn}`;
    const logs = appendToLogs(cwd, name, turn);
    const { proposal } = await cairn("submit", "--propose", "-m", id);
    if (dice.oneIn(2)) await cairn("sync");
    const { seq } = await run.amongOthers(() => person.acceptProposal(proposal));
    run.history.record({ id, door: "proposal", logs, outcome: "acknowledged", seq });
    if (dice.oneIn(2)) await cairn("sync");
    run.awaited.delete(name);
    await run.pace(100, 1000);
  }
};

export const PROPOSING_ACTORS = { proposer0: apiProposer, proposer1: cliProposer };
