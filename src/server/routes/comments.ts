import { commentEndpoints } from "../../api/comments.ts";
import { groupBy } from "../../collections/group-by.ts";
import { fallBackTo } from "../../model/errors.ts";
import { erase, type Speaker } from "../../service/comments/discussion.ts";
import { joinInboxes } from "../../service/inbox.ts";
import { repeatable } from "../http/idempotency.ts";
import type { RequestContext } from "../http/request-context.ts";
import { routesOf } from "../http/route.ts";

export const commentRoutes = routesOf(commentEndpoints, {
  addComment: (call) => call.parts.comments.add(speakerOf(call, { ...call.body, at: undefined }), call.body),

  listComments: ({ parts, project, query }) => parts.comments.list(project, query),

  summariseComments: ({ parts, project, query }) => parts.comments.summary(project, query.path),

  readComment: ({ parts, project, params }) => parts.comments.get(project, params.id),

  replyToComment: ({ params, body, ...call }) =>
    call.parts.comments.carryOn(speakerOf(call, body), params.id, "open", body.text),

  resolveComment: ({ params, body, ...call }) =>
    call.parts.comments.carryOn(speakerOf(call, body), params.id, "resolved", body.text),

  reopenComment: (call) => call.parts.comments.carryOn(call, call.params.id, "open"),

  removeComment: (call) => erase(call, call.params.id),

  async readInbox({ parts, caller, query: { project, limit } }) {
    const memberships = groupBy(
      await parts.control.projects.memberships(caller, project),
      ({ cell }) => cell,
    );
    const asked = [...memberships].map(([cell, projects]) =>
      parts
        .cells(cell)
        .inbox(
          projects.map(({ grant }) => grant),
          limit,
        )
        .catch(fallBackTo(undefined, "unavailable")),
    );
    const answers = (await Promise.all(asked)).filter((answer) => answer !== undefined);
    return { ...joinInboxes(answers, limit), incomplete: answers.length < asked.length || undefined };
  },
});

function speakerOf(
  { project, grant, message }: Speaker & Pick<RequestContext, "message">,
  body: object,
): Speaker {
  return { project, grant, request: repeatable(message, body, grant.tokenId)?.id };
}
