import { FindReply, FindRequest, GrepReply, GrepRequest } from "../../api/search.ts";
import { Excerpt, ExcerptQuery } from "../../model/schemas/excerpt.ts";
import { openView } from "../../service/read/view.ts";
import { PROJECT, projectRoute } from "../http/route.ts";

export const searchRoutes = [
  projectRoute(
    {
      method: "POST",
      repeat: "safe",
      path: `${PROJECT}/grep`,
      role: "read",
      summary: "List matching lines of notes and documents",
      body: GrepRequest,
      maxBodyBytes: 16 * 1024 ** 2,
      reply: GrepReply,
    },
    ({ parts, project, body }) => parts.search.grep(project, body),
  ),

  projectRoute(
    {
      method: "POST",
      repeat: "safe",
      path: `${PROJECT}/find`,
      role: "read",
      summary: "Rank documents for a question, with their best passages",
      body: FindRequest,
      reply: FindReply,
    },
    ({ parts, project, body }) => parts.search.find(project, body),
  ),

  projectRoute(
    {
      method: "GET",
      path: `${PROJECT}/excerpts/{path}`,
      role: "read",
      summary: "Read a page or some lines of the text that grep searches",
      query: ExcerptQuery,
      reply: Excerpt,
    },
    async ({ parts, params, query, ...call }) =>
      parts.search.excerpt(await openView(call), params.path ?? "", query),
  ),
];
