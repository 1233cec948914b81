import { expect, onTestFinished, test } from "vitest";
import { runJobsIn } from "../../jobs/job.ts";
import { Pool } from "../../jobs/pool.ts";
import { Budget, fileBudget } from "../../merge/budget.ts";
import { withRenames } from "../../merge/diff/renames.ts";
import { mergeVersions } from "../../merge/files/merge-versions.ts";
import { mergeFile } from "../../merge/merge-file.ts";
import { FILE } from "../../model/version.ts";
import { POOLED_WORK } from "./merge-jobs.ts";
import { StagedBlobs } from "./staged-blobs.ts";

const text = (edited) =>
  Buffer.from(Array.from({ length: 3000 }, (_, n) => `${n} ${n === edited}\n`).join(""));
const sides = { base: text(), theirs: text(10), mine: text(2000) };

function usePool(options) {
  const pool = new Pool("dist/job-worker.js", options);
  runJobsIn(pool);
  onTestFinished(() => pool.close());
}

test("a merge in a worker gives what it gives inline, and costs its change as much", async () => {
  usePool();
  for (const steps of [1e8, 1000]) {
    const [inline, pooled] = [new Budget(steps), new Budget(steps)];
    expect(await POOLED_WORK.mergeFile("a.py", sides, { budget: pooled })).toEqual(
      await mergeFile("a.py", sides, { budget: inline }),
    );
    expect(pooled.remaining).toBe(inline.remaining);
  }
});

test("past a worker's limits, a merge is a conflict and a rename is a deletion and an addition", async () => {
  usePool({ seconds: 0 });
  const blobs = new StagedBlobs();
  const [base, theirs, mine] = Object.values(sides).map((bytes) => ({ mode: FILE, oid: blobs.write(bytes) }));
  const outcome = await mergeVersions("a.py", { base, theirs, mine }, blobs, { budget: fileBudget() });
  expect(outcome.reason).toContain("too much to merge");
  const differences = [
    { path: "a.py", before: base },
    { path: "b.py", after: mine },
  ];
  expect(await withRenames(differences, blobs)).toEqual(differences);
});
