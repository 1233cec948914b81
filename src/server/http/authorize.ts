import type { Endpoint } from "../../api/endpoint.ts";
import type { Caller } from "../../control/caller.ts";
import type { Pass } from "../../control/control-plane.ts";
import type { ProjectAccess } from "../../control/projects.ts";
import { type Grant, requireRole } from "../../model/access.ts";
import { PROJECT_IDS_HEADER } from "../../model/project-ids.ts";
import { VIA_MCP_HEADER } from "../../model/proposals.ts";
import type { Project } from "../../service/project.ts";
import { CREDENTIAL_HEADER } from "../cluster/relay.ts";
import { isMcp } from "./challenge.ts";
import { secretOf } from "./credentials.ts";
import type { RequestContext } from "./request-context.ts";

type OnControlPlane = { caller: Caller; access: ProjectAccess };
type OnGitService = { grant: Grant; project: Project };

export type Authorized = Partial<OnControlPlane & OnGitService>;

/** What `authorize` finds out for one endpoint. */
export type AuthorizedFor<E> = E extends { needs: "nothing" }
  ? unknown
  : E extends { needs: "token" }
    ? { caller: Caller }
    : E extends { servedBy: "control" }
      ? OnControlPlane
      : OnGitService;

export function servedBy({ servedBy, needs }: Endpoint): Endpoint["servedBy"] {
  if (servedBy) return servedBy;
  if (needs === "nothing") return "any";
  return needs === "token" ? "control" : "git";
}

/** Refuses a request that lacks what its endpoint needs. */
export async function authorize(endpoint: Endpoint, context: RequestContext): Promise<Authorized> {
  const { needs, servedBy } = endpoint;
  const { parts, message, params, origin } = context;
  if (needs === "nothing") return {};
  if (needs === "token" || servedBy === "control") {
    const secret = secretOf(message);
    const holder = await (isMcp(endpoint)
      ? parts.control.authenticateForMcp(secret, origin)
      : parts.control.authenticate(secret));
    const caller = { ...holder, projectIds: message.headers[PROJECT_IDS_HEADER]?.toString() };
    parts.rateLimit.spend(caller.tokenId);
    if (needs === "token") return { caller };
    return { caller, access: await parts.control.projects.access(caller, params.project ?? "", needs) };
  }
  const grant = await grantOf(context);
  requireRole(grant.role, needs);
  const via = message.headers[VIA_MCP_HEADER] ? { isViaMcp: true as const } : {};
  return { grant: { ...grant, ...via }, project: parts.service.project(grant.projectId) };
}

/** A long-lived reply calls this again, to notice a revoked token. */
export async function grantOf(context: RequestContext): Promise<Grant> {
  const forwarded = context.message.headers[CREDENTIAL_HEADER]?.toString();
  return context.parts.service.admit(forwarded ?? (await passOf(context)).credential);
}

/** Exchanges the request's token for a short-lived credential for the project in its path. */
export function passOf({ parts, message, params }: RequestContext): Promise<Pass> {
  const name = (params.project ?? params.repository ?? "").replace(/\.git$/, "");
  return parts.proxy.passFor(secretOf(message), name, message.headers[PROJECT_IDS_HEADER]?.toString());
}
