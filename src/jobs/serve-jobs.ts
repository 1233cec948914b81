import { createBirpc } from "birpc";
import { CairnError } from "../model/errors.ts";
import { watchOwnProcess } from "../system/watchdog.ts";
import type { Helpers, ServerSide, WorkerSide } from "./protocol.ts";

interface Served {
  name: string;
  work(input: never, helpers: never): unknown;
}

/** The whole program of a worker. */
export function serveJobs(jobs: Served[]): void {
  watchOwnProcess(Number(process.argv[2]));
  const run: WorkerSide["run"] = async (name, input, helperNames) => {
    const helpers: Helpers = {};
    for (const helper of helperNames) helpers[helper] = (...args) => server.help(helper, args);
    try {
      const job = jobs.find((served) => served.name === name);
      if (!job) throw new Error(`The worker does not list the job "${name}".`);
      const result = await job.work(input as never, helpers as never);
      return { result, heldBytes: process.memoryUsage.rss() };
    } catch (error) {
      return { problem: CairnError.from(error).toJSON(), heldBytes: process.memoryUsage.rss() };
    }
  };
  const server = createBirpc<ServerSide, WorkerSide>(
    { run },
    { post: (message) => process.send?.(message), on: (hear) => process.on("message", hear), timeout: -1 },
  );
}
