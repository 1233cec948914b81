import { z } from "zod";
import { Change, ChangePage, Message, Receipt, RunId } from "../model/schemas/changes.ts";
import { Diff } from "../model/schemas/diff.ts";
import { Actor, Seq, Text, Time } from "../model/schemas/fields.ts";

export const ProjectPath = Text.max(8192).refine((path) => !path.includes("\0"), "has a NUL");

export const FolderEntry = z.object({
  path: z.string(),
  kind: z.enum(["file", "folder", "link"]),
  size: z.int().optional().describe("The real size in bytes; a folder has none"),
  large: z.literal(true).optional().describe("A checkout gets it as a pointer"),
  executable: z.literal(true).optional(),
});
export type FolderEntry = z.infer<typeof FolderEntry>;

export const Listing = z.object({
  seq: Seq,
  entries: z.array(FolderEntry),
  next: z.string().optional().describe("Pass as `after`, with `seq` as `at`, for the rest"),
});
export type Listing = z.infer<typeof Listing>;

export const LogPage = z.object({
  changes: z.array(
    Change.extend({
      files: z.int().describe("How many paths it touched"),
      path: z.string().optional().describe("The name that the path then had"),
      undoneBy: Seq.optional().describe("The change that took it back, unless that has been undone"),
    }),
  ),
  head: Seq,
  next: Seq.optional().describe("Pass as `before` for the rest"),
});
export type LogPage = z.infer<typeof LogPage>;

export const RunSummary = z.object({
  actor: Actor,
  run: z.string().nullable(),
  changes: z.int(),
  undone: z.int().describe("How many of them have been taken back"),
  first: Seq,
  last: Seq,
  time: Time,
  messages: z.array(z.string()).describe("The first lines of the newest few"),
  files: z.int().describe("How many files the changes touched"),
  paths: z.array(z.string()).describe("The few that were touched most often"),
});
export type RunSummary = z.infer<typeof RunSummary>;

const CursorSeq = Seq.describe("The last change that this actor has looked at");

export const CatchUp = ChangePage.extend({ cursor: CursorSeq });
export type CatchUp = z.infer<typeof CatchUp>;

export const Summary = z.object({
  cursor: CursorSeq,
  since: Seq,
  head: Seq,
  runs: z.array(RunSummary).describe("The one that wrote last comes last"),
  omitted: z.int().describe("How many older changes `runs` leaves out"),
  text: z.string().describe("The same in words, for an agent's context"),
});
export type Summary = z.infer<typeof Summary>;

export const Blame = z.object({
  path: z.string(),
  seq: Seq,
  lines: z.array(z.object({ line: z.int(), seq: Seq.nullable(), actor: Actor.nullable(), text: z.string() })),
  changes: z.array(Change.omit({ paths: true })).describe("The changes that `lines` names"),
  stoppedAt: Seq.optional().describe("Lines without a seq come from this change or an earlier one"),
  next: z.int().optional().describe("Pass as `after`, with `seq` as `at`, for the rest"),
});
export type Blame = z.infer<typeof Blame>;

const takeBack = {
  message: Message.optional(),
  dryRun: z.boolean().optional().describe("Changes nothing, and returns the diff that it would make"),
};

export const ActorQuery = ProjectPath.min(1).describe(
  "A person's or an agent's name. `dana/analyst` is the analyst that works for dana",
);

export const Undo = z
  .strictObject({
    seq: z.int().min(1).optional(),
    run: RunId.optional(),
    actor: ActorQuery.optional().describe("Whose run, where several have its name; by default the caller's"),
    ...takeBack,
  })
  .refine(({ seq, run }) => (seq === undefined) !== (run === undefined), "needs exactly one of seq, run")
  .refine(({ run, actor }) => actor === undefined || run !== undefined, "takes an actor only with a run");
export type Undo = z.infer<typeof Undo>;

export const Restore = z.strictObject({
  paths: z.array(ProjectPath).min(1).max(10_000).describe('Files or folders; "" is the whole project'),
  at: Seq,
  run: RunId.optional().describe("The run that the new change belongs to"),
  ...takeBack,
});
export type Restore = z.infer<typeof Restore>;

export const TakenBack = Receipt.extend({
  diff: Diff.optional().describe("Only for a dry run, whose `seq` is the head's"),
  undoneBy: Seq.optional().describe("Nothing was left to do, since this change had undone it"),
});
export type TakenBack = z.infer<typeof TakenBack>;
