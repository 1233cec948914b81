import pMap from "p-map";
import { epochEndpoints } from "../../api/epochs.ts";
import { requirePresentName } from "../../control/renames.ts";
import { previewPurge } from "../../service/compaction/purge.ts";
import { reportStorage } from "../../service/read/storage-report.ts";
import { repeatable } from "../http/idempotency.ts";
import { routesOf } from "../http/route.ts";

export const epochRoutes = routesOf(epochEndpoints, {
  readStorage: ({ project }) => reportStorage(project),

  async compact({ parts: { maintenance, control }, project, grant }) {
    const event = { action: "project.compact", subject: grant.projectName };
    const { epoch, seq } = await control.audit.around(grant, event, () => maintenance.compact(project));
    return { epoch, seq };
  },

  previewPurge: ({ project, query }) => previewPurge(project, query.path),

  async purge({ parts: { maintenance, control }, project, grant, params, body: { path } }) {
    requirePresentName(params.project, grant.projectName);
    // The path stays out of the audit log, since the name itself may be the secret.
    const event = { action: "project.purge", subject: grant.projectName };
    const { head, copies } = await control.audit.around(grant, event, () => maintenance.purge(project, path));
    const holders = await pMap(
      await control.projects.relatives(project.id),
      async ({ id, name }) => ((await maintenance.holds(id, path)) ? [name] : []),
      { concurrency: 2 },
    );
    return { epoch: head.epoch, seq: head.seq, path, copies, forks: holders.flat() };
  },

  async fork({ parts, caller, access, body, message }) {
    const { name, at } = body;
    const seq = await parts.proxy.afterNaming(
      parts.control.projects.fork(caller, access, name, at, repeatable(message, body)?.id),
    );
    return { name, seq };
  },
});
