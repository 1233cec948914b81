import type { IncomingMessage } from "node:http";
import type { z } from "zod";
import type { Caller } from "../../control/caller.ts";
import type { Pass } from "../../control/control-plane.ts";
import type { ProjectAccess } from "../../control/projects.ts";
import { type Grant, type Role, requireRole } from "../../model/access.ts";
import { CairnError } from "../../model/errors.ts";
import type { Project } from "../../service/project.ts";
import { CREDENTIAL_HEADER } from "../cluster/relay.ts";
import type { Parts } from "../parts.ts";
import { readBody, validate, validateJson } from "./body.ts";
import { sessionOf } from "./cookies.ts";

export const API = "/api/v1";
export const PROJECT = `${API}/projects/{project}`;

/** What a route takes and gives. The OpenAPI document, the reference and the access tests are made from these. */
interface RouteSpec<Query = unknown, Body = unknown> {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** `{name}` is one segment. `{path}` is all the rest, slashes included. */
  path: string;
  summary: string;
  description?: string;
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  maxBodyBytes?: number;
  /** A schema for JSON, or a media type. */
  reply: z.ZodType | string;
  /** The role that answers it; by default any process does. */
  servedBy?: "control" | "git";
  /** Lets a proxy send it to a second replica, as it may any GET: it does no harm twice, or has an `Idempotency-Key`. */
  repeat?: "safe" | "by-key";
}

/** One request, before anyone has been let in. */
export interface Incoming {
  parts: Parts;
  message: IncomingMessage;
  params: Record<string, string>;
  /** In the reply as `X-Request-Id`, and in every line logged about it. */
  requestId: string;
  rawQuery: Record<string, string>;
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
    isRead ? call.project.despitePurges(() => handle(call)) : handle(call);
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

/** A bearer token, the password of Basic authentication, which is what Git sends, or a browser's session. */
export function secretOf(message: IncomingMessage): string {
  const { headers } = message;
  const [, scheme, value = ""] = /^(bearer|basic) +(\S+)$/i.exec(headers.authorization ?? "") ?? [];
  const secret =
    scheme?.toLowerCase() === "basic"
      ? Buffer.from(value, "base64")
          .toString()
          .replace(/^[^:]*:/, "")
      : value;
  const given = secret || sessionOf(message);
  if (given) return given;
  throw new CairnError("unauthorized", "The request has no token.", {
    hint: "Run `cairn login`, or send `Authorization: Bearer TOKEN`. For Git, the token is the password.",
  });
}

/** Access is checked before any of the body is read. */
function define<Query, Body, Extra>(
  spec: RouteSpec<Query, Body>,
  needs: Route["needs"],
  admit: (incoming: Incoming) => Promise<Extra>,
  handle: Handler<Query, Body, Extra>,
): Route {
  const run = async (incoming: Incoming) => {
    const extra = await admit(incoming);
    const query = (spec.query && validate(spec.query, incoming.rawQuery)) as Query;
    const maxBytes = spec.maxBodyBytes ?? DEFAULT_MAX_BODY_BYTES;
    const body = (spec.body && validateJson(spec.body, await readBody(incoming.message, maxBytes))) as Body;
    return handle({ ...incoming, ...extra, query, body });
  };
  return { ...spec, needs, run };
}
