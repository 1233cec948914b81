import { z } from "zod";
import type { WithSeqs } from "../model/moment.ts";
import { Message, Receipt, RunId } from "../model/schemas/changes.ts";
import { Diff } from "../model/schemas/diff.ts";
import { ProjectPath, Seq, SeqAt } from "../model/schemas/fields.ts";
import { type Endpoints, PROJECT } from "./endpoint.ts";
import { ActorQuery } from "./history.ts";

const takeBack = {
  message: Message.optional(),
  dryRun: z.boolean().optional().describe("Changes nothing, and returns the diff that it would make"),
  propose: z.boolean().optional().describe("Makes it a proposal, which waits for a person"),
};

export const Undo = z
  .strictObject({
    seq: SeqAt.refine((seq) => seq !== 0, "must be 1 or more").optional(),
    run: RunId.optional(),
    actor: ActorQuery.optional().describe("Whose run, where several have its name; by default the caller's"),
    ...takeBack,
  })
  .refine(({ seq, run }) => (seq === undefined) !== (run === undefined), "needs exactly one of seq, run")
  .refine(({ run, actor }) => actor === undefined || run !== undefined, "takes an actor only with a run");
export type Undo = WithSeqs<z.infer<typeof Undo>>;

export const Restore = z.strictObject({
  paths: z.array(ProjectPath).min(1).max(10_000).describe('Files or folders; "" is the whole project'),
  at: SeqAt,
  follow: z
    .boolean()
    .optional()
    .describe("A file among `paths` that has been renamed since `at` is restored under its present name"),
  run: RunId.optional().describe("The run that the new change belongs to"),
  ...takeBack,
});
export type Restore = WithSeqs<z.infer<typeof Restore>>;

export const TakenBack = Receipt.extend({
  diff: Diff.optional().describe("Only for a dry run, whose `seq` is the head's"),
  undoneBy: Seq.optional().describe("Nothing was left to do, since this change had undone it"),
});
export type TakenBack = z.infer<typeof TakenBack>;

const TAKE_BACK =
  "It lands as one ordinary change, or on a conflict changes nothing. A repeat with the same `Idempotency-Key` header gets the first answer.";

export const undoEndpoints = {
  undo: {
    method: "POST",
    path: `${PROJECT}/undo`,
    needs: "write",
    summary: "Take back a change or a whole run, keeping all other edits",
    description: TAKE_BACK,
    repeat: "by-key",
    body: Undo,
    reply: TakenBack,
    sdk: "project.undo",
  },

  restore: {
    method: "POST",
    path: `${PROJECT}/restore`,
    needs: "write",
    summary: "Make files and folders what they were at a seq",
    description: TAKE_BACK,
    repeat: "by-key",
    body: Restore,
    reply: TakenBack,
    sdk: "project.restore",
  },
} as const satisfies Endpoints;
