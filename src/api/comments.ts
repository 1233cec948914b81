import { z } from "zod";
import type { WithSeqs } from "../model/moment.ts";
import { Anchor, Comment, CommentSummary, CommentText } from "../model/schemas/comments.ts";
import {
  Actor,
  Count,
  Done,
  PageQuery,
  ProjectName,
  ProjectPath,
  Seq,
  SeqAt,
  Time,
} from "../model/schemas/fields.ts";
import { API, type Endpoints, PROJECT } from "./endpoint.ts";
import { withoutEndSlash } from "./history.ts";

export const NewComment = z
  .strictObject({
    path: ProjectPath.min(1),
    text: CommentText,
    ...Anchor.shape,
    at: SeqAt.optional().describe("The change at which the file was read; by default the head"),
  })
  .refine(
    ({ quote, line, page, cell }) =>
      [quote ?? line ?? page, cell, quote ? undefined : line && page].filter(Boolean).length < 2,
    "takes one of quote, line, page and cell, or a quote with its line or page",
  )
  .refine(({ quote, occurrence }) => quote || !occurrence, "takes an occurrence only with a quote");
export type NewComment = WithSeqs<z.infer<typeof NewComment>>;

export const NewReply = z.strictObject({ text: CommentText });

export const LastReply = z.strictObject({ text: CommentText.optional().describe("A last reply") });

export const CommentPage = z.object({
  seq: Seq.describe("The head, at which they are placed"),
  comments: z.array(Comment),
  total: z.int().describe("On all pages"),
  next: z.int().optional().describe("Pass as `after` for the rest"),
});
export type CommentPage = z.infer<typeof CommentPage>;

export const InboxItem = z.object({
  kind: z.enum(["proposal", "comment"]),
  project: z.string(),
  id: z.string(),
  paths: z.array(z.string()).describe("A comment's file, or a proposal's first few"),
  actor: Actor.describe("Who proposed, or who wrote last"),
  text: z.string().describe("The start of the message, or of the last words"),
  time: Time,
});
export type InboxItem = z.infer<typeof InboxItem>;

export const Inbox = z.object({
  count: z.int().describe("All that waits"),
  proposals: z.int(),
  comments: z.int(),
  items: z.array(InboxItem).describe("Proposals first, then comments, each newest first"),
  incomplete: z.literal(true).optional().describe("Some projects' servers did not answer"),
});
export type Inbox = z.infer<typeof Inbox>;

const COMMENTS = `${PROJECT}/comments`;
const COMMENT = `${COMMENTS}/{id}`;
const WHO = "A person who may read can. An agent needs the role write.";
const WHO_SETTLES = "For whoever began it, and for those who may write its file.";

export const commentEndpoints = {
  addComment: {
    method: "POST",
    path: COMMENTS,
    needs: "read",
    summary: "Comment on a file, a quote, a line, a page, a slide or a cell",
    description: WHO,
    body: NewComment,
    repeat: "by-key",
    reply: Comment,
    status: 201,
    sdk: "project.comments.add",
  },

  listComments: {
    method: "GET",
    path: COMMENTS,
    needs: "read",
    summary: "List the open comments, oldest first, placed at the head",
    query: PageQuery.extend({
      path: ProjectPath.transform(withoutEndSlash)
        .optional()
        .describe("Only on this file, or in this folder"),
      all: z.stringbool().optional().describe("Also the resolved ones"),
      after: Count.optional().describe("The `next` of the page before"),
    }),
    reply: CommentPage,
    sdk: "project.comments.list",
  },

  summariseComments: {
    method: "GET",
    path: `${PROJECT}/comment-summary`,
    needs: "read",
    summary: "Count the open comments, and show the latest few in short",
    query: z.object({ path: ProjectPath.optional().describe("Only on this file, or in this folder") }),
    reply: CommentSummary,
    sdk: "project.comments.summary",
  },

  readComment: {
    method: "GET",
    path: COMMENT,
    needs: "read",
    summary: "Read one comment and its replies",
    reply: Comment,
    sdk: "project.comments.get",
  },

  replyToComment: {
    method: "POST",
    path: `${COMMENT}/replies`,
    needs: "read",
    summary: "Reply to a comment",
    description: `${WHO} A reply opens a resolved comment again.`,
    body: NewReply,
    repeat: "by-key",
    reply: Comment,
    status: 201,
    sdk: "project.comments.reply",
  },

  resolveComment: {
    method: "POST",
    path: `${COMMENT}/resolve`,
    needs: "read",
    summary: "Mark a comment as resolved",
    description: WHO_SETTLES,
    body: LastReply,
    mayRerun: true,
    reply: Comment,
    sdk: "project.comments.resolve",
  },

  reopenComment: {
    method: "POST",
    path: `${COMMENT}/reopen`,
    needs: "read",
    summary: "Open a resolved comment again",
    description: WHO,
    mayRerun: true,
    reply: Comment,
    sdk: "project.comments.reopen",
  },

  removeComment: {
    method: "DELETE",
    path: COMMENT,
    needs: "read",
    summary: "Erase a comment, with its replies and its events",
    description: "For an owner, and for whoever began it while nobody else has replied.",
    reply: Done,
    sdk: "project.comments.remove",
  },

  readInbox: {
    method: "GET",
    path: `${API}/inbox`,
    needs: "token",
    summary: "List what waits for the caller, in all the projects that they are a member of",
    description:
      "That is the open proposals where a person may write, and the open comments whose last words are someone else's.",
    query: z.object({
      project: ProjectName.optional().describe("Only this one, which an admin need not be a member of"),
      limit: Count.transform((limit) => Math.min(limit, 1000))
        .default(100)
        .describe("Of each kind; by default 100, at most 1000. With 0 it only counts"),
    }),
    reply: Inbox,
    sdk: "cairn.inbox",
  },
} as const satisfies Endpoints;
