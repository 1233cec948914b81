import { z } from "zod";
import { Deletion, Undeleted, Undeletion } from "../../api/projects.ts";
import { KEPT_DAYS } from "../../model/deletion.ts";
import { API, callerRoute, memberRoute, PROJECT } from "../http/route.ts";

const DELETED = `${API}/deleted-projects/{nameOrId}`;

export const deletionRoutes = [
  memberRoute(
    {
      method: "DELETE",
      path: PROJECT,
      role: "owner",
      summary: "Delete a project",
      description: `All access ends and its name is free at once. It can be brought back for ${KEPT_DAYS} days.`,
      query: z.object({ now: z.stringbool().optional().describe("Erases it for good instead") }),
      reply: Deletion,
    },
    async ({ parts: { control, proxy }, caller, access, query }): Promise<Deletion> => {
      const kept = await control.deletions[query.now ? "erase" : "delete"](caller, access);
      proxy.forgetPasses();
      if (!kept) await control.discards.finish(access.id);
      return kept || { id: access.id };
    },
  ),

  callerRoute(
    {
      method: "POST",
      path: `${DELETED}/undelete`,
      summary: "Bring a deleted project back",
      description:
        "For its owners. Members, tokens, webhooks and sources carry on. A name means the project that was deleted last.",
      body: Undeletion,
      reply: Undeleted,
    },
    ({ parts, caller, params, body }) =>
      parts.control.deletions.undelete(caller, params.nameOrId ?? "", body.as),
  ),

  callerRoute(
    {
      method: "DELETE",
      path: DELETED,
      summary: "Erase a deleted project for good",
      description: "For its owners.",
      reply: Deletion,
    },
    async ({ parts: { control }, caller, params }): Promise<Deletion> => {
      const id = await control.deletions.eraseDeleted(caller, params.nameOrId ?? "");
      await control.discards.finish(id);
      return { id };
    },
  ),
];
