import { z } from "zod";
import { ERROR_CODES } from "../model/errors.ts";

export const ErrorCode = z.enum(Object.keys(ERROR_CODES));

export const Clash = z.object({
  where: z.string().describe("The place, in a reader's words"),
  base: z.string().nullable().describe("What was there before. Null stands for nothing, and … for a cut"),
  theirs: z.string().nullable(),
  mine: z.string().nullable(),
});

export const Blocker = z.object({ seq: z.int(), actor: z.string(), message: z.string() });

export const Conflict = z.object({
  path: z.string(),
  reason: z.string(),
  clashes: z.array(Clash),
  moreClashes: z.int().optional().describe("How many clashes the reply has no room for"),
  movedTo: z.string().optional().describe("The name that the others gave the file"),
  blockedBy: z.array(Blocker).optional().describe("For an undo: the changes in its way, newest first"),
});

export const Violation = z.object({
  path: z.string(),
  line: z.int().optional(),
  rule: z.string(),
  detail: z.string(),
});

export const Head = z.object({ seq: z.int(), commit: z.string().nullable() });

/** A `CairnError`, as the server sends it. */
export const Problem = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: ErrorCode,
  detail: z.string().describe("The cause"),
  hint: z.string().describe("The next step"),
  conflicts: z.array(Conflict).optional().describe("The first 1,000 files"),
  violations: z.array(Violation).optional(),
  head: Head.optional(),
  proposal: z.string().optional().describe("With `proposed`: the proposal's id"),
});
