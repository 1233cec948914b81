import { z } from "zod";
import { refreshComments } from "../../client/checkout/state/comments.ts";
import { clipped, describeActor } from "../../model/describe.ts";
import { CairnError } from "../../model/errors.ts";
import { Anchor, type Comment, CommentText } from "../../model/schemas/comments.ts";
import { CONTENT_CHARS, takeFitting } from "../result-size.ts";
import { WRITE_OPTIONS } from "../save.ts";
import type { Target } from "../session.ts";
import { Path, projectTool } from "../tool.ts";

const PAGE = 20;
const QUOTE_CHARS = 200;
const BESIDE_RESULT_CHARS = 1200;
const { quote, line, page, cell } = Anchor.shape;

export const comments = projectTool(
  {
    name: "comments",
    description:
      "List open comments, or read `id`. With `text`, reply to `id` or add one on `path`. Resolve those you have dealt with.",
    effect: "adds",
    writesIf: ({ text, resolve }) => Boolean(text || resolve),
    input: {
      path: Path.optional(),
      id: z.string().min(1).max(64).optional(),
      text: CommentText.optional(),
      resolve: z.boolean().optional(),
      quote,
      line,
      page,
      cell,
      after: z.int().min(0).optional(),
      key: WRITE_OPTIONS.key,
    },
  },
  async (target, { path, id, text, resolve, after, key, ...anchor }) => {
    const { project, checkout } = target;
    if (!text && !resolve)
      return id ? whole(await project.comments.get(id), after) : list(target, path, after);
    const write = () => {
      if (id && resolve) return project.comments.resolve(id, { text }, { id: key });
      if (id && text) return project.comments.reply(id, { text }, { id: key });
      if (path && text && !resolve) return project.comments.add({ path, text, ...anchor }, { id: key });
      throw new CairnError("invalid", "No comment was named.", {
        hint: "Pass its `id`, or a `path` for a new one.",
      });
    };
    const written = placeOf(await write());
    if (checkout) await refreshComments(checkout.dir, project);
    return written;
  },
);

/** For the result of a tool that shows a file or a folder, so that an agent meets them without asking. */
export async function openCommentsAt({ project }: Target, path?: string): Promise<object> {
  const summary = await project.comments.summary({ path: path || undefined }).catch(() => undefined);
  if (!summary?.openComments) return {};
  const comments = summary.comments.map((comment) => inShort(comment, BESIDE_RESULT_CHARS / 5));
  return { openComments: summary.openComments, comments: takeFitting(comments, BESIDE_RESULT_CHARS) };
}

async function list({ project }: Target, path?: string, after?: number): Promise<object> {
  for (let limit = PAGE; ; ) {
    const { comments, total, next } = await project.comments.list({ path, after, limit });
    const fitting = takeFitting(comments.map((comment) => inShort(comment, CONTENT_CHARS / 10)));
    if (fitting.length === comments.length)
      return { total, comments: fitting, next: next && { after: next } };
    // The server's cursor holds only for a whole page.
    limit = fitting.length;
  }
}

/** All that was said, as a text that `after` pages through. */
function whole(comment: Comment, after = 0): object {
  const said = [comment, ...comment.replies]
    .map(({ author, text }) => `${describeActor(author)}:\n${text.replace(/^/gm, "> ")}\n`)
    .join("");
  const end = after + CONTENT_CHARS;
  return {
    ...placeOf(comment),
    next: end < said.length ? { after: end } : undefined,
    text: said.slice(after, end).toWellFormed(),
  };
}

/** The comment and its last reply, each cut to `length`. */
function inShort(comment: Comment, length: number) {
  const say = ({ author, text }: Pick<Comment, "author" | "text">) => ({
    author: author.name,
    text: clipped(text, length),
  });
  const { replies } = comment;
  return {
    ...placeOf(comment),
    ...say(comment),
    replies: replies.slice(-1).map(say),
    earlierReplies: replies.length > 1 ? replies.length - 1 : undefined,
  };
}

function placeOf({ id, path, place, line, page, cell, quote, now, resolved }: Comment) {
  const known = Object.entries({ line, page, cell }).filter(([, value]) => value !== null);
  const [was, is] = [quote, now].map((text) => (text ? clipped(text, QUOTE_CHARS) : undefined));
  return {
    id,
    path,
    place,
    ...Object.fromEntries(known),
    quote: was,
    now: is,
    resolved: resolved ? true : undefined,
  };
}
