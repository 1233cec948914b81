import { Job } from "../../jobs/job.ts";
import { OverLimit, type Pool } from "../../jobs/pool.ts";
import { Budget, fileBudget, ifOverBudget, OverBudget } from "../../merge/budget.ts";
import type { ContentOptions, ContentSource, HeavyWork } from "../../merge/files/blobs.ts";
import { mergeContents } from "../../merge/files/contents.ts";
import { similarFiles } from "../../merge/files/similarity.ts";
import type { MergeOptions, Versions } from "../../merge/merge-text.ts";
import type { Version } from "../../model/version.ts";
import { inPieces, type ReadRange } from "../content/read-in-pieces.ts";

type Files = ReadonlyMap<string, Version>;

/** A budget cannot cross to a worker, so what is left of it goes there and back. */
interface Budgeted<T> {
  value: T;
  steps: number;
}

export const mergeJob = new Job(
  "merge",
  async ({ value, steps }: Budgeted<[string, Versions<Buffer>, Omit<MergeOptions, "budget">]>) => {
    const [path, versions, options] = value;
    const { mergeFile } = await import("../../merge/merge-file.ts");
    const budget = new Budget(steps);
    return { value: await mergeFile(path, versions, { ...options, budget }), steps: budget.remaining };
  },
);

export const contentsJob = new Job(
  "merge of stored files",
  async (
    { value, steps }: Budgeted<[string, Versions<Version>, Omit<ContentOptions, "budget">]>,
    { read, readLarge }: { read: ContentSource["read"]; readLarge: ReadRange },
  ) => {
    const [path, versions, options] = value;
    const budget = new Budget(steps);
    const merging = mergeContents(
      path,
      versions,
      { read, readLarge: inPieces(readLarge) },
      { ...options, budget },
    );
    return { value: await merging.catch((error) => ifOverBudget(error, undefined)), steps: budget.remaining };
  },
);

export const similarityJob = new Job(
  "search for renames",
  async ({ value, steps }: Budgeted<[Files, Files]>, { read }: { read(oid: string): Promise<Buffer> }) => {
    const budget = new Budget(steps);
    const likenesses = await similarFiles(...value, read, budget).catch((error) => ifOverBudget(error, []));
    return { value: likenesses, steps: budget.remaining };
  },
);

/** Work that a worker cannot finish counts as over its budget: a conflict, or a rename that is not found. */
export const pooledWork = (pool?: Pool): HeavyWork => ({
  mergeFile: (path, versions, { budget = fileBudget(), ...options } = {}) =>
    charge(budget, mergeJob.run(pool, { value: [path, versions, options], steps: budget.remaining })),
  mergeContents: (path, versions, blobs, { budget = fileBudget(), ...options }) =>
    charge(
      budget,
      contentsJob.runInWorker(
        pool,
        { value: [path, versions, options], steps: budget.remaining },
        { read: (oid) => blobs.read(oid), readLarge: async (...args) => blobs.readLarge?.(...args) },
      ),
    ),
  similarFiles: (sources, targets, read, budget) =>
    charge(budget, similarityJob.run(pool, { value: [sources, targets], steps: budget.remaining }, { read })),
});

async function charge<T>(budget: Budget, running: Promise<Budgeted<T | undefined>>): Promise<T> {
  const before = budget.remaining;
  const { value, steps } = await running.catch((error) => {
    if (!(error instanceof OverLimit)) throw error;
    return { value: undefined, steps: -1 };
  });
  try {
    budget.spend(before - steps);
  } catch (error) {
    // The job ran out of budget too, and its own result reports that.
    ifOverBudget(error, undefined);
  }
  if (value === undefined) throw new OverBudget("The work passed a worker's limits.");
  return value;
}
