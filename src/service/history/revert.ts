import type { Restore, TakenBack, Undo } from "../../api/undo.ts";
import { withRenames } from "../../merge/diff/renames.ts";
import type { Grant } from "../../model/access.ts";
import { MAX_CHANGE_BYTES } from "../../model/change.ts";
import { CairnError } from "../../model/errors.ts";
import { byPath } from "../../model/paths.ts";
import { parsePointer } from "../../model/pointer.ts";
import type { FileChange } from "../../model/schemas/changes.ts";
import { type Difference, EXECUTABLE, SYMLINK } from "../../model/version.ts";
import { evaluateAlone } from "../accept/evaluate.ts";
import { hasLanded, submit } from "../accept/submit.ts";
import { refuseIfProposed, submitOrPropose } from "../proposals/propose.ts";
import { type ParsedTexts, pageOfDiff } from "./diff.ts";
import type { Past } from "./past.ts";

export interface RevertRequest<Asked> {
  grant: Grant;
  asked: Asked;
  /** The writer's id for the change. */
  id?: string;
  texts: ParsedTexts;
}

/** What to make of the head's files, and what to say if the writer gave no message. */
export interface RevertPlan {
  message: string;
  differences: Difference[];
  /** The run that the new change belongs to. */
  run?: string;
  /** The changes that it takes back, or the one that has done so already. */
  undoes?: number[];
  undoneBy?: number;
}

/** Lands a plan as one ordinary change, based on the head that it was made from. */
export async function revert(
  past: Past,
  { grant, asked, id, texts }: RevertRequest<Undo | Restore>,
  makePlan: () => Promise<RevertPlan>,
): Promise<TakenBack> {
  const { project, head } = past.view;
  const repeat = { grant, id, asked, changeSet: { message: "", propose: asked.propose, files: [] } };
  // A retry must not plan again, since the new plan would conflict with the first. It gets the stored receipt.
  if (!asked.dryRun && (await hasLanded(project, repeat))) return submit(project, repeat);
  if (!asked.dryRun) await refuseIfProposed(project, repeat);
  const plan = await makePlan();
  const differences = plan.differences.sort(byPath);
  const files = await fileChanges(past, differences);
  const changeSet = {
    message: asked.message ?? plan.message,
    base: head.seq,
    run: plan.run,
    propose: asked.propose,
    files,
  };
  const { undoes, undoneBy } = plan;
  const { staged } = past.content;
  if (!asked.dryRun && files.length > 0)
    return submitOrPropose(project, { grant, id, asked, changeSet, undoes, staged });
  const paths = files.map(({ path }) => path);
  const receipt = { seq: head.seq, commit: head.commit, paths, merged: [], mergedWith: [], undoneBy };
  if (!asked.dryRun) return receipt;
  await evaluateAlone(past.view, { grant, changeSet: { ...changeSet, propose: true }, staged });
  const page = await pageOfDiff(past, texts, await withRenames(differences, past));
  return { ...receipt, diff: { from: head.seq, ...page } };
}

/** A large file goes as its pointer: its bytes are stored already, or staged. */
async function fileChanges(past: Past, differences: Difference[]): Promise<FileChange[]> {
  const files: FileChange[] = [];
  let bytes = 0;
  for (const { path, after } of differences) {
    const blob = after && (await past.read(after.oid));
    bytes += blob?.length ?? 0;
    if (bytes > MAX_CHANGE_BYTES) throw tooMuchText();
    const lfs = blob && parsePointer(blob);
    const executable = after?.mode === EXECUTABLE;
    if (!blob) files.push({ path, delete: true });
    else if (after.mode === SYMLINK) files.push({ path, symlink: blob.toString() });
    else files.push(lfs ? { path, executable, lfs } : { path, executable, base64: blob.toString("base64") });
  }
  return files;
}

function tooMuchText(): CairnError {
  return new CairnError("invalid", `One change can bring back ${MAX_CHANGE_BYTES / 1024 ** 2} MiB of text.`, {
    hint: "Run `cairn restore PATH --at SEQ` on one folder at a time.",
  });
}
