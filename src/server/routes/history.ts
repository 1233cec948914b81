import { historyEndpoints, withoutEndSlash } from "../../api/history.ts";
import { isOneOf } from "../../knowledge/pages/names.ts";
import { blame } from "../../service/history/blame.ts";
import { findDeleted } from "../../service/history/deleted.ts";
import { readDiff } from "../../service/history/diff.ts";
import { catchUp } from "../../service/history/feed.ts";
import { readLog } from "../../service/history/log.ts";
import { summarise } from "../../service/history/summary.ts";
import { listFolder } from "../../service/read/listing.ts";
import { matchNames } from "../../service/read/name-search.ts";
import { openView, type Reading } from "../../service/read/view.ts";
import { type Call, routesOf } from "../http/route.ts";
import type { Parts } from "../parts.ts";

export const historyRoutes = routesOf(historyEndpoints, {
  listRoot: (call) => list(call, ""),
  listFolder: (call) => list(call, call.params.path),

  matchNames: async ({ query, ...call }) => matchNames(await openView(call), query.q, query.limit),

  catchUp: ({ project, grant, query }) => catchUp(project, grant, query),

  summarise: ({ parts, project, grant, query }) => summarise(parts.history, project, grant, query.since),

  async log({ query, ...call }) {
    const [from, until] = [query.from, query.until].map((time) => (time ? Date.parse(time) : undefined));
    return readLog(await timelineOf(call), { ...query, from, until });
  },

  listDeleted: async ({ query, ...call }) => findDeleted(await timelineOf(call), query),

  diff: async ({ parts, query, ...call }) => readDiff(await openView(call), parts.documents, query),

  blame: async ({ params, query, ...call }) => blame(await timelineOf(call), params.path, query),
});

const timelineOf = async (call: Reading & { parts: Parts }) =>
  call.parts.history.timeline(await openView(call));

async function list({ query, ...call }: Call<typeof historyEndpoints.listRoot>, path: string) {
  const named = query.named === undefined ? undefined : isOneOf(query.named.split("/"));
  return listFolder(await openView(call, query.at), withoutEndSlash(path), { ...query, named });
}
