import { z } from "zod";
import { isAffordableGlob } from "../model/glob.ts";
import { Excerpt, ExcerptQuery, Page } from "../model/schemas/excerpt.ts";
import { At, Base64, Limit, Seq, Text } from "../model/schemas/fields.ts";
import { type Endpoints, PROJECT } from "./endpoint.ts";

const paths = z.array(Text).optional().describe("Files or folders to search; everything by default");

const ContextLines = z.int().min(0).max(1000).optional();

export const GrepRequest = z.strictObject({
  pattern: Text.describe("A regular expression, as ripgrep takes it"),
  ignoreCase: z.boolean().optional(),
  fixed: z.boolean().optional().describe("Take the pattern as plain text"),
  word: z.boolean().optional().describe("Match only whole words"),
  invert: z.boolean().optional().describe("List the lines that do not match"),
  exact: z
    .boolean()
    .optional()
    .describe("Make no allowance for curly quotes, wrapped lines or JSON's escapes"),
  paths,
  globs: z
    .array(Text.min(1).max(1024).refine(isAffordableGlob, "has too many wildcards"))
    .max(100)
    .optional()
    .describe("Only the files that match, as with ripgrep's `--glob`"),
  before: ContextLines.describe("Lines of context before each match"),
  after: ContextLines.describe("Lines of context after each match"),
  onlyMatching: z.boolean().optional().describe("Give each match by itself as `text`, and no context"),
  maxCount: z.int().min(1).optional().describe("At most this many lines of each file"),
  only: z.enum(["files", "counts"]).optional().describe("List `files` in place of `matches`"),
  limit: z.int().optional().describe("100 by default, at most 10,000"),
  drafts: z
    .array(z.strictObject({ path: Text, base64: Base64 }))
    .max(1000)
    .optional()
    .describe("Text files to search in place of the project's, such as unsubmitted edits. They are not kept"),
});
export type GrepRequest = z.infer<typeof GrepRequest>;

export const FindRequest = z.strictObject({
  question: Text,
  paths,
  limit: z.int().optional().describe("10 by default, at most 100"),
  passages: z.int().min(0).max(50).optional().describe("For each document; 5 by default"),
});
export type FindRequest = z.infer<typeof FindRequest>;

export const Unsearched = z.object({
  path: z.string(),
  status: z.enum(["pending", "partial", "encrypted", "failed", "unsupported", "unsubmitted"]),
  reason: z.string(),
});
export type Unsearched = z.infer<typeof Unsearched>;

export const Coverage = z.object({
  seq: Seq.describe("The change that was searched"),
  unsearched: z.array(Unsearched).describe("The first 100 files that were not searched, or only in part"),
  unsearchedCount: z.int(),
});
export type Coverage = z.infer<typeof Coverage>;

export const GrepMatch = z.object({
  path: z.string(),
  page: Page,
  line: z.int().describe("Counted from 1 over the whole text"),
  text: z.string().describe("The line, and the next if the match goes on there"),
  before: z.array(z.string()).optional().describe("The lines just before it that no earlier match has"),
  after: z.array(z.string()).optional().describe("The lines just after it, up to the next match"),
});
export type GrepMatch = z.infer<typeof GrepMatch>;

export const GrepReply = z.object({
  matches: z.array(GrepMatch),
  files: z
    .array(z.object({ path: z.string(), count: z.int().optional().describe("Matching lines") }))
    .optional()
    .describe("With `only`, the files that match"),
  truncated: z.boolean(),
  ...Coverage.shape,
});
export type GrepReply = z.infer<typeof GrepReply>;

export const Passage = z.object({ page: Page, text: z.string() });
export type Passage = z.infer<typeof Passage>;

export const Found = z.object({ path: z.string(), title: z.string().optional(), passages: z.array(Passage) });
export type Found = z.infer<typeof Found>;

export const FindReply = z.object({ results: z.array(Found), ...Coverage.shape });
export type FindReply = z.infer<typeof FindReply>;

export const Picture = z.object({
  mediaType: z.enum(["image/png", "image/jpeg", "image/gif"]),
  base64: z.string(),
  pages: z.int().describe("How many the file has"),
});
export type Picture = z.infer<typeof Picture>;

export const searchEndpoints = {
  grep: {
    method: "POST",
    repeat: "safe",
    path: `${PROJECT}/grep`,
    needs: "read",
    summary: "List matching lines of notes and documents",
    body: GrepRequest,
    maxBodyBytes: 16 * 1024 ** 2,
    reply: GrepReply,
    sdk: "project.grep",
  },

  find: {
    method: "POST",
    repeat: "safe",
    path: `${PROJECT}/find`,
    needs: "read",
    summary: "Rank documents for a question, with their best passages",
    body: FindRequest,
    reply: FindReply,
    sdk: "project.find",
  },

  excerpt: {
    method: "GET",
    path: `${PROJECT}/excerpts/{path}`,
    needs: "read",
    summary: "Read a page or some lines of the text that grep searches",
    query: ExcerptQuery,
    reply: Excerpt,
    sdk: "project.excerpt",
  },

  picture: {
    method: "GET",
    path: `${PROJECT}/pictures/{path}`,
    needs: "read",
    summary: "Get a picture, or a page of a PDF, at a size that a model takes",
    query: z.object({ page: Limit.optional().describe("1 by default"), at: At }),
    reply: Picture,
    sdk: "project.picture",
  },
} as const satisfies Endpoints;
