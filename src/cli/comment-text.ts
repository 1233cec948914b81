import type { OpenComments } from "../client/checkout/state/comments.ts";
import { clipped, describeActor, shortTime } from "../model/describe.ts";
import { KNOWLEDGE_FOLDER } from "../model/paths.ts";
import type { Comment } from "../model/schemas/comments.ts";

const MAX_QUOTE_SHOWN = 200;

/** A whole thread. Every line of others' words is marked, so that none can pass for Cairn's own. */
export function describeComment(comment: Comment): string[] {
  const { id, resolved, replies } = comment;
  const said = [comment, ...replies].flatMap(({ author, time, text }) => [
    `    ${describeActor(author)}, ${shortTime(time)}`,
    ...text
      .trimEnd()
      .split(/\r?\n/)
      .map((line) => `    > ${line}`),
  ]);
  const end = resolved ? [`    Resolved by ${describeActor(resolved.by)}, ${shortTime(resolved.time)}`] : [];
  return [`${id}  ${describePlace(comment)}`, ...said, ...end];
}

/** For `status`, `sync` and an agent's start. It stays this short however many are open. */
export function describeOpenComments({ openComments = 0, comments = [] }: OpenComments): string[] {
  if (comments.length === 0) return [];
  const isLoaded = ({ path }: Comment) => path.startsWith(`${KNOWLEDGE_FOLDER}/`);
  const rest = openComments - comments.filter((comment) => !isLoaded(comment)).length;
  const threads = comments.flatMap((comment) => [
    `  ${comment.id}${isLoaded(comment) ? ` --project ${comment.project}` : ""}  ${describePlace(comment)}`,
    ...[comment, ...comment.replies].map(({ author, text }) => `    ${author.name}: ${JSON.stringify(text)}`),
  ]);
  return [
    "Open comments:",
    ...threads,
    `${rest > 0 ? `${rest} more are open. ` : ""}See \`cairn comment list\`; answer with \`cairn comment reply ID -m TEXT\` or \`cairn comment resolve ID\`.`,
  ];
}

export function describePlace({ path, place, line, page, cell, quote, now }: Comment): string {
  const where = [path, ...(cell ? [cell] : [page && `page ${page}`, line && `line ${line}`])].filter(Boolean);
  const quoted = (text: string) => JSON.stringify(clipped(text, MAX_QUOTE_SHOWN));
  const note = { found: "", edited: `, now ${quoted(now ?? "")}`, gone: " (its place is gone)", pending: "" }[
    place
  ];
  return `${where.join(", ")}${quote ? `: ${quoted(quote)}` : ""}${note}`;
}
