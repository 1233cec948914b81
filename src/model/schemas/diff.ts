import { z } from "zod";
import { Seq } from "./fields.ts";

export const DiffHunk = z.object({
  oldStart: z.int(),
  oldLines: z.int(),
  newStart: z.int(),
  newLines: z.int(),
  lines: z
    .array(z.string())
    .describe("Each starts with a space, - or +, or with \\ for a missing last newline"),
});
export type DiffHunk = z.infer<typeof DiffHunk>;

export const DiffEdit = z.object({
  where: z.string().describe('Such as `row "Leases", column Status`'),
  before: z.string().nullable().describe("Null if it was added"),
  after: z.string().nullable().describe("Null if it was removed"),
});
export type DiffEdit = z.infer<typeof DiffEdit>;

export const DiffSide = z.object({ size: z.int().describe("The real size in bytes"), mode: z.string() });

export const FileDiff = z.object({
  path: z.string(),
  from: z.string().optional().describe("The earlier name of a renamed file"),
  status: z.enum(["added", "modified", "deleted", "renamed"]),
  before: DiffSide.optional(),
  after: DiffSide.optional(),
  compared: z.enum(["content", "parsed-text", "pending", "nothing"]).describe("What the hunks are of"),
  note: z.string().optional().describe("Why there are no hunks, or what to know about them"),
  pending: z.literal(true).optional().describe("Some or all of its text is still being parsed"),
  hunks: z.array(DiffHunk),
  truncated: z.literal(true).optional().describe("The hunks stop at `maxBytes`"),
  edits: z
    .array(DiffEdit)
    .optional()
    .describe("What changed by row, cell, key, item, sentence or slide, where the format has those"),
  moreEdits: z
    .int()
    .optional()
    .describe("How many edits are left out, since the page's edits stop at `maxBytes`"),
});
export type FileDiff = z.infer<typeof FileDiff>;

export const Diff = z.object({
  from: Seq,
  to: Seq.optional().describe("Absent when the later side is no change yet"),
  total: z.int().describe("How many files differ, on all pages"),
  files: z.array(FileDiff),
  patch: z.string().describe("`files` as a unified diff"),
  next: z.string().optional().describe("Pass as `after` for the rest"),
});
export type Diff = z.infer<typeof Diff>;
