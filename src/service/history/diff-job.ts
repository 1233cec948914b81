import { Job } from "../../jobs/job.ts";
import { compareFiles, type DiffBounds, type DiffSource } from "../../merge/diff/diff.ts";
import { listOfficeEdits } from "../../merge/diff/office-edits.ts";
import type { FileDifference } from "../../merge/diff/renames.ts";

export const diffJob = new Job(
  "diff",
  ([page, bounds]: [FileDifference[], DiffBounds], source: Required<DiffSource>) =>
    compareFiles(page, source, bounds),
  { isReader: true },
);

export const officeEditsJob = new Job(
  "comparison of an Office file",
  ([file, maxBytes]: [FileDifference, number], source: Required<DiffSource>) =>
    listOfficeEdits(file, source, maxBytes),
  { isReader: true },
);
