import { searchEndpoints } from "../../api/search.ts";
import { openView } from "../../service/read/view.ts";
import { routesOf } from "../http/route.ts";

export const searchRoutes = routesOf(searchEndpoints, {
  grep: ({ parts, project, body }) => parts.search.grep(project, body),

  find: ({ parts, project, body }) => parts.search.find(project, body),

  excerpt: async ({ parts, params, query, ...call }) =>
    parts.search.excerpt(await openView(call), params.path, query),
});
