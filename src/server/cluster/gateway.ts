import type { ServerResponse } from "node:http";
import { LRUCache } from "lru-cache";
import { CairnError } from "../../model/errors.ts";
import type { Config, ServerRole } from "../config.ts";
import { passOf } from "../http/authorize.ts";
import type { Incoming } from "../http/incoming.ts";
import type { Route } from "../http/route.ts";
import { forward } from "./forward.ts";
import { CREDENTIAL_HEADER } from "./relay.ts";

/** A project never changes its cell. */
const cellsOfProjects = new LRUCache<string, string>({ max: 10_000 });

/** Sends a request on when it is another node's to answer, and says whether it did. */
export async function handOn(route: Route, incoming: Incoming, response: ServerResponse): Promise<boolean> {
  const { parts, message, requestId } = incoming;
  const { config, directory } = parts;
  const plays = (role: ServerRole) => config.role.includes(role);
  const headers = { "x-request-id": requestId, [CREDENTIAL_HEADER]: undefined };
  if (route.servedBy === "any") return false;
  if (route.servedBy === "control") {
    if (plays("control")) return false;
    requireProxy(config);
    await forward(directory, message, response, {
      nodes: () => directory.ranked("control", undefined, requestId),
      headers,
    });
    return true;
  }
  if (plays("git") && message.headers[CREDENTIAL_HEADER] !== undefined) return false;
  // A signed link is its own credential.
  const isLink = route.needs === "nothing";
  if (isLink && plays("git") && !plays("proxy")) return false;
  requireProxy(config);
  const pass = isLink ? undefined : await passOf(incoming);
  if (pass) parts.rateLimit.spend(pass.tokenId);
  const projectId = pass?.projectId ?? incoming.params.projectId ?? "";
  const cell = pass?.cell ?? (await cellOf(incoming, projectId));
  if (plays("git") && (cell ?? config.cell) === config.cell) return false;
  if (cell === undefined)
    throw new CairnError("not-found", "The project has been deleted.", { hint: "Run `cairn projects`." });
  await forward(directory, message, response, {
    nodes: () => directory.ranked("git", cell, projectId),
    headers: {
      ...headers,
      authorization: undefined,
      cookie: undefined,
      [CREDENTIAL_HEADER]: pass?.credential,
    },
    repeat: route.repeat,
    recheck: pass && (() => passOf(incoming)),
  });
  return true;
}

async function cellOf({ parts }: Incoming, projectId: string): Promise<string | undefined> {
  const cell = cellsOfProjects.get(projectId) ?? (await parts.control.projects.cellOf(projectId));
  cellsOfProjects.set(projectId, cell);
  return cell;
}

function requireProxy({ role }: Config): void {
  if (role.includes("proxy")) return;
  throw new CairnError("forbidden", `This server has only the role ${role.join(" and ")}.`, {
    hint: "Send the request to a proxy.",
  });
}
