import { labelEndpoints } from "../../api/labels.ts";
import { routesOf } from "../http/route.ts";

export const labelRoutes = routesOf(labelEndpoints, {
  addLabel: ({ parts, project, grant, body }) => parts.labels.add(project, grant, body.name, body.at),

  listLabels: async ({ parts, project }) => ({ labels: await parts.labels.list(project.id) }),

  removeLabel: ({ parts, project, grant, params }) => parts.labels.remove(project, grant, params.name),
});
