import { joinReaders, type ProjectReader } from "../agents/reader.ts";
import { knowledgePrefix } from "../client/knowledge/prefixed.ts";
import { connect } from "../client/sdk/connect.ts";
import { directTransport } from "../client/sdk/http/node-transport.ts";
import type { Grant } from "../model/access.ts";
import { CairnError, unavailable } from "../model/errors.ts";
import type { Project } from "../service/project.ts";
import { listFolder } from "../service/read/listing.ts";
import { openView, type Reading } from "../service/read/view.ts";
import { CREDENTIAL_HEADER } from "./cluster/relay.ts";
import type { Parts } from "./parts.ts";

/** What the server's model may read to answer one caller: a project, and the knowledge that the same token reaches. */
export function readerFor(parts: Parts, grant: Grant, project: Project, knowledge: string[]): ProjectReader {
  const loaded = [...new Set(knowledge)].map((name) => ({
    prefix: knowledgePrefix(name),
    ...openedPerCall(() => knowledgeReader(parts, grant, name)),
  }));
  return joinReaders([{ prefix: "", ...localReader(parts, { project, grant }) }, ...loaded]);
}

function localReader({ search }: Parts, reading: Reading): ProjectReader {
  const { project } = reading;
  return {
    list: async (path = "", { after, limit = 100 } = {}) =>
      listFolder(await openView(reading), path, { after, limit }),
    grep: (request) => search.grep(project, request),
    find: (request) => search.find(project, request),
    excerpt: async (path, query = {}) => search.excerpt(await openView(reading), path, query),
  };
}

async function knowledgeReader(parts: Parts, grant: Grant, name: string): Promise<ProjectReader> {
  if (grant.isConfined)
    throw new CairnError("forbidden", "A credential reaches one project.", { hint: "Ask with a token." });
  const { cell, projectId, credential } = await parts.control.passBeside(grant, name);
  if (cell === parts.config.cell) return localReader(parts, { project: parts.service.project(projectId) });
  const [url] = await parts.directory.nodesFor("git", cell, projectId);
  if (!url) throw unavailable(`No server of ${name} answers.`);
  const headers = { [CREDENTIAL_HEADER]: credential };
  return connect({ url, token: credential, headers, transport: directTransport }).project(name);
}

/** Access is checked again for each call, and a refusal fails only that call. */
function openedPerCall(open: () => Promise<ProjectReader>): ProjectReader {
  return {
    list: async (...query) => (await open()).list(...query),
    grep: async (request) => (await open()).grep(request),
    find: async (request) => (await open()).find(request),
    excerpt: async (...query) => (await open()).excerpt(...query),
  };
}
