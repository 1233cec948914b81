import type { Inbox, InboxItem } from "../api/comments.ts";
import { groupBy } from "../collections/group-by.ts";
import { actorKey, type Grant } from "../model/access.ts";
import { clipped } from "../model/describe.ts";
import { fallBackTo } from "../model/errors.ts";
import { type Database, inBatches } from "../storage/database.ts";
import { CommentStore } from "./comments/store.ts";
import type { Project } from "./project.ts";
import { upToDate } from "./proposals/claims.ts";
import { decisionTest } from "./proposals/rights.ts";
import { openView } from "./read/view.ts";
import type { GitService } from "./service.ts";

const TEXT_LENGTH = 200;
const PATHS_PER_ITEM = 5;

/** What waits in some of a cell's projects for one actor, who has these grants. `limit` is for each kind. */
export async function inboxOf(
  service: GitService,
  database: Database,
  all: Grant[],
  limit: number,
): Promise<Inbox> {
  const parts: Inbox[] = [];
  for (const grants of inBatches(all)) {
    parts.push(await waitingComments(database, grants, limit));
    const deciding = grants.filter(({ actor, role }) => actor.kind === "person" && role !== "read");
    if (deciding.length === 0) continue;
    const open = database.selectFrom("proposals").select("project").distinct().where("status", "=", "open");
    const rows = await open
      .where(
        "project",
        "in",
        deciding.map(({ projectId }) => projectId),
      )
      .execute();
    const withProposals = new Set(rows.map(({ project }) => project));
    for (const grant of deciding.filter(({ projectId }) => withProposals.has(projectId))) {
      const waiting = service.visit(grant.projectId, (project) => waitingProposals(project, grant, limit));
      parts.push(await waiting.catch(fallBackTo(joinInboxes([], 0), "not-found")));
    }
  }
  return joinInboxes(parts, limit);
}

export function joinInboxes(parts: Inbox[], limit: number): Inbox {
  const sum = (key: "proposals" | "comments") => parts.reduce((total, part) => total + part[key], 0);
  const newestFirst = parts
    .flatMap(({ items }) => items)
    .sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
  const first = (kind: InboxItem["kind"]) => newestFirst.filter((item) => item.kind === kind).slice(0, limit);
  const [proposals, comments] = [sum("proposals"), sum("comments")];
  return {
    count: proposals + comments,
    proposals,
    comments,
    items: [...first("proposal"), ...first("comment")],
  };
}

async function waitingComments(database: Database, grants: Grant[], limit: number): Promise<Inbox> {
  const names = new Map(grants.map(({ projectId, projectName }) => [projectId, projectName]));
  const waiting = database
    .selectFrom("comments")
    .where("project", "in", [...names.keys()])
    .where("is_open", "=", 1)
    .where("last_author", "!=", actorKey((grants[0] as Grant).actor));
  const { count } = await waiting
    .select(({ fn }) => fn.countAll<number>().as("count"))
    .executeTakeFirstOrThrow();
  const newest = await waiting.select(["project", "id"]).orderBy("last_time", "desc").limit(limit).execute();
  const items: InboxItem[] = [];
  for (const [projectId, rows] of groupBy(newest, ({ project }) => project)) {
    const [store, project] = [new CommentStore(database, projectId), names.get(projectId) as string];
    // A few at a time, since a row holds a whole thread.
    for (const batch of inBatches(rows, 100)) {
      for (const { id, path, messages } of await store.threads(batch.map(({ id }) => id))) {
        const { author: actor, text, time } = messages.at(-1) ?? messages[0];
        items.push({
          kind: "comment",
          project,
          id,
          paths: [path],
          actor,
          text: clipped(text, TEXT_LENGTH),
          time,
        });
      }
    }
  }
  return { count, proposals: 0, comments: count, items };
}

async function waitingProposals(project: Project, grant: Grant, limit: number): Promise<Inbox> {
  const mayDecide = decisionTest(await openView({ project, grant }));
  const items: InboxItem[] = [];
  let count = 0;
  for await (const stored of project.cell.proposals.list(project.id, { status: "open" })) {
    const { status, id, paths, actor, message, time } = await upToDate(project, stored);
    if (status !== "open" || !mayDecide(paths) || ++count > limit) continue;
    const text = clipped(message, TEXT_LENGTH);
    items.push({
      kind: "proposal",
      project: grant.projectName,
      id,
      paths: paths.slice(0, PATHS_PER_ITEM),
      actor,
      text,
      time,
    });
  }
  return { count, proposals: count, comments: 0, items };
}
