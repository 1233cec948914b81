import { watchOwnProcess } from "../system/watchdog.ts";
import { serveParent } from "./worker-process.ts";

/** What a job may ask of the server while it runs. A helper never runs a job itself, or a full pool would deadlock. */
// biome-ignore lint/suspicious/noExplicitAny: each job has helpers of its own
export type Helpers = Record<string, (...args: any[]) => Promise<unknown>>;

export interface JobFunctions {
  memoryBytes(): number;
  run(job: string, input: unknown, helperNames: string[]): Promise<unknown>;
}

export interface JobCallbacks {
  help(name: string, args: unknown[]): Promise<unknown>;
}

/** The whole program of a pool's worker. */
export function serveJobs(jobs: { name: string; work(input: never, helpers: never): unknown }[]): void {
  watchOwnProcess(Number(process.argv[2]));
  const server = serveParent<JobCallbacks>({
    memoryBytes: () => process.memoryUsage.rss(),
    async run(name, input, helperNames) {
      const helpers: Helpers = {};
      for (const helper of helperNames) helpers[helper] = (...args) => server.help(helper, args);
      const job = jobs.find((served) => served.name === name);
      if (!job) throw new Error(`The worker does not list the job "${name}".`);
      return job.work(input as never, helpers as never);
    },
  } satisfies JobFunctions);
}
