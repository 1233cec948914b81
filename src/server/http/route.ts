import type { IncomingMessage } from "node:http";
import type { z } from "zod";
import type { Caller } from "../../control/caller.ts";
import type { Pass } from "../../control/control-plane.ts";
import type { ProjectAccess } from "../../control/projects.ts";
import { type Grant, type Role, requireRole } from "../../model/access.ts";
import type { Project } from "../../service/project.ts";
import { CREDENTIAL_HEADER } from "../cluster/relay.ts";
import type { Parts } from "../parts.ts";
import { type QuerySchema, readQuery } from "./query.ts";
import { answerOnce, repeatable } from "./repeats.ts";
import { secretOf } from "./secret.ts";

export const API = "/api/v1";
export const PROJECT = `${API}/projects/{project}`;

/** What a route takes and gives. The OpenAPI document, the reference and the access tests are made from these. */
interface RouteSpec<Query = unknown, Body = unknown> {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** `{name}` is one segment. `{path}` is all the rest, slashes included. */
  path: string;
  summary: string;
  description?: string;
  query?: QuerySchema<Query>;
  /** For an address whose query others write. Any other route refuses a parameter that `query` lacks. */
  takesAnyQuery?: true;
  body?: z.ZodType<Body>;
  maxBodyBytes?: number;
  /** A schema for JSON, or a media type. */
  reply: z.ZodType | string;
  /** The media type of a reply that has a schema, where it is not plain JSON. */
  replyType?: string;
  /** Media types that it may give besides `reply` and problems, by status. */
  otherReplies?: Record<string, string>;
  /** The role that answers it; by default any process does. */
  servedBy?: "control" | "git";
  /** Lets a proxy send it to a second replica, as it may any GET: it does no harm twice, or has an `Idempotency-Key`. */
  repeat?: "safe" | "by-key";
  /**
   * Whether its answer is kept for a repeat with the same `Idempotency-Key`.
   * By default that is so for every route that needs a token, is no GET and has no `repeat`.
   */
  keepsAnswer?: boolean;
}

/** One request, before anyone has been let in. */
export interface Incoming {
  parts: Parts;
  message: IncomingMessage;
  params: Record<string, string>;
  /** In the reply as `X-Request-Id`, and in every line logged about it. */
  requestId: string;
  /** The server's address as this client reaches it. */
  origin: string;
  /** Aborts when the client leaves or the server closes. */
  whenGone(): AbortSignal;
}

export interface Route extends RouteSpec {
  /** Anyone, the holder of any token, or a role in the project. */
  needs: "nothing" | "token" | Role;
  /** Returns data for JSON, or a `Reply`. */
  run(incoming: Incoming): Promise<unknown>;
}

type Handler<Query, Body, Extra> = (call: Incoming & Extra & { query: Query; body: Body }) => unknown;

const DEFAULT_MAX_BODY_BYTES = 1024 ** 2;

export function publicRoute<Query, Body>(
  spec: RouteSpec<Query, Body>,
  handle: Handler<Query, Body, unknown>,
): Route {
  return define(spec, "nothing", async () => ({}), handle);
}

/** A route of the control plane. */
export function callerRoute<Query, Body>(
  spec: RouteSpec<Query, Body>,
  handle: Handler<Query, Body, { caller: Caller }>,
): Route {
  return define(
    { ...spec, servedBy: "control" },
    "token",
    async (incoming) => ({ caller: await callerOf(incoming) }),
    handle,
  );
}

/** A route of the control plane about one project. */
export function memberRoute<Query, Body>(
  spec: RouteSpec<Query, Body> & { role: Role },
  handle: Handler<Query, Body, { caller: Caller; access: ProjectAccess }>,
): Route {
  const admit = async (incoming: Incoming) => {
    const { parts, params } = incoming;
    const caller = await callerOf(incoming);
    return { caller, access: await parts.control.projects.access(caller, params.project ?? "", spec.role) };
  };
  return define({ ...spec, servedBy: "control" }, spec.role, admit, handle);
}

/** A route of the Git service, behind the proxy. */
export function projectRoute<Query, Body>(
  spec: RouteSpec<Query, Body> & { role: Role },
  handle: Handler<Query, Body, { grant: Grant; project: Project }>,
): Route {
  const admit = async (incoming: Incoming) => {
    const grant = await grantOf(incoming);
    requireRole(grant.role, spec.role);
    return { grant, project: incoming.parts.service.project(grant.projectId) };
  };
  // A body without a schema is a stream, which can be read only once.
  const isRead = spec.method === "GET" || (spec.repeat === "safe" && spec.body);
  const run: typeof handle = (call) =>
    isRead ? call.project.retryAfterPurge(() => handle(call)) : handle(call);
  return define({ ...spec, servedBy: "git" }, spec.role, admit, run);
}

/** A reply that lasts calls this again, to notice a revoked token. */
export async function grantOf(incoming: Incoming): Promise<Grant> {
  const forwarded = incoming.message.headers[CREDENTIAL_HEADER]?.toString();
  return incoming.parts.service.admit(forwarded ?? (await passOf(incoming)).credential);
}

export function passOf({ parts, message, params }: Incoming): Promise<Pass> {
  const name = (params.project ?? params.repository ?? "").replace(/\.git$/, "");
  return parts.proxy.passFor(secretOf(message), name);
}

async function callerOf({ parts, message }: Incoming): Promise<Caller> {
  const caller = await parts.control.authenticate(secretOf(message));
  parts.rateLimit.spend(caller.tokenId);
  return caller;
}

/** Access is checked before any of the body is read. */
function define<Query, Body, Extra>(
  spec: RouteSpec<Query, Body>,
  needs: Route["needs"],
  admit: (incoming: Incoming) => Promise<Extra>,
  handle: Handler<Query, Body, Extra>,
): Route {
  const { keepsAnswer = needs !== "nothing" && spec.method !== "GET" && !spec.repeat } = spec;
  const run = async (incoming: Incoming) => {
    const { parts, message } = incoming;
    const extra = await admit(incoming);
    const query = (spec.takesAnyQuery ? undefined : readQuery(message.url ?? "", spec.query)) as Query;
    const maxBytes = spec.maxBodyBytes ?? DEFAULT_MAX_BODY_BYTES;
    const answer = (body: Body) => {
      const work = () => handle({ ...incoming, ...extra, query, body });
      // A proxy keeps the token from a replica. Without a token, it is the body that holds a secret.
      const sender = needs === "nothing" ? "" : (extra as { grant?: Grant }).grant?.tokenId;
      const request = keepsAnswer && repeatable(message, body, sender);
      return request ? answerOnce(parts.control.answers, request, work) : work();
    };
    return spec.body
      ? parts.bodies.withJson(incoming, maxBytes, spec.body, answer)
      : answer(undefined as Body);
  };
  return { ...spec, keepsAnswer, needs, run };
}
