import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { assertHolds } from "../support/content.ts";
import { flushDisk, time } from "../support/measure.ts";
import type { Row, Sample, Trial } from "./row.ts";

async function timeCheckout(trial: Trial): Promise<Sample> {
  const dir = trial.folder();
  trial.contender.forgetCheckouts?.();
  flushDisk();
  const ms = await time(() => trial.contender.checkout(dir));
  assertHolds(dir, trial.expected);
  return { ms };
}

export const startUp: Row = {
  title: "Start-up: `--version`",
  samples: 50,
  needs: "start",
  prepare: async (trial) => async () => ({ ms: await time(() => trial.contender.start?.()) }),
};

export const checkout: Row = {
  title: "Cold checkout",
  samples: 9,
  prepare: async (trial) => () => timeCheckout(trial),
};

/** No server can answer this one from a cache of the last checkout. */
export const checkoutNewHead: Row = {
  title: "Cold checkout, just after a change",
  samples: 9,
  async prepare(trial) {
    const writer = await trial.checkout();
    return async () => {
      trial.edit(writer);
      await trial.contender.submit(writer);
      return timeCheckout(trial);
    };
  },
};

export const submit: Row = {
  title: "Edit one file and submit, CLI",
  samples: 25,
  async prepare(trial) {
    const dir = await trial.checkout();
    return async () => {
      trial.edit(dir);
      return { ms: await time(() => trial.contender.submit(dir)) };
    };
  },
};

export const sync: Row = {
  title: "Sync one change, CLI",
  samples: 25,
  async prepare(trial) {
    const [writer, reader] = [await trial.checkout(), await trial.checkout()];
    return async () => {
      const [[path, text]] = Object.entries(trial.edit(writer));
      await trial.contender.submit(writer);
      const ms = await time(() => trial.contender.sync(reader));
      assert.equal(readFileSync(join(reader, path), "utf8"), text);
      return { ms };
    };
  },
};

export const create: Row = {
  title: "Create a project, API",
  samples: 50,
  needs: "createProject",
  prepare:
    async ({ contender }) =>
    async (round) => {
      let gitUrl: string | undefined;
      const ms = await time(async () => {
        gitUrl = await contender.createProject?.(`new-${round}`);
      });
      await contender.sandbox.git(contender.sandbox.dir, "ls-remote", gitUrl);
      return { ms };
    },
};

export const commit: Row = {
  title: "One commit, API",
  samples: 100,
  needs: "commit",
  prepare: async (trial) => async () => {
    const addition = trial.addition();
    return { ms: await time(() => trial.contender.commit?.(...addition)) };
  },
};
