import { expect, onTestFinished, test } from "vitest";
import { Pool } from "../../jobs/pool.ts";
import { Budget, fileBudget } from "../../merge/budget.ts";
import { withRenames } from "../../merge/diff/renames.ts";
import { mergeVersions } from "../../merge/files/merge-versions.ts";
import { mergeFile } from "../../merge/merge-file.ts";
import { FILE } from "../../model/version.ts";
import { pooledWork } from "./merge-jobs.ts";
import { StagedBlobs } from "./staged-blobs.ts";

const text = (edited) =>
  Buffer.from(Array.from({ length: 3000 }, (_, n) => `${n} ${n === edited}\n`).join(""));
const sides = { base: text(), theirs: text(10), mine: text(2000) };

function usePool(options) {
  const pool = new Pool("dist/job-worker.js", options);
  onTestFinished(() => pool.close());
  return pooledWork(pool);
}

test("a merge in a worker gives what it gives inline, and costs its change as much", async () => {
  const work = usePool();
  for (const steps of [1e8, 1000]) {
    const [inline, pooled] = [new Budget(steps), new Budget(steps)];
    expect(await work.mergeFile("a.py", sides, { budget: pooled })).toEqual(
      await mergeFile("a.py", sides, { budget: inline }),
    );
    expect(pooled.remaining).toBe(inline.remaining);
  }
});

test("past a worker's limits, a merge is a conflict and a rename is a deletion and an addition", async () => {
  const blobs = new StagedBlobs(undefined, [], { heavyWork: usePool({ seconds: 0 }) });
  const [base, theirs, mine] = Object.values(sides).map((bytes) => ({ mode: FILE, oid: blobs.write(bytes) }));
  for (const path of ["a.py", "a.xlsx"]) {
    const outcome = await mergeVersions(path, { base, theirs, mine }, blobs, { budget: fileBudget() });
    expect(outcome.reason).toContain("too much to merge");
  }
  const differences = [
    { path: "a.py", before: base },
    { path: "b.py", after: mine },
  ];
  expect(await withRenames(differences, blobs)).toEqual(differences);
});
