// The program of the pool's workers.

import { serveJobs } from "../jobs/serve-jobs.ts";
import { contentsJob, mergeJob, similarityJob } from "../service/accept/merge-jobs.ts";
import { replaceAtHeadJob, replaceJob, replaceLargeJob } from "../service/accept/replacements.ts";
import {
  findCellJob,
  findPlaceJob,
  followOfficeJob,
  followPlacesJob,
} from "../service/comments/place-jobs.ts";
import { appendJob } from "../service/content/append.ts";
import { blameJob } from "../service/history/blame-job.ts";
import { cellBlameJob } from "../service/history/cell-blame-job.ts";
import { diffJob, officeEditsJob } from "../service/history/diff-job.ts";
import { changeSetJob } from "./http/large-change-set.ts";

serveJobs([
  appendJob,
  blameJob,
  cellBlameJob,
  changeSetJob,
  contentsJob,
  diffJob,
  findCellJob,
  findPlaceJob,
  followOfficeJob,
  followPlacesJob,
  officeEditsJob,
  mergeJob,
  replaceAtHeadJob,
  replaceJob,
  replaceLargeJob,
  similarityJob,
]);
