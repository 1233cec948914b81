// The program of the parsers' workers.
import { setFlagsFromString } from "node:v8";
import { serveJobs } from "../../jobs/serve-jobs.ts";
import type { DrawJob } from "../pictures/draw.ts";
import { parseFile } from "./parse-file.ts";
import type { TimedJob, WorkerResult } from "./protocol.ts";
import { isWorkerSpoiled } from "./spoiled.ts";

// With V8's defaults, compiling takes a quarter of the time of a worker that parses a few dozen PDFs.
setFlagsFromString("--max-inlined-bytecode-size-cumulative=150");
setFlagsFromString("--interrupt-budget=500000");
// A page's objects all die with it, so a young generation that is large from the start saves copying them.
setFlagsFromString("--semi-space-growth-factor=16");

async function parse(job: TimedJob): Promise<WorkerResult> {
  return { ...(await parseFile(job, Date.now() + job.budgetMs)), isSpoiled: isWorkerSpoiled() };
}

serveJobs([
  { name: "parse", work: parse },
  { name: "draw", work: async (job: DrawJob) => (await import("../pictures/draw.ts")).draw(job) },
]);
