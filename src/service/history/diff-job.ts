import { Job } from "../../jobs/job.ts";
import { compareFiles, type DiffBounds, type DiffSource } from "../../merge/diff/diff.ts";
import type { FileDifference } from "../../merge/diff/renames.ts";

export const diffJob = new Job(
  "diff",
  ([page, bounds]: [FileDifference[], DiffBounds], source: Pick<DiffSource, keyof DiffSource>) =>
    compareFiles(page, source, bounds),
  { isReader: true },
);
