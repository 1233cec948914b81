import { z } from "zod";
import { Excerpt, ExcerptQuery, Page } from "../model/schemas/excerpt.ts";
import { Base64, Seq, Text } from "../model/schemas/fields.ts";
import { type Endpoints, PROJECT } from "./endpoint.ts";

const paths = z.array(Text).optional().describe("Files or folders to search; everything by default");

export const GrepRequest = z.strictObject({
  pattern: Text.describe("A regular expression, as ripgrep takes it"),
  ignoreCase: z.boolean().optional(),
  fixed: z.boolean().optional().describe("Take the pattern as plain text"),
  paths,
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
  text: z.string(),
});
export type GrepMatch = z.infer<typeof GrepMatch>;

export const GrepReply = z.object({ matches: z.array(GrepMatch), truncated: z.boolean(), ...Coverage.shape });
export type GrepReply = z.infer<typeof GrepReply>;

export const Passage = z.object({ page: Page, text: z.string() });
export type Passage = z.infer<typeof Passage>;

export const Found = z.object({ path: z.string(), title: z.string().optional(), passages: z.array(Passage) });
export type Found = z.infer<typeof Found>;

export const FindReply = z.object({ results: z.array(Found), ...Coverage.shape });
export type FindReply = z.infer<typeof FindReply>;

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
} as const satisfies Endpoints;
