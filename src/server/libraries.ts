import { joinLibraries, type Library } from "../agents/library.ts";
import { knowledgePrefix } from "../client/knowledge/prefixed.ts";
import { connect } from "../client/sdk/connect.ts";
import type { Grant } from "../model/access.ts";
import { CairnError } from "../model/errors.ts";
import type { Project } from "../service/project.ts";
import { listFolder } from "../service/read/listing.ts";
import { openView, type Reading } from "../service/read/view.ts";
import { CREDENTIAL_HEADER } from "./cluster/relay.ts";
import type { Parts } from "./parts.ts";

/** What the server's model may read for one asker: a project, and the knowledge that the same token reaches. */
export function libraryFor(parts: Parts, grant: Grant, project: Project, knowledge: string[]): Library {
  const beside = [...new Set(knowledge)].map((name) => ({
    prefix: knowledgePrefix(name),
    ...whenUsed(() => libraryBeside(parts, grant, name)),
  }));
  return joinLibraries([{ prefix: "", ...libraryHere(parts, { project, grant }) }, ...beside]);
}

function libraryHere({ search }: Parts, reading: Reading): Library {
  const { project } = reading;
  return {
    list: async (path = "", { after, limit = 100 } = {}) =>
      listFolder(await openView(reading), path, { after, limit }),
    grep: (request) => search.grep(project, request),
    find: (request) => search.find(project, request),
    excerpt: async (path, query = {}) => search.excerpt(await openView(reading), path, query),
  };
}

async function libraryBeside(parts: Parts, grant: Grant, name: string): Promise<Library> {
  if (grant.isConfined)
    throw new CairnError("forbidden", "A credential reaches one project.", { hint: "Ask with a token." });
  const { cell, projectId, credential } = await parts.control.passBeside(grant, name);
  if (cell === parts.config.cell) return libraryHere(parts, { project: parts.service.project(projectId) });
  const [url] = await parts.directory.nodesFor("git", cell, projectId);
  if (!url)
    throw new CairnError("unavailable", `No server of ${name} answers.`, { hint: "Try again later." });
  return connect({ url, token: credential, headers: { [CREDENTIAL_HEADER]: credential } }).project(name);
}

/** Each call is admitted anew, and a refusal is that call's. */
function whenUsed(open: () => Promise<Library>): Library {
  return {
    list: async (...query) => (await open()).list(...query),
    grep: async (request) => (await open()).grep(request),
    find: async (request) => (await open()).find(request),
    excerpt: async (...query) => (await open()).excerpt(...query),
  };
}
