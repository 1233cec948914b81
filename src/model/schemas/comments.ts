import { z } from "zod";
import { MAX_COMMENT_LENGTH, MAX_QUOTE_LENGTH } from "../comments.ts";
import { Actor, Seq, Text, Time } from "./fields.ts";

const words = (most: number) =>
  Text.max(most, `must be at most ${most} characters`)
    .regex(/\S/, "must not be empty")
    .refine((text) => !text.includes("\0"), "has a NUL");

export const CommentText = words(MAX_COMMENT_LENGTH);

const Ordinal = z.int().min(1);

/** Where in a file a comment goes. With none of these it is on the whole file. */
export const Anchor = z.object({
  quote: words(MAX_QUOTE_LENGTH)
    .optional()
    .describe(
      "Words of the file, or of a document's parsed text. White space and Markdown's marks need not match",
    ),
  line: Ordinal.optional().describe("A line. With `quote`, one that the quote is on"),
  page: Ordinal.optional().describe("A page or a slide. With `quote`, the one that the quote is on"),
  cell: words(200)
    .optional()
    .describe("Such as `Model!B7`. A CSV file or a workbook of one sheet takes `B7`"),
  occurrence: Ordinal.optional().describe("Which one, where `quote` fits several places"),
});
export type Anchor = z.infer<typeof Anchor>;

export const CommentReply = z.object({ id: z.string(), author: Actor, time: Time, text: z.string() });
export type CommentReply = z.infer<typeof CommentReply>;

/** A thread, with its place at the head. */
export const Comment = z.object({
  id: z.string(),
  path: z.string().describe("The file's present name, or its last"),
  place: z
    .enum(["found", "edited", "gone", "pending"])
    .describe(
      "`edited`: it now reads otherwise. `gone`: it, or its file, is deleted or no longer recognisable. `pending`: not worked out yet; ask again",
    ),
  line: z.int().nullable().describe("Where it starts, in the file or in its parsed text"),
  page: z.int().nullable().describe("Its page or slide"),
  cell: z.string().nullable(),
  quote: z.string().nullable().describe("What its quote, line or cell read when the comment was made"),
  now: z.string().optional().describe("What an edited place reads now"),
  at: Seq.describe("The change that the comment was made on"),
  text: z.string(),
  author: Actor,
  time: Time,
  replies: z.array(CommentReply),
  resolved: z.object({ by: Actor, time: Time }).nullable(),
});
export type Comment = z.infer<typeof Comment>;

/** Short enough to go with every sync, and into an agent's context. */
export const CommentSummary = z.object({
  openComments: z.int(),
  comments: z
    .array(Comment)
    .describe("The five open ones with the latest words, cut short, each with only its last reply"),
});
export type CommentSummary = z.infer<typeof CommentSummary>;
