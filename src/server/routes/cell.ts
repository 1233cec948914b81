import { z } from "zod";
import { CairnError } from "../../model/errors.ts";
import { ProjectKind } from "../../model/schemas/contract.ts";
import { Done, Seq } from "../../model/schemas/fields.ts";
import { CELL_PROJECTS, CONTROL_PLANE } from "../cluster/cell-link.ts";
import { CREDENTIAL_HEADER } from "../cluster/relay.ts";
import type { Incoming } from "../http/incoming.ts";
import { route } from "../http/route.ts";

/** The control plane's orders to a cell. They are no part of the public API, and take no token. */
export const cellRoutes = [
  route(
    {
      method: "PUT",
      path: CELL_PROJECTS,
      needs: "nothing",
      summary: "Start a project in this cell",
      body: z.object({ kind: ProjectKind }),
      reply: Done,
    },
    async (call) => call.parts.ownCell.createProject(await orderedProject(call), call.body.kind),
  ),

  route(
    {
      method: "POST",
      path: CELL_PROJECTS,
      needs: "nothing",
      summary: "Fork a project of this cell",
      body: z.object({ sourceId: z.string(), at: Seq.optional() }),
      reply: z.object({ seq: Seq }),
    },
    async (call) => ({
      seq: await call.parts.ownCell.forkProject(await orderedProject(call), call.body.sourceId, call.body.at),
    }),
  ),

  route(
    {
      method: "DELETE",
      path: CELL_PROJECTS,
      needs: "nothing",
      summary: "Remove a project from this cell",
      reply: Done,
    },
    async (call) => call.parts.ownCell.deleteProject(await orderedProject(call)),
  ),
];

async function orderedProject({ parts, message }: Incoming): Promise<string> {
  const { tokenId, projectId } = await parts.service.admit(String(message.headers[CREDENTIAL_HEADER]));
  if (tokenId === CONTROL_PLANE) return projectId;
  throw new CairnError("forbidden", "Only the control plane may do this.", { hint: "Use /api/v1/projects." });
}
