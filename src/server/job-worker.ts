// The program of the pool's workers.
import { serveJobs } from "../jobs/serve-jobs.ts";
import { blameJob } from "../service/jobs/blame.ts";
import { diffJob } from "../service/jobs/diff.ts";
import { mergeJob, similarityJob } from "../service/jobs/merge.ts";
import { replaceAtHeadJob, replaceJob } from "../service/jobs/replace.ts";
import { changeSetJob } from "./http/large-change-set.ts";

serveJobs([blameJob, changeSetJob, diffJob, mergeJob, replaceAtHeadJob, replaceJob, similarityJob]);
