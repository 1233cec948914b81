import { z } from "zod";
import {
  ActorQuery,
  Blame,
  CatchUp,
  Listing,
  LogPage,
  ProjectPath,
  Restore,
  Summary,
  TakenBack,
  Undo,
} from "../../api/history.ts";
import { isOneOf } from "../../knowledge/pages/names.ts";
import { RunId } from "../../model/schemas/changes.ts";
import { Diff } from "../../model/schemas/diff.ts";
import { Count, Limit } from "../../model/schemas/fields.ts";
import { blame } from "../../service/history/blame.ts";
import { findDeleted } from "../../service/history/deleted.ts";
import { readDiff } from "../../service/history/diff.ts";
import { catchUp } from "../../service/history/feed.ts";
import { readLog } from "../../service/history/log.ts";
import { restore } from "../../service/history/restore.ts";
import { summarise } from "../../service/history/summary.ts";
import { undo } from "../../service/history/undo/undo.ts";
import { listFolder } from "../../service/read/listing.ts";
import { matchNames } from "../../service/read/name-search.ts";
import { openView } from "../../service/read/view.ts";
import { idempotencyKeyOf } from "../http/repeats.ts";
import { type Incoming, PROJECT, projectRoute } from "../http/route.ts";

const MAX_DIFF_BYTES = 32 * 1024 ** 2;

const upTo = (most: number, byDefault: number) =>
  Limit.transform((limit) => Math.min(limit, most))
    .default(byDefault)
    .describe(`By default ${byDefault}, at most ${most}`);
const At = Count.optional().describe("A seq; by default the head");
const Seen = Count.optional().describe("The last seq already seen; by default this actor's cursor");
const Scope = ProjectPath.transform(withoutEndSlash).optional().describe("Only this file or folder");
const Instant = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], "must be an ISO 8601 date or time")
  .transform(Date.parse);

const TAKE_BACK =
  "It lands as one ordinary change, or on a conflict changes nothing. A repeat with the same `Idempotency-Key` header gets the first answer.";

const listRoute = (path: string, summary: string) =>
  projectRoute(
    {
      method: "GET",
      path,
      role: "read",
      summary,
      query: z.object({
        at: At,
        after: ProjectPath.optional().describe("The `next` of the page before"),
        limit: upTo(10_000, 1000),
        recursive: z.stringbool().optional().describe("Lists the files at every depth, and no folders"),
        named: ProjectPath.transform((names) => isOneOf(names.split("/")))
          .optional()
          .describe(
            "Only entries with one of these names, parted by `/`; letter case and `.md` do not count",
          ),
      }),
      reply: Listing,
    },
    async ({ params, query, ...call }) =>
      listFolder(await openView(call, query.at), withoutEndSlash(params.path ?? ""), query),
  );

