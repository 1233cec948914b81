import { withoutEndSlash } from "../../api/history.ts";
import { undoEndpoints } from "../../api/undo.ts";
import { restore } from "../../service/history/restore.ts";
import { undo } from "../../service/history/undo/undo.ts";
import { openView } from "../../service/read/view.ts";
import { idempotencyKeyOf } from "../http/idempotency.ts";
import type { RequestContext } from "../http/request-context.ts";
import { routesOf } from "../http/route.ts";

export const undoRoutes = routesOf(undoEndpoints, {
  undo: ({ project, grant, body, ...call }) =>
    undo(call.parts.history, project, { grant, asked: body, ...contextOf(call) }),

  async restore({ project, grant, body, ...call }) {
    const asked = { ...body, paths: body.paths.map(withoutEndSlash) };
    return restore(call.parts.history, await openView({ project, grant }), {
      grant,
      asked,
      ...contextOf(call),
    });
  },
});

function contextOf({ parts, message }: RequestContext) {
  return { id: idempotencyKeyOf(message), texts: parts.documents };
}
