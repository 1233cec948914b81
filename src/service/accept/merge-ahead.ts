// An Office file or a long text can take seconds to merge. That is done before its change queues, so that no other
// writer waits.
import { getOrInsert } from "../../collections/get-or-insert.ts";
import { OverBudget } from "../../merge/budget.ts";
import { officeKindOf } from "../../merge/drivers/office/extensions.ts";
import type { HeavyWork } from "../../merge/files/blobs.ts";
import { isAppendable } from "../../merge/formats.ts";
import { BINARY_EXTENSIONS } from "../../model/content.ts";
import { extensionOf } from "../../model/paths.ts";
import { type Pointer, parsePointer } from "../../model/pointer.ts";
import { ContentIntake } from "../content/intake.ts";
import type { Project } from "../project.ts";
import { ProjectView } from "../read/view.ts";
import { evaluateOn } from "./evaluate.ts";
import { pooledWork } from "./merge-jobs.ts";
import type { ReceivedFile } from "./received.ts";
import type { Submission } from "./submission.ts";

const LONG_TEXT_BYTES = 1024 ** 2;
/** In a larger change, only the files that are sent as long texts count as such. */
const MAX_FILES_LOOKED_UP = 64;
const MAX_TRIALS = 3;

/**
 * Calls `land` with a submission that remembers how its heavy files merge with the head.
 * It only saves time: a file that has changed again by then is merged anew.
 */
export async function mergeAhead<T>(
  project: Project,
  submission: Submission,
  land: (submission: Submission) => Promise<T>,
): Promise<T> {
  const { changeSet, refusal } = submission;
  const heavy = refusal ? [] : await heavyFiles(project, submission);
  const files = heavy.flatMap(({ file }) => (file.append === undefined ? [file] : []));
  for (const { file, stored } of heavy) {
    if (file.append === undefined || !stored) continue;
    // Appends land together, and only give way to a merge that they would spoil.
    await project.heavyWriters.run(file.path, () =>
      new ContentIntake(project, submission.contract).readAhead(stored),
    );
  }
  if (!files[0]) return land(submission);
  // Writers of one file take turns, or each would spoil the others' merges.
  return project.heavyWriters.run(files[0].path, async () => {
    let view = new ProjectView({ project }, await project.head());
    const mayMerge = files.some(
      ({ base = changeSet.base ?? view.seq, original, replace }) =>
        replace || (!changeSet.strict && (base < view.seq || original)),
    );
    if (!mayMerge) return land(submission);
    const heavyWork = rememberingMerges(pooledWork(project.cell.pool));
    const remembering = { ...submission, heavyWork, replaced: new Map() };
    const versionsIn = async (at: ProjectView) =>
      (await Promise.all(files.map(({ path }) => at.file(path)))).map((version) => version?.oid).join();
    for (let trials = 0; trials < MAX_TRIALS; trials++) {
      // Whatever is wrong with it is found again in the queue.
      await evaluateOn(view, { ...remembering, changeSet: { ...changeSet, files } })
        .then((evaluation) => evaluation?.content.store(evaluation.largeFiles))
        .catch(() => {});
      const tried = await versionsIn(view);
      view = new ProjectView({ project }, await project.head());
      if (tried === (await versionsIn(view))) break;
    }
    return land(remembering);
  });
}

/** The Office files and long texts of a change. `stored` is a long text's version at a recent head. */
async function heavyFiles(project: Project, { changeSet, blobIds, blobs }: Submission) {
  const { lastSeen } = project;
  const view =
    lastSeen && changeSet.files.length <= MAX_FILES_LOOKED_UP && new ProjectView({ project }, lastSeen);
  const isLong = (pointer?: Pointer) => pointer !== undefined && pointer.size > LONG_TEXT_BYTES;
  const heavy: { file: ReceivedFile; stored?: Pointer }[] = [];
  for (const file of changeSet.files) {
    const { path, append, replace, base = changeSet.base } = file;
    const sent = blobs.get(blobIds.get(path) ?? "");
    if (
      officeKindOf(path) ||
      (Buffer.isBuffer(sent) && isLong(parsePointer(sent)) && !BINARY_EXTENSIONS.has(extensionOf(path)))
    ) {
      heavy.push({ file });
    } else if (
      view &&
      (append !== undefined || replace || (isAppendable(path) && (base ?? view.seq) < view.seq))
    ) {
      // That head may have been compacted since.
      const stored = await pointerAt(view, path).catch(() => undefined);
      if (isLong(stored)) heavy.push({ file, stored });
    }
  }
  return heavy;
}

async function pointerAt(view: ProjectView, path: string): Promise<Pointer | undefined> {
  const version = await view.file(path);
  return version && (await view.blobFacts(version.oid)).pointer;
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
