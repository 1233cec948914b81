import { z } from "zod";
import {
  CuratorCursor,
  DerivedReply,
  DerivedRequest,
  EvidenceReply,
  EvidenceRequest,
  PageList,
  WikiIndex,
  WikiPage,
  WikiReport,
  WikiSource,
} from "../../api/wiki.ts";
import { Count, Done, Limit, PageQuery } from "../../model/schemas/fields.ts";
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
    ({ parts, grant, query }) => parts.knowledge.index(grant, query.characters),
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
    ({ parts, grant, query }) => parts.knowledge.pages(grant, query),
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
    ({ parts, grant, params }) => parts.knowledge.page(grant, params.path ?? ""),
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
    ({ parts, grant, query }) => parts.knowledge.report(grant, query.limit),
  ),

  projectRoute(
    {
      method: "POST",
      repeat: "safe",
      path: `${WIKI}/derived`,
      role: "read",
      summary: "Get the index and the reports as files, for a checkout",
      body: DerivedRequest,
      reply: DerivedReply,
    },
    async ({ project, grant, body }) => {
      const plugin = project.cell.plugins[(await project.head()).kind];
      return { files: (await plugin?.derivedFiles(grant, body)) ?? [] };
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
    async ({ parts, project, body }) => ({
      standings: await parts.knowledge.citedFiles.standings(project, body.files),
    }),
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
