import { z } from "zod";
import { NewProject, ProjectList, ProjectState } from "../../api/projects.ts";
import { upgradeContract } from "../../model/protected.ts";
import { Contract, ProjectKind } from "../../model/schemas/contract.ts";
import { PageQuery } from "../../model/schemas/fields.ts";
import { amendContract } from "../../service/accept/amend-contract.ts";
import { repeatable } from "../http/repeats.ts";
import { Reply } from "../http/reply.ts";
import { API, callerRoute, PROJECT, projectRoute } from "../http/route.ts";

export const projectRoutes = [
  callerRoute(
    {
      method: "POST",
      path: `${API}/projects`,
      summary: "Create a project",
      description: "Needs a person's own token. That person becomes its owner.",
      body: NewProject,
      repeat: "by-key",
      reply: z.object({ name: z.string(), kind: ProjectKind, seq: z.literal(0) }),
    },
    async ({ parts, caller, body, message }) => {
      const { name, kind } = body;
      await parts.control.projects.create(caller, name, kind, repeatable(message, body)?.id);
      return Reply.json({ name, kind, seq: 0 }, 201);
    },
  ),

  callerRoute(
    {
      method: "GET",
      path: `${API}/projects`,
      summary: "List the projects that the token can see",
      query: PageQuery.extend({
        deleted: z.stringbool().optional().describe("Lists the deleted ones that are still kept instead"),
      }),
      reply: ProjectList,
    },
    ({ parts, caller, query }) => parts.control.projects.list(caller, query),
  ),

  projectRoute(
    {
      method: "GET",
      path: PROJECT,
      role: "read",
      summary: "Read a project's head and size",
      reply: ProjectState,
    },
    async ({ project, grant }): Promise<ProjectState> => {
      const head = await project.head();
      const { kind, seq, commit, epoch, usage } = head;
      return {
        id: project.id,
        name: grant.projectName,
        kind,
        seq,
        commit,
        epoch,
        usage,
        archive: await project.archiveSize(head),
      };
    },
  ),

  projectRoute(
    {
      method: "GET",
      path: `${PROJECT}/contract`,
      role: "read",
      summary: "Read the contract",
      reply: Contract,
    },
    async ({ project }) => upgradeContract((await project.head()).contract),
  ),

  projectRoute(
    {
      method: "PATCH",
      path: `${PROJECT}/contract`,
      role: "owner",
      summary: "Change keys of the contract",
      body: Contract.partial(),
      reply: Contract,
    },
    ({ parts, project, grant, body }) => {
      const deed = { action: "contract.set", subject: grant.projectName, details: body };
      return parts.control.audit.around(grant, deed, () => amendContract(project, body));
    },
  ),
];
