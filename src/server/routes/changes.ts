import { z } from "zod";
import { changeEndpoints } from "../../api/changes.ts";
import { CairnError } from "../../model/errors.ts";
import { Count } from "../../model/schemas/fields.ts";
import { moveCursor, readChanges, readCursor } from "../../service/history/feed.ts";
import { submitOrPropose } from "../../service/proposals/propose.ts";
import { openView } from "../../service/read/view.ts";
import { grantOf } from "../http/authorize.ts";
import { validate } from "../http/body.ts";
import { idempotencyKeyOf } from "../http/idempotency.ts";
import { Reply } from "../http/reply.ts";
import { type Call, routesOf } from "../http/route.ts";

const ResumeHeader = z.object({ "last-event-id": Count.optional() });
const RECHECK_MS = 15_000;

type LiveCall = Call<typeof changeEndpoints.listChanges>;

export const changeRoutes = routesOf(changeEndpoints, {
  commit: ({ project, grant, body, message }) =>
    submitOrPropose(project, {
      grant,
      changeSet: body,
      id: idempotencyKeyOf(message),
    }),

  listChanges(call) {
    const { project, query, message } = call;
    if (!message.headers.accept?.includes("text/event-stream"))
      return readChanges(project, query.since ?? 0, query.limit);
    const since = validate(ResumeHeader, message.headers)["last-event-id"] ?? query.since;
    return liveReply(call, since);
  },

  listEvents: ({ project, query }) => project.cell.events.after(project.id, query.since, query.limit),

  async readFile({ params, query, message, ...call }) {
    const view = await openView(call, query.at);
    const file = await view.content(params.path);
    return Reply.file(file, message, "application/octet-stream", {
      "cairn-seq": view.seq,
      "cairn-size": file.size,
    });
  },

  readCursor: async ({ project, grant }) => ({ seq: await readCursor(project, grant) }),

  moveCursor: async ({ project, grant, body }) => ({ seq: await moveCursor(project, grant, body.seq) }),
});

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
  const sinceEvent = await startOfEvents(call);
  const events = eventsWhileAuthorized(call, since ?? seq, sinceEvent, revocations);
  const headers = { "cairn-seq": seq, "x-accel-buffering": "no" };
  return new Reply(events, "text/event-stream", {
    headers: sinceEvent === undefined ? headers : { ...headers, "cairn-event": sinceEvent },
  });
}

/** After a restore, a reader may have seen more events than there are. It then gets the new ones. */
async function startOfEvents({ project, query: { events } }: LiveCall): Promise<number | undefined> {
  if (events === undefined) return undefined;
  const head = await project.cell.events.head(project.id);
  return events === "new" ? head : Math.min(events, head);
}

/** `LiveAccess` notices a revoked token quickly. The periodic full check also notices an expired credential. */
async function* eventsWhileAuthorized(
  call: LiveCall,
  since: number,
  sinceEvent: number | undefined,
  revocations: number,
) {
  const { parts, grant } = call;
  const reader = new AbortController();
  const recheck = () => grantOf(call).catch(() => reader.abort());
  // Readers that connected together must not all check together.
  const timer = setInterval(recheck, RECHECK_MS * (1 + Math.random()));
  try {
    const events = parts.live.events(
      grant.projectId,
      since,
      AbortSignal.any([call.abortSignal(), reader.signal]),
      sinceEvent,
    );
    yield* parts.liveAccess.guard(grant, revocations, reader, events);
  } finally {
    clearInterval(timer);
  }
}
