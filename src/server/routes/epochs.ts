import pMap from "p-map";
import { Compacted, Forked, NewFork, Purged, PurgePreview, PurgeRequest } from "../../api/epochs.ts";
import { previewPurge } from "../../service/compaction/purge.ts";
import { repeatable } from "../http/repeats.ts";
import { Reply } from "../http/reply.ts";
import { memberRoute, PROJECT, projectRoute } from "../http/route.ts";

export const epochRoutes = [
  projectRoute(
    {
      method: "POST",
      path: `${PROJECT}/compact`,
      role: "owner",
      summary: "Start a new epoch, and archive the live one",
      reply: Compacted,
    },
    async ({ parts: { maintenance, control }, project, grant }): Promise<Compacted> => {
      const deed = { action: "project.compact", subject: grant.projectName };
      const { epoch, seq } = await control.audit.around(grant, deed, () => maintenance.compact(project));
      return { epoch, seq };
    },
  ),

  projectRoute(
    {
      method: "GET",
      path: `${PROJECT}/purge`,
      role: "owner",
      summary: "See what a purge would remove",
      query: PurgeRequest,
      reply: PurgePreview,
    },
    ({ project, query }) => previewPurge(project, query.path),
  ),

  projectRoute(
    {
      method: "POST",
      path: `${PROJECT}/purge`,
      role: "owner",
      summary: "Remove a file or folder from all of history, for good",
      body: PurgeRequest,
      reply: Purged,
    },
    async ({ parts: { maintenance, control }, project, grant, body: { path } }): Promise<Purged> => {
      // The name may be what had to go, so it is not kept.
      const deed = { action: "project.purge", subject: grant.projectName };
      const { head, copies } = await control.audit.around(grant, deed, () =>
        maintenance.purge(project, path),
      );
      const holders = await pMap(
        await control.projects.relatives(project.id),
        async ({ id, name }) => ((await maintenance.holds(id, path)) ? [name] : []),
        { concurrency: 2 },
      );
      return { epoch: head.epoch, seq: head.seq, path, copies, forks: holders.flat() };
    },
  ),

  memberRoute(
    {
      method: "POST",
      path: `${PROJECT}/forks`,
      role: "read",
      summary: "Copy a project and its history into a new one",
      description: "Needs a person's own token. That person becomes the fork's owner and only member.",
      body: NewFork,
      repeat: "by-key",
      reply: Forked,
    },
    async ({ parts, caller, access, body, message }) => {
      const { name, at } = body;
      const seq = await parts.control.projects.fork(caller, access, name, at, repeatable(message, body)?.id);
      return Reply.json({ name, seq }, 201);
    },
  ),
];
