import { searchEndpoints } from "../../api/search.ts";
import { openView } from "../../service/read/view.ts";
import { routesOf } from "../http/route.ts";

/** A document is often read just after it was submitted. */
const TEXT_WAIT_MS = 15_000;

export const searchRoutes = routesOf(searchEndpoints, {
  grep: ({ parts, project, body }) => parts.search.grep(project, body),

  find: ({ parts, project, body }) => parts.search.find(project, body),

  excerpt: async ({ parts, params, query, ...call }) =>
    parts.search.excerpt(await openView(call, query.at), params.path, query, TEXT_WAIT_MS),

  picture: async ({ parts, params, query, ...call }) =>
    parts.pictures.of(await openView(call, query.at), params.path, query.page),
});
