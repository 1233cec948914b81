import { z } from "zod";
import { Count, Limit } from "./fields.ts";

export const Page = z.int().optional().describe("The page, slide or sheet, where the document has them");

export const ExcerptQuery = z.object({
  page: Limit.optional().describe("Only this page, slide or sheet"),
  line: Limit.optional().describe("Start at this line, counted as grep does"),
  characters: Count.pipe(z.int().min(1).max(1_000_000))
    .optional()
    .describe("At most this many; 20,000 by default"),
});
export type ExcerptQuery = z.infer<typeof ExcerptQuery>;

export const Excerpt = z.object({
  path: z.string(),
  page: Page,
  line: z.int().describe("The number of its first line"),
  text: z.string(),
  next: z.int().optional().describe("The line to go on from, if there is more"),
});
export type Excerpt = z.infer<typeof Excerpt>;
