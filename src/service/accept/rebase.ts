import { getOrInsert } from "../../collections/get-or-insert.ts";
import { eachInTurns, sortInTurns } from "../../collections/turns.ts";
import { rebaseEdits } from "../../merge/files/rebase-edits.ts";
import type { AddedAndRemoved } from "../../merge/files/renames.ts";
import { conflictError } from "../../model/change.ts";
import { CairnError } from "../../model/errors.ts";
import { byPath } from "../../model/paths.ts";
import { type Difference, sameVersion } from "../../model/version.ts";
import type { ProjectView } from "../read/view.ts";
import { Bases } from "./bases.ts";
import { type BasedEdit, type EditContext, NAME_A_BASE, READ_AGAIN, StaleBase, toEdits } from "./edits.ts";
import { Replacements } from "./replacements.ts";

/**
 * What a submission changes in the draft, once it is merged with all that came after its base. Throws its conflicts.
 * `unwritten` gives what the draft holds beyond `view`.
 */
export async function rebase(
  view: ProjectView,
  context: Omit<EditContext, "bases" | "replacements">,
  unwritten: () => Difference[],
): Promise<{ differences: Difference[]; merged: string[] }> {
  const { submission, draft, blobs, content } = context;
  const { base, strict, files } = submission.changeSet;
  const mayMerge = !strict && view.head.contract.replay === "merge";
  for (const seq of files.map((file) => file.base ?? base)) {
    if (seq !== undefined && seq > view.seq)
      throw new CairnError("invalid", `The base ${seq} is past the newest change, ${view.seq}.`, {
        hint: READ_AGAIN,
      });
    if (seq !== undefined && seq < draft.seq && !mayMerge) throw new StaleBase();
  }
  const [bases, replacements] = [
    new Bases(view, draft, blobs),
    new Replacements(content, blobs, submission.replaced),
  ];
  const edits = await toEdits({ ...context, bases, replacements });
  const withOriginal = new Set(files.flatMap(({ path, original }) => (original === undefined ? [] : [path])));
  for (const edit of edits) edit.isBlind = edit.seq === undefined && !withOriginal.has(edit.path);
  const sinceSeq = new Map<number, Promise<AddedAndRemoved>>();
  const upstream = {
    get: async (path: string) => draft.file(path),
    addedAndRemovedSince: ({ seq = view.seq }: BasedEdit) =>
      getOrInsert(sinceSeq, seq, () => bases.addedAndRemovedSince(seq, unwritten())),
  };
  const rebased = await rebaseEdits(edits, upstream, blobs);
  await replacements.settle(rebased, draft);
  const hasBase = edits.some(({ base, seq }) => base !== undefined || seq !== undefined);
  if (rebased.conflicts.length > 0)
    throw conflictError(rebased.conflicts, hasBase ? READ_AGAIN : NAME_A_BASE);
  if (rebased.merged.length > 0 && !mayMerge) throw new StaleBase();
  for (const path of rebased.merged) {
    const version = rebased.files.get(path);
    // A merge gives real bytes, which may be a large file.
    const blob = version && (await content.toBlob(path, await blobs.read(version.oid)));
    if (blob) rebased.files.set(path, { ...version, oid: blobs.write(blob) });
  }
  const differences: Difference[] = [];
  await eachInTurns(rebased.files, ([path, after]) => {
    const before = draft.file(path);
    if (!sameVersion(before, after)) differences.push({ path, before, after });
  });
  return { differences: await sortInTurns(differences, byPath), merged: rebased.merged };
}
