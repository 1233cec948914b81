import type { ServerResponse } from "node:http";
import { projectDeleted } from "../../model/deletion.ts";
import { CairnError } from "../../model/errors.ts";
import type { Config, ServerRole } from "../config.ts";
import { passOf } from "../http/authorize.ts";
import type { RequestContext } from "../http/request-context.ts";
import type { Route } from "../http/route.ts";
import { forward } from "./forward.ts";
import { CREDENTIAL_HEADER } from "./relay.ts";

/** Forwards a request that another node must answer. Returns false if this process should answer it. */
export async function forwardIfRemote(
  route: Route,
  context: RequestContext,
  response: ServerResponse,
): Promise<boolean> {
  const { parts, message, requestId } = context;
  const { config, directory } = parts;
  const plays = (role: ServerRole) => config.role.includes(role);
  const headers = { "x-request-id": requestId, [CREDENTIAL_HEADER]: undefined };
  if (route.servedBy === "any") return false;
  if (route.servedBy === "control") {
    if (plays("control")) return false;
    requireProxy(config);
    await forward(directory, message, response, {
      nodes: () => directory.nodesFor("control", undefined, requestId),
      headers,
    });
    return true;
  }
  if (plays("git") && message.headers[CREDENTIAL_HEADER] !== undefined) return false;
  // A signed link is its own credential.
  const isLink = route.needs === "nothing";
  if (isLink && plays("git") && !plays("proxy")) return false;
  requireProxy(config);
  const pass = isLink ? undefined : await passOf(context);
  if (pass) parts.rateLimit.spend(pass.tokenId);
  const projectId = pass?.projectId ?? context.params.projectId ?? "";
  const cell = pass?.cell ?? (await parts.proxy.cellOf(projectId));
  if (plays("git") && (cell ?? config.cell) === config.cell) return false;
  if (cell === undefined) throw projectDeleted();
  await forward(directory, message, response, {
    nodes: () => directory.nodesFor("git", cell, projectId),
    headers: {
      ...headers,
      authorization: undefined,
      cookie: undefined,
      [CREDENTIAL_HEADER]: pass?.credential,
    },
    repeat: route.repeat,
    recheck: pass && (() => passOf(context)),
  });
  return true;
}

function requireProxy({ role }: Config): void {
  if (role.includes("proxy")) return;
  throw new CairnError("forbidden", `This server has only the role ${role.join(" and ")}.`, {
    hint: "Send the request to a proxy.",
  });
}
