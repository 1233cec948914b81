import { z } from "zod";
import {
  CuratorCursor,
  DerivedReply,
  EvidenceReply,
  EvidenceRequest,
  PageList,
  WikiIndex,
  WikiPage,
  WikiReport,
  WikiSource,
} from "../../api/wiki.ts";
import type { Grant } from "../../model/access.ts";
import { Count, Done, Limit, PageQuery } from "../../model/schemas/fields.ts";
import type { Project } from "../../service/project.ts";
import { openWiki } from "../../service/wiki/catalog.ts";
import { standingsIn } from "../../service/wiki/evidence.ts";
import { indexWithin, listPages, readPage, report } from "../../service/wiki/queries.ts";
import type { Judge } from "../../service/wiki/stale.ts";
import { callerRoute, memberRoute, PROJECT, projectRoute } from "../http/route.ts";

const WIKI = `${PROJECT}/wiki`;
const SOURCE = `${WIKI}/sources/{name}`;

const pageRoutes = [
  projectRoute(
    {
      method: "GET",
      path: `${WIKI}/index`,
      role: "read",
      summary: "Read a knowledge project's index, within a size",
      query: z.object({ characters: Count.default(20_000).describe("At most this many; 20,000 by default") }),
      reply: WikiIndex,
    },
    async ({ project, query }) => indexWithin(await openWiki(project), query.characters),
  ),

  projectRoute(
    {
      method: "GET",
      path: `${WIKI}/pages`,
      role: "read",
      summary: "List the pages, with their titles and descriptions",
      query: PageQuery.extend({ after: z.string().optional().describe("The `next` of the page before") }),
      reply: PageList,
    },
    async ({ project, query }) => listPages(await openWiki(project), query),
  ),

  projectRoute(
    {
      method: "GET",
      path: `${WIKI}/pages/{path}`,
      role: "read",
      summary: "Read a page, with its links, backlinks and citations",
      description: "In place of its path, a page may be named as in a link: by file name, alias or title.",
      reply: WikiPage,
    },
    async (call) => readPage(await openWiki(call.project), call.params.path ?? "", judgeFor(call)),
  ),

  projectRoute(
    {
      method: "GET",
      path: `${WIKI}/report`,
      role: "read",
      summary: "List orphans, missing pages and stale citations",
      query: z.object({ limit: Limit.default(100).describe("For each of the lists") }),
      reply: WikiReport,
    },
    async (call) => report(await openWiki(call.project), call.query.limit, judgeFor(call)),
  ),

  projectRoute(
    {
      method: "POST",
      repeat: "safe",
      path: `${WIKI}/derived`,
      role: "read",
      summary: "Get the index and the reports as files, for a checkout",
      body: z.strictObject({
        held: z.record(z.string(), z.string()).describe("The version of each file that the checkout has"),
      }),
      reply: DerivedReply,
    },
    async (call) => {
      const { derived } = await openWiki(call.project);
      return { files: await derived.since(call.body.held, judgeFor(call)) };
    },
  ),

  projectRoute(
    {
      method: "POST",
      repeat: "safe",
      path: `${PROJECT}/evidence`,
      role: "read",
      summary: "Ask whether files are still what they were at some seq",
      body: EvidenceRequest,
      maxBodyBytes: 8 * 1024 ** 2,
      reply: EvidenceReply,
    },
    async ({ project, body }) => ({ standings: await standingsIn(project, body.files) }),
  ),
];

const sourceRoutes = [
  memberRoute(
    {
      method: "GET",
      path: `${WIKI}/sources`,
      role: "read",
      summary: "List the projects that the curator follows",
      description: "Only owners see those that they cannot read.",
      reply: z.object({ sources: z.array(WikiSource) }),
    },
    async ({ parts, caller, access }) => ({ sources: await parts.control.sources.list(caller, access) }),
  ),

  memberRoute(
    {
      method: "PUT",
      path: SOURCE,
      role: "owner",
      summary: "Have the curator follow a project",
      description:
        "Needs an owner of both projects, since the wiki's readers will see what the source holds.",
      reply: Done,
    },
    ({ parts, caller, access, params }) => parts.control.sources.link(caller, access, params.name ?? ""),
  ),

  callerRoute(
    {
      method: "DELETE",
      path: SOURCE,
      summary: "Stop following a project",
      description: "Needs an owner of either project, who need not have access to the other.",
      reply: Done,
    },
    ({ parts, caller, params }) =>
      parts.control.sources.unlink(caller, params.project ?? "", params.name ?? ""),
  ),

  memberRoute(
    {
      method: "GET",
      path: `${WIKI}/followers`,
      role: "owner",
      summary: "List the knowledge projects that have this project as a source",
      reply: z.object({ followers: z.array(z.string()) }),
    },
    async ({ parts, access }) => ({ followers: await parts.control.sources.followers(access) }),
  ),

  memberRoute(
    {
      method: "PUT",
      path: `${SOURCE}/cursor`,
      role: "write",
      summary: "Move the curator's cursor on by one batch",
      description: "Does nothing unless `step` is one more than it was.",
      body: CuratorCursor,
      reply: Done,
    },
    ({ parts, caller, access, params, body }) =>
      parts.control.sources.moveCursor(caller, access, params.name ?? "", body),
  ),
];

export const wikiRoutes = [...pageRoutes, ...sourceRoutes];

/** Git pushes with a credential, so that may cite what its token can read. It is told nothing of other projects. */
function judgeFor({ project, grant }: { project: Project; grant: Grant }): Judge {
  return async (cited) =>
    grant.isConfined ? cited.map(() => "unknown") : project.cell.evidence(grant, cited);
}
