import { z } from "zod";
import { clipped, describeActor } from "../../model/describe.ts";
import { CairnError } from "../../model/errors.ts";
import { RunId } from "../../model/schemas/changes.ts";
import type { Diff } from "../../model/schemas/diff.ts";
import { SeqOrMoment, Text } from "../../model/schemas/fields.ts";
import { editsStartingIn } from "../diff-edits.ts";
import { boundedList, sliceOf, type TextPosition, takeFitting } from "../result-size.ts";
import { describeReceipt, WRITE_OPTIONS } from "../save.ts";
import { unsubmitted } from "../session.ts";
import { Path, projectTool } from "../tool.ts";
import { openCommentsAt } from "./comments.ts";

const fromNext = z.int().min(1).optional();

export const changes = projectTool(
  {
    name: "changes",
    description: "List who changed what, newest first.",
    effect: "reads",
    input: {
      since: SeqOrMoment.optional(),
      path: Path.optional(),
      actor: Text.max(200).optional(),
      run: RunId.optional(),
      before: fromNext,
    },
  },
  async (target, query) => {
    const comments = query.before ? {} : openCommentsAt(target, query.path);
    const page = await target.project.log({ ...query, limit: 60 });
    const changes = takeFitting(
      page.changes.map(({ seq, time, actor, run, message, paths, undoes, undoneBy, acceptedBy }) => ({
        seq,
        time,
        actor: describeActor(actor),
        acceptedBy: acceptedBy?.name,
        run,
        message: clipped(message.trim(), 400),
        ...boundedList("paths", paths),
        ...boundedList("undoes", undoes),
        undoneBy,
      })),
    );
    const before = changes.length < page.changes.length ? changes.at(-1)?.seq : page.next;
    return { head: page.head, changes, ...(await comments), next: before && { before } };
  },
);

export const diff = projectTool(
  {
    name: "diff",
    description: "Show change `to`, or all since `from`.",
    effect: "reads",
    input: {
      from: SeqOrMoment.optional(),
      to: SeqOrMoment.optional(),
      path: Path.optional(),
      after: Text.max(1024).optional(),
      line: fromNext,
      column: fromNext,
    },
  },
  async (target, { line, column, ...query }) => {
    const [page, edits] = await Promise.all([
      target.project.diff(query),
      query.to === undefined ? unsubmitted(target) : [],
    ]);
    const { from, to, total } = page;
    const { text, next, warning } = await patchOf(page, { line, column });
    const rest = next ?? (page.next && { after: page.next, line: 1 });
    const further = rest && { from, to, column: 1, ...rest };
    const listed = editsStartingIn(page, { line, column }, next);
    return {
      from,
      to,
      files: total,
      ...boundedList("unsubmitted", edits),
      ...listed,
      warning,
      next: further,
      text,
    };
  },
);

export const undo = projectTool(
  {
    name: "undo",
    description: "Take back a change or a run. Other edits stay.",
    effect: "replaces",
    input: {
      seq: SeqOrMoment.optional(),
      run: RunId.optional(),
      actor: Text.min(1).max(200).optional(),
      dryRun: z.boolean().optional(),
      ...WRITE_OPTIONS,
    },
  },
  async (target, { key, ...request }) => {
    const result = await target.project.undo(request, { id: key });
    const { seq, paths, undoneBy } = result;
    if (undoneBy) return { seq, paths, undoneBy, note: "It has been undone already." };
    // An undo is no part of the session's run.
    if (!result.diff) return describeReceipt(target, { ...result, run: undefined });
    const { text, next } = await patchOf(result.diff, {});
    const isCut = next ?? result.diff.next;
    const warning = isCut && "This is the start. `diff` shows all that each change did.";
    return { dryRun: true, ...boundedList("paths", result.paths), warning, text };
  },
);

async function patchOf({ patch, files }: Diff, start: Partial<TextPosition>) {
  const slice = await sliceOf([patch], start);
  if (!slice) throw new CairnError("not-found", "The diff ends before that.", { hint: "Leave out `line`." });
  const isCut = !slice.next && files.at(-1)?.truncated;
  return {
    ...slice,
    warning: isCut ? "This file's diff is too long to show whole. Read it with `at`." : undefined,
  };
}
