import { wikiEndpoints } from "../../api/wiki.ts";
import { routesOf } from "../http/route.ts";

export const wikiRoutes = routesOf(wikiEndpoints, {
  wikiIndex: ({ parts, grant, query }) => parts.knowledge.index(grant, query.characters),

  listWikiPages: ({ parts, grant, query }) => parts.knowledge.pages(grant, query),

  readWikiPage: ({ parts, grant, params }) => parts.knowledge.page(grant, params.path),

  wikiReport: ({ parts, grant, query }) => parts.knowledge.report(grant, query.limit),

  async derivedFiles({ project, grant, body }) {
    const plugin = project.cell.plugins[(await project.head()).kind];
    return { files: (await plugin?.derivedFiles(grant, body)) ?? [] };
  },

  checkEvidence: async ({ parts, project, grant, body }) => ({
    standings: await parts.knowledge.citedFiles.standings({ project, grant }, body.files),
  }),

  listSources: async ({ parts, caller, access }) => ({
    sources: await parts.control.sources.list(caller, access),
  }),

  addSource: ({ parts, caller, access, params }) => parts.control.sources.link(caller, access, params.name),

  removeSource: ({ parts, caller, params }) =>
    parts.control.sources.unlink(caller, params.project, params.name),

  listFollowers: async ({ parts, access }) => ({ followers: await parts.control.sources.followers(access) }),

  moveSourceCursor: ({ parts, caller, access, params, body }) =>
    parts.control.sources.moveCursor(caller, access, params.name, body),

  reportSourceFailure: ({ parts, caller, access, params, body }) =>
    parts.control.sources.reportFailure(caller, access, params.name, body),
});
