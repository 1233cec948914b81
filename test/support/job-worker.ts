// A worker whose jobs misbehave on request.
import { serveJobs } from "../../src/jobs/serve-jobs.ts";

const hoard = (make) => () => {
  for (const kept = []; ; ) kept.push(make());
};

serveJobs(
  Object.entries({
    ask: async (input, { ask }) => ({ pid: process.pid, answer: await ask(input) }),
    objects: hoard(() => ({ one: 1 })),
    buffers: hoard(() => Buffer.alloc(1024 ** 2, 1)),
    endless() {
      for (;;);
    },
  }).map(([name, work]) => ({ name, work })),
);