export const historyRoutes = [
  listRoute(`${PROJECT}/tree`, "List the root folder"),
  listRoute(`${PROJECT}/tree/{path}`, "List a folder, with real sizes"),

  projectRoute(
    {
      method: "GET",
      path: `${PROJECT}/names`,
      role: "read",
      summary: "Find files and folders by name, best first",
      query: z.object({
        q: ProjectPath.max(200).describe("Words that must all be in the path, in any case"),
        limit: upTo(100, 20),
      }),
      reply: Listing,
    },
    async ({ query, ...call }) => matchNames(await openView(call), query.q, query.limit),
  ),

  projectRoute(
    {
      method: "GET",
      path: `${PROJECT}/catch-up`,
      role: "read",
      summary: "Read the changes that this actor has not looked at, oldest first",
      description: "Up to 1,000 a page. It moves no cursor.",
      query: z.object({ since: Seen, limit: Limit.optional() }),
      reply: CatchUp,
    },
    ({ project, grant, query }) => catchUp(project, grant, query),
  ),

  projectRoute(
    {
      method: "GET",
      path: `${PROJECT}/summary`,
      role: "read",
      summary: "Summarise recent changes by actor and run",
      description: "It moves no cursor.",
      query: z.object({ since: Seen }),
      reply: Summary,
    },
    ({ parts, project, grant, query }) => summarise(parts.history, project, grant, query.since),
  ),

  projectRoute(
    {
      method: "GET",
      path: `${PROJECT}/log`,
      role: "read",
      summary: "Find changes, newest first",
      description: "A path is followed back through renames.",
      query: z.object({
        path: Scope,
        actor: ActorQuery.optional(),
        run: RunId.optional().describe(
          "Where several actors' runs have this name: the caller's, or else all",
        ),
        from: Instant.optional().describe("At this time or later"),
        until: Instant.optional().describe("Before this time"),
        since: Count.optional().describe("After this seq"),
        before: Count.optional().describe("Before this seq"),
        limit: upTo(1000, 50),
        maxPaths: Count.optional().describe("Cuts each change's `paths` to this many"),
      }),
      reply: LogPage,
    },
    async ({ parts, query, ...call }) => readLog(await parts.history.timeline(await openView(call)), query),
  ),

  projectRoute(
    {
      method: "GET",
      path: `${PROJECT}/deleted`,
      role: "read",
      summary: "Find deleted files, under the changes that deleted them",
      description:
        "Moved and restored files are left out. A page covers at most 1,000 changes, so it may be empty and still have a `next`.",
      query: z.object({
        path: Scope,
        before: Count.optional().describe("The `next` of the page before"),
        limit: upTo(1000, 50),
        maxPaths: Count.optional().describe("Cuts each change's `paths` to this many"),
      }),
      reply: LogPage,
    },
    async ({ parts, query, ...call }) =>
      findDeleted(await parts.history.timeline(await openView(call)), query),
  ),

  projectRoute(
    {
      method: "GET",
      path: `${PROJECT}/diff`,
      role: "read",
      summary: "Compare two states of the project",
      description: "Documents are compared by their parsed text.",
      query: z.object({
        from: Count.optional().describe("A seq; by default the one before `to`"),
        to: At,
        path: Scope,
        after: ProjectPath.optional().describe("The `next` of the page before"),
        limit: upTo(1000, 100),
        maxBytes: upTo(MAX_DIFF_BYTES, 100_000),
        edits: z.stringbool().optional().describe("`false` leaves out `edits`, and the work of finding them"),
      }),
      reply: Diff,
    },
    async ({ parts, query, ...call }) => readDiff(await openView(call), parts.documents, query),
  ),

  projectRoute(
    {
      method: "GET",
      path: `${PROJECT}/blame/{path}`,
      role: "read",
      summary: "Find the change that last wrote each line of a file",
      query: z.object({
        at: At,
        after: Count.optional().describe("The number of the last line already seen"),
        limit: upTo(100_000, 1000),
      }),
      reply: Blame,
    },
    async ({ parts, params, query, ...call }) =>
      blame(await parts.history.timeline(await openView(call)), params.path ?? "", query),
  ),

  projectRoute(
    {
      method: "POST",
      path: `${PROJECT}/undo`,
      role: "write",
      summary: "Take back a change or a whole run, keeping all other edits",
      description: TAKE_BACK,
      repeat: "by-key",
      body: Undo,
      reply: TakenBack,
    },
    ({ project, grant, body, ...call }) =>
      undo(call.parts.history, project, { grant, asked: body, ...contextOf(call) }),
  ),

  projectRoute(
    {
      method: "POST",
      path: `${PROJECT}/restore`,
      role: "write",
      summary: "Make files and folders what they were at a seq",
      description: TAKE_BACK,
      repeat: "by-key",
      body: Restore,
      reply: TakenBack,
    },
    async ({ project, grant, body, ...call }) => {
      const asked = { ...body, paths: body.paths.map(withoutEndSlash) };
      return restore(await openView({ project, grant }), { grant, asked, ...contextOf(call) });
    },
  ),
];

function contextOf({ parts, message }: Incoming) {
  return { id: idempotencyKeyOf(message), texts: parts.documents };
}

export function withoutEndSlash(path: string): string {
  return path.replace(/(?<=.)\/$/, "");
}
