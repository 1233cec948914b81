import { z } from "zod";
import { Inbox } from "../../api/comments.ts";
import type { Grant } from "../../model/access.ts";
import { CairnError } from "../../model/errors.ts";
import { ProjectKind } from "../../model/schemas/contract.ts";
import { Done, Seq, SeqOrMoment } from "../../model/schemas/fields.ts";
import { CELL_INBOX, CELL_PROJECTS, CONTROL_PLANE } from "../cluster/cell-link.ts";
import { CREDENTIAL_HEADER } from "../cluster/relay.ts";
import type { RequestContext } from "../http/request-context.ts";
import { route } from "../http/route.ts";

const internal = { path: CELL_PROJECTS, needs: "nothing", reply: Done } as const;

/** What the control plane asks of a cell. These are no part of the public API, and take its credential in place of a token. */
export const cellRoutes = [
  route(
    { ...internal, method: "PUT", summary: "Start a project", body: z.object({ kind: ProjectKind }) },
    async (call) => call.parts.ownCell.createProject(await requireControlPlane(call), call.body.kind),
  ),

  route(
    {
      ...internal,
      method: "POST",
      summary: "Fork a project",
      body: z.object({ sourceId: z.string(), at: SeqOrMoment.optional() }),
      reply: z.object({ seq: Seq }),
    },
    async (call) => ({
      seq: await call.parts.ownCell.forkProject(
        await requireControlPlane(call),
        call.body.sourceId,
        call.body.at,
      ),
    }),
  ),

  route(
    {
      ...internal,
      path: CELL_INBOX,
      method: "POST",
      summary: "List what waits for one actor",
      body: z.object({ grants: z.array(z.custom<Grant>()), limit: z.int() }),
      maxBodyBytes: 16 * 1024 ** 2,
      reply: Inbox,
    },
    async (call) => {
      await requireControlPlane(call);
      return call.parts.ownCell.inbox(call.body.grants, call.body.limit);
    },
  ),

  route({ ...internal, method: "DELETE", summary: "Remove a project" }, async (call) =>
    call.parts.ownCell.deleteProject(await requireControlPlane(call)),
  ),
];

async function requireControlPlane({ parts, message }: RequestContext): Promise<string> {
  const { tokenId, projectId } = await parts.service.admit(String(message.headers[CREDENTIAL_HEADER]));
  if (tokenId === CONTROL_PLANE) return projectId;
  throw new CairnError("forbidden", "Only the control plane may do this.", { hint: "Use /api/v1/projects." });
}
