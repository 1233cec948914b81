// The program of the parsers' workers.
import { serveJobs } from "../../jobs/serve-jobs.ts";
import type { DrawJob } from "../pictures/draw.ts";
import { parseFile } from "./parse-file.ts";
import type { TimedJob } from "./protocol.ts";

serveJobs([
  { name: "parse", work: (job: TimedJob) => parseFile(job, Date.now() + job.budgetMs) },
  { name: "draw", work: async (job: DrawJob) => (await import("../pictures/draw.ts")).draw(job) },
]);
