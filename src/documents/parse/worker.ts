// The program of the parsers' workers.
import { setFlagsFromString } from "node:v8";
import { serveJobs } from "../../jobs/serve-jobs.ts";
import type { DrawJob } from "../pictures/draw.ts";
import { parseFile } from "./parse-file.ts";
import type { TimedJob, WorkerResult } from "./protocol.ts";
import { isWorkerSpoiled } from "./spoiled.ts";

// With the default of 920, compiling takes a quarter of the time of a worker that parses a few dozen PDFs.
setFlagsFromString("--max-inlined-bytecode-size-cumulative=150");

async function parse(job: TimedJob): Promise<WorkerResult> {
  return { ...(await parseFile(job, Date.now() + job.budgetMs)), isSpoiled: isWorkerSpoiled() };
}

serveJobs([
  { name: "parse", work: parse },
  { name: "draw", work: async (job: DrawJob) => (await import("../pictures/draw.ts")).draw(job) },
]);
