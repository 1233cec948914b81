import { setImmediate as letOthersWork } from "node:timers/promises";
import type { Query } from "../../api/endpoint.ts";
import type { historyEndpoints, LogPage } from "../../api/history.ts";
import { withinAny } from "../../model/paths.ts";
import { ifFreed, type Past } from "./past.ts";
import type { Timeline } from "./timeline.ts";

const CHANGES_PER_PAGE = 1000;

type DeletedQuery = Query<typeof historyEndpoints.listDeleted>;

/** The changes that deleted files which are still gone, newest first, each with just those files. A move is none. */
export async function findDeleted(timeline: Timeline, query: DeletedQuery): Promise<LogPage> {
  const { past } = timeline;
  const { path = "", before, limit, maxPaths } = query;
  const hits = await timeline.find({ path, before }, CHANGES_PER_PAGE + 1);
  const changes: LogPage["changes"] = [];
  const seen = new Set<string>();
  let read = 0;
  for (const { seq, path: folder } of hits.slice(0, CHANGES_PER_PAGE)) {
    if (changes.length === limit) break;
    read++;
    const [change] = await past.changes([seq]);
    const gone = new Set<string>();
    for (const file of change?.paths.filter(withinAny([folder])) ?? []) {
      if (!seen.has(file) && !(await past.view.file(file))) gone.add(file);
      seen.add(file);
    }
    const paths = gone.size > 0 ? await deletedBy(past, seq, gone).catch(ifFreed([])) : [];
    if (change && paths.length > 0)
      changes.push({ ...change, paths: paths.slice(0, maxPaths), files: paths.length });
    await letOthersWork();
  }
  return { changes, head: past.view.seq, next: read < hits.length ? hits[read - 1]?.seq : undefined };
}

async function deletedBy(past: Past, seq: number, among: Set<string>): Promise<string[]> {
  const alterations = await past.alterations(seq - 1, seq);
  return alterations.flatMap(({ path, after }) => (!after && among.has(path) ? path : []));
}
