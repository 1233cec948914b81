import { z } from "zod";
import { At, Count, Limit } from "./fields.ts";

export const Page = z.int().optional().describe("The page, slide or sheet, where the document has them");

export const ExcerptQuery = z.object({
  page: Limit.optional().describe("Only this page, slide or sheet"),
  lastPage: Limit.optional().describe("And those after it, up to this one"),
  line: Limit.optional().describe("Start at this line, counted as grep does"),
  lastLine: Limit.optional().describe("End with this line"),
  column: Limit.pipe(z.int().max(100_000_000))
    .optional()
    .describe("Start at this character of the first line"),
  characters: Count.pipe(z.int().min(1).max(1_000_000))
    .optional()
    .describe("At most this many; 20,000 by default"),
  at: At,
});
export type ExcerptQuery = Omit<z.infer<typeof ExcerptQuery>, "at"> & { at?: number | string };

export const Excerpt = z.object({
  path: z.string(),
  page: Page,
  line: z.int().describe("The number of its first line"),
  text: z.string(),
  next: z.int().optional().describe("The line to go on from, if there is more"),
  nextColumn: z.int().optional().describe("If its one line was cut, the `column` where the rest begins"),
  status: z.enum(["pending", "partial"]).optional().describe("If the document has text that this lacks"),
  reason: z.string().optional(),
});
export type Excerpt = z.infer<typeof Excerpt>;
