import { projectEndpoints } from "../../api/projects.ts";
import { renameProject, requirePresentName } from "../../control/renames.ts";
import { storedBytesOf } from "../../model/contract.ts";
import { upgradeContract } from "../../model/protected.ts";
import { amendContract } from "../../service/accept/amend-contract.ts";
import { repeatable } from "../http/idempotency.ts";
import { routesOf } from "../http/route.ts";

export const projectRoutes = routesOf(projectEndpoints, {
  async createProject({ parts, caller, body, message }) {
    const { name, kind } = body;
    await parts.proxy.afterNaming(parts.control.projects.create(caller, body, repeatable(message, body)?.id));
    return { name, kind, seq: 0 as const };
  },

  listProjects: ({ parts, caller, query }) => parts.control.projects.list(caller, query),

  async readProject({ project, grant }) {
    const head = await project.head();
    const { kind, seq, commit, epoch } = head;
    const usage = { ...head.usage, storedBytes: storedBytesOf(head.usage) };
    const archive = await project.archiveSize(head);
    return { id: project.id, name: grant.projectName, kind, seq, commit, epoch, usage, archive };
  },

  readContract: async ({ project }) => upgradeContract((await project.head()).contract),

  amendContract({ parts, project, grant, body }) {
    const event = { action: "contract.set", subject: grant.projectName, details: body };
    return parts.control.audit.around(grant, event, () => amendContract(project, body));
  },

  async renameProject({ parts: { control, proxy }, project, grant, params, body: { name, title } }) {
    // A repeat comes by the old name.
    if (name !== grant.projectName) requirePresentName(params.project, grant.projectName);
    const from = await proxy.afterNaming(
      renameProject(control.database, grant, name, (await project.head()).seq),
    );
    await control.projects.setTitle(project.id, title);
    // A repeat after a crash still owes the event.
    const old = from === name ? params.project : from;
    if (from !== name || old.toLowerCase() !== name.toLowerCase())
      await project.cell.events.renamed(project.id, grant.actor, old, name);
    return { name, from };
  },

  async deleteProject({ parts: { control, proxy }, caller, access, params, query }) {
    requirePresentName(params.project, access.name);
    if (!query.now) return proxy.afterChange(control.deletions.delete(caller, access));
    await proxy.afterChange(control.deletions.erase(caller, access));
    await control.erasures.finish(access.id);
    return { id: access.id };
  },

  undeleteProject: ({ parts, caller, params, body }) =>
    parts.proxy.afterNaming(parts.control.deletions.undelete(caller, params.nameOrId, body.as)),

  async eraseProject({ parts: { control }, caller, params }) {
    const id = await control.deletions.eraseDeleted(caller, params.nameOrId);
    await control.erasures.finish(id);
    return { id };
  },
});
