import { z } from "zod";
import type { Grant } from "../../model/access.ts";
import { MAX_CHANGE_BYTES } from "../../model/change.ts";
import { CairnError } from "../../model/errors.ts";
import { ChangePage, ChangeSet, Cursor, Receipt } from "../../model/schemas/changes.ts";
import { Count, Limit } from "../../model/schemas/fields.ts";
import { submit } from "../../service/accept/submit.ts";
import { moveCursor, readChanges, readCursor } from "../../service/history/feed.ts";
import type { Project } from "../../service/project.ts";
import { openView } from "../../service/read/view.ts";
import { validate } from "../http/body.ts";
import { idempotencyKeyOf } from "../http/repeats.ts";
import { FILE_REPLY, Reply } from "../http/reply.ts";
import { grantOf, type Incoming, PROJECT, projectRoute } from "../http/route.ts";

const ResumeHeader = z.object({ "last-event-id": Count.optional() });
const RECHECK_MS = 15_000;

type LiveCall = Incoming & { grant: Grant; project: Project };

export const changeRoutes = [
  projectRoute(
    {
      method: "POST",
      path: `${PROJECT}/changes`,
      role: "write",
      summary: "Make one change to any number of files",
      description:
        "Each file has exactly one of `text`, `base64`, `append`, `replace`, `delete`, `from`, `lfs` and `symlink`. " +
        "An edit from an old base is merged, or refused as a conflict. Without a base, replacing or deleting a file is a conflict " +
        "unless it has `overwrite`. Of many changes that `create` one path, one lands. A repeat with the same `Idempotency-Key` header gets the first answer.",
      body: ChangeSet,
      maxBodyBytes: MAX_CHANGE_BYTES,
      repeat: "by-key",
      reply: Receipt,
    },
    ({ project, grant, body, message }) =>
      submit(project, {
        grant,
        changeSet: body,
        id: idempotencyKeyOf(message),
      }),
  ),

  projectRoute(
    {
      method: "GET",
      path: `${PROJECT}/changes`,
      role: "read",
      summary: "Read the outbox, oldest first",
      description:
        "Up to 1,000 a page. With `Accept: text/event-stream` the reply stays open, and each change is an event whose id is its seq.",
      query: z.object({
        since: Count.optional().describe(
          "The last seq already seen; by default 0, or the head for a live reply",
        ),
        limit: Limit.optional(),
      }),
      reply: ChangePage,
      otherReplies: { "2XX": "text/event-stream" },
    },
    (call) => {
      const { project, query, message } = call;
      if (!message.headers.accept?.includes("text/event-stream"))
        return readChanges(project, query.since ?? 0, query.limit);
      const since = validate(ResumeHeader, message.headers)["last-event-id"] ?? query.since;
      return liveReply(call, since);
    },
  ),

  projectRoute(
    {
      method: "GET",
      path: `${PROJECT}/files/{path}`,
      role: "read",
      summary: "Read a file's real bytes",
      description:
        "The `Cairn-Seq` header is the base for an edit, and `Cairn-Size` the whole size. `Range` is honoured.",
      query: z.object({ at: Count.optional().describe("A seq; by default the head") }),
      ...FILE_REPLY,
    },
    async ({ params, query, message, ...call }) => {
      const view = await openView(call, query.at);
      const file = await view.content(params.path ?? "");
      return Reply.file(file, message, "application/octet-stream", {
        "cairn-seq": view.seq,
        "cairn-size": file.size,
      });
    },
  ),

  projectRoute(
    {
      method: "GET",
      path: `${PROJECT}/cursor`,
      role: "read",
      summary: "Read how far this actor has looked",
      reply: Cursor,
    },
    async ({ project, grant }) => ({ seq: await readCursor(project, grant) }),
  ),

  projectRoute(
    {
      method: "PUT",
      path: `${PROJECT}/cursor`,
      role: "read",
      summary: "Move this actor's cursor forward",
      body: Cursor,
      reply: Cursor,
    },
    async ({ project, grant, body }) => ({ seq: await moveCursor(project, grant, body.seq) }),
  ),
];

/** Without `since`, the feed starts at the head. */
async function liveReply(call: LiveCall, since?: number): Promise<Reply> {
  const { revocations } = call.parts.proxy;
  const { seq, commit } = await call.project.head();
  if (since !== undefined && since > seq) {
    throw new CairnError("diverged", `Change ${since} is past the newest, ${seq}.`, {
      hint: "If the project was restored or made anew, follow it from 0.",
      head: { seq, commit },
    });
  }
  const events = whileAllowed(call, since ?? seq, revocations);
  return new Reply(events, "text/event-stream", { headers: { "cairn-seq": seq, "x-accel-buffering": "no" } });
}

/** `LiveAccess` watches the token. The full check is slower, and also notices a credential that has run out. */
async function* whileAllowed(call: LiveCall, since: number, revocations: number) {
  const { parts, grant } = call;
  const reader = new AbortController();
  const recheck = () => grantOf(call).catch(() => reader.abort());
  // Readers that connected together must not all check together.
  const timer = setInterval(recheck, RECHECK_MS * (1 + Math.random()));
  try {
    const events = parts.live.events(
      grant.projectId,
      since,
      AbortSignal.any([call.whenGone(), reader.signal]),
    );
    yield* parts.liveAccess.guard(grant, revocations, reader, events);
  } finally {
    clearInterval(timer);
  }
}
