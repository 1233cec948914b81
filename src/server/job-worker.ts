// The program of the pool's workers.

import { serveJobs } from "../jobs/serve-jobs.ts";
import { contentsJob, mergeJob, similarityJob } from "../service/accept/merge-jobs.ts";
import { replaceAtHeadJob, replaceJob } from "../service/accept/replacements.ts";
import { appendJob } from "../service/content/append.ts";
import { blameJob } from "../service/history/blame-job.ts";
import { diffJob } from "../service/history/diff-job.ts";
import { changeSetJob } from "./http/large-change-set.ts";

serveJobs([
  appendJob,
  blameJob,
  changeSetJob,
  contentsJob,
  diffJob,
  mergeJob,
  replaceAtHeadJob,
  replaceJob,
  similarityJob,
]);
