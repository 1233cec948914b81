// An Office file can take many seconds to merge. That is done before its change queues, so that no other writer waits.
import { getOrInsert } from "../../collections/get-or-insert.ts";
import { OverBudget } from "../../merge/budget.ts";
import { officeKindOf } from "../../merge/drivers/office/extensions.ts";
import type { HeavyWork } from "../../merge/files/blobs.ts";
import type { Project } from "../project.ts";
import { ProjectView } from "../read/view.ts";
import { evaluateOn } from "./evaluate.ts";
import { pooledWork } from "./merge-jobs.ts";
import type { Submission } from "./submission.ts";

/**
 * Calls `land` with a submission that remembers how its Office files merge with the head.
 * It only saves time: a file that has changed again by then is merged anew.
 */
export async function mergeAhead<T>(
  project: Project,
  submission: Submission,
  land: (submission: Submission) => Promise<T>,
): Promise<T> {
  const { changeSet, refusal } = submission;
  const files = refusal || changeSet.strict ? [] : changeSet.files.filter(({ path }) => officeKindOf(path));
  if (!files[0]) return land(submission);
  // Writers of one file take turns, or each would spoil the others' merges.
  return project.officeWriters.run(files[0].path, async () => {
    const head = await project.head();
    const mayMerge = files.some(
      ({ base = changeSet.base ?? head.seq, original }) => base < head.seq || original,
    );
    if (!mayMerge) return land(submission);
    const remembering = { ...submission, heavyWork: rememberingMerges(pooledWork(project.cell.pool)) };
    const trial = { ...remembering, changeSet: { ...changeSet, files } };
    // Whatever is wrong with it is found again in the queue.
    await evaluateOn(new ProjectView({ project }, head), trial).catch(() => {});
    return land(remembering);
  });
}

function rememberingMerges(work: HeavyWork): HeavyWork {
  const merges = new Map<string, ReturnType<HeavyWork["mergeContents"]>>();
  return {
    ...work,
    mergeContents(path, versions, ...rest) {
      const key = JSON.stringify([path, versions.base?.oid, versions.theirs.oid, versions.mine.oid]);
      return getOrInsert(merges, key, () => work.mergeContents(path, versions, ...rest)).catch((error) => {
        if (!(error instanceof OverBudget)) merges.delete(key);
        throw error;
      });
    },
  };
}
