import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { LargeFiles } from "../../src/client/sdk/large-files.ts";
import { removeFolder } from "../../src/system/files.ts";
import { writeFiles } from "../../test/support/sandbox.ts";
import { type Attempt, binaryOf, COUNTER, ownLog } from "../history.ts";
import { type Actor, PROJECT, unlessCollected } from "../run.ts";

/**
 * With these, the servers collect unnamed uploads and dead servers' litter all through a run. A sweep lists every
 * object, so a long run has them further apart.
 */
export function eagerSweeps(changes = 1): string[] {
  return ["--grace-seconds", "2", "--sweep-seconds", `${Math.ceil(changes / 100_000)}`];
}

/** Compacts on any server, which may be killed meanwhile. */
const compactor: Actor = async (run, { name, dice }) => {
  run.awaited.add(name);
  const project = run.client(run.deployment.adminToken, dice);
  await project.amendContract({ compactKeep: 20 });
  while (!run.isOver) {
    await run.pace(8);
    await project.compact();
    run.history.count("compactions");
    run.awaited.delete(name);
  }
};

/** A clone may break, but one that ends must be whole. */
const cloner: Actor = async (run, { name, dice }) => {
  const { sandbox, history } = run;
  const url = `${run.frontUrl.replace("//", `//cairn:${await run.tokenFor(name, dice)}@`)}/git/${PROJECT}.git`;
  while (!run.isOver) {
    const cwd = sandbox.folder();
    const { code } = await sandbox.run("git", ["clone", "--bare", url, "."], { cwd });
    history.count(code === 0 ? "clones" : "broken fetches");
    if (code === 0) {
      await sandbox.git(cwd, "fsck", "--strict");
      await sandbox.git(cwd, "cat-file", "-e", `HEAD:${COUNTER}`);
    }
    await removeFolder(cwd);
    await run.pace(10);
  }
};

/** Names each upload at about the time when it is collected. The change may be refused, but never lack its file. */
const uploader: Actor = async (run, { name, dice }) => {
  const project = run.client(await run.tokenFor(name, dice), dice);
  const dir = run.sandbox.folder();
  for (let turn = 0; !run.isOver; turn++) {
    const id = `${name}-${turn}`;
    const bytes = binaryOf(id);
    const lfs = { oid: hash("sha256", bytes), size: bytes.length };
    writeFiles(dir, { [id]: bytes });
    await new LargeFiles(project).upload([{ ...lfs, file: `${dir}/${id}` }]);
    await sleep(1500 + dice.below(1500));
    const attempt: Attempt = {
      id,
      door: "api",
      logs: [ownLog(name, turn)],
      binary: `${name}/${turn}.png`,
      outcome: "refused",
    };
    try {
      const change = {
        message: id,
        files: [
          { path: attempt.binary, lfs },
          { path: attempt.logs[0], append: `${id}\n` },
        ],
      };
      const { seq } = await run.amongOthers(() => project.commit(change, { id }));
      run.history.record({ ...attempt, outcome: "acknowledged", seq });
      run.history.count("uploads named in time");
    } catch (error) {
      unlessCollected(error);
      run.history.record(attempt);
      run.history.count("uploads collected first");
    }
    await run.pace(1000);
  }
};

export const KEEPING_ACTORS = {
  compactor0: compactor,
  compactor1: compactor,
  cloner,
  uploader0: uploader,
  uploader1: uploader,
};
