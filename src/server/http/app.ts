import { randomUUID } from "node:crypto";
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Context, Hono } from "hono";
import { isAboutMissingObject, latePackError } from "../../git/pack-visibility.ts";
import { CairnError, hasCode } from "../../model/errors.ts";
import { withoutTokens } from "../../model/secrets.ts";
import { forwardIfRemote } from "../cluster/gateway.ts";
import type { Parts } from "../parts.ts";
import { invalid } from "./body.ts";
import { challengeFor } from "./challenge.ts";
import { type Address, hostCheck } from "./hosts.ts";
import { Reply } from "./reply.ts";
import type { RequestContext } from "./request-context.ts";
import type { Route } from "./route.ts";

type Bindings = { Bindings: HttpBindings };

export function createApp(
  routes: Route[],
  parts: Parts,
  options: Address & { closing: AbortSignal },
): RequestListener {
  const originOf = hostCheck(options);
  const serve = (route?: Route) => async (context: Context<Bindings>) => {
    const { incoming: message, outgoing } = context.env;
    const abortSignal = () => abortSignalOf(outgoing, options.closing);
    const requestId = requestIdOf(message);
    const startedAt = performance.now();
    outgoing.setHeader("x-request-id", requestId);
    let origin = "";
    try {
      origin = originOf(message);
      if (!route)
        throw new CairnError("not-found", "There is no such route.", { hint: "See /api/v1/openapi.json." });
      const request = {
        parts,
        message,
        params: paramsOf(route, message),
        requestId,
        origin,
        abortSignal,
      };
      if (!(await forwardIfRemote(route, request, outgoing))) await (await route.run(request)).send(outgoing);
    } catch (error) {
      await sendError(error, route, outgoing, { parts, requestId, origin });
    }
    // The route's pattern is logged, never the address, which may hold a signature or a private name.
    const name = route ? `${route.method} ${route.path}` : "unknown";
    parts.metrics.countRequest(name, outgoing.statusCode);
    const level = outgoing.statusCode >= 400 ? "info" : "debug";
    parts.log[level](
      { requestId, route: name, status: outgoing.statusCode, ms: Math.round(performance.now() - startedAt) },
      "request",
    );
    return RESPONSE_ALREADY_SENT;
  };
  // Routing on the path as it was sent keeps "%2F" and ".." in a file's name from changing the route.
  const app = new Hono<Bindings>({ getPath: (_request, bindings) => rawPath(bindings?.env?.incoming) });
  for (const route of routes) {
    app.on(
      route.method,
      route.path.replace(/\{(\w+)\}/g, (_, name) => (name === "path" ? ":path{.*}" : `:${name}`)),
      serve(route),
    );
  }
  // A person who mistypes an address gets the web app, not an error in JSON.
  const webApp = routes.find(({ method, path }) => method === "GET" && path === "/");
  const wantsPage = ({ req }: Context) =>
    req.method === "GET" && !req.path.startsWith("/api/") && req.header("accept")?.startsWith("text/html");
  app.notFound((context) => serve(wantsPage(context) ? webApp : undefined)(context));
  // For a HEAD, Hono makes a new response, which would be written after ours and break the connection.
  return getRequestListener(async (request, bindings) => {
    const response = await app.fetch(request, bindings as HttpBindings);
    return request.method === "HEAD" ? RESPONSE_ALREADY_SENT : response;
  });
}

function requestIdOf({ headers }: IncomingMessage): string {
  return /^[0-9a-f-]{16,36}$/.exec(String(headers["x-request-id"]))?.[0] ?? randomUUID();
}

function rawPath(message?: IncomingMessage): string {
  return message?.url?.split("?", 1)[0] ?? "/";
}

function paramsOf(route: Route, message: IncomingMessage): Record<string, string> {
  const segments = rawPath(message).split("/");
  const params: Record<string, string> = {};
  for (const [index, part] of route.path.split("/").entries()) {
    if (!part.startsWith("{")) continue;
    try {
      params[part.slice(1, -1)] = decodeURIComponent(
        segments.slice(index, part === "{path}" ? undefined : index + 1).join("/"),
      );
    } catch {
      throw invalid("The address has a broken % escape.");
    }
  }
  return params;
}

function abortSignalOf(response: ServerResponse, closing: AbortSignal): AbortSignal {
  const gone = new AbortController();
  const abort = () => gone.abort();
  closing.addEventListener("abort", abort, { signal: gone.signal });
  response.once("close", abort);
  // A connection that is kept alive can bring a request while the server drains.
  if (closing.aborted) abort();
  return gone.signal;
}

async function sendError(
  thrown: unknown,
  route: Route | undefined,
  response: ServerResponse,
  { parts: { log, service }, requestId, origin }: Pick<RequestContext, "parts" | "requestId" | "origin">,
): Promise<void> {
  let error = CairnError.from(thrown);
  const clientLeft =
    response.destroyed && hasCode(thrown, "ECONNRESET", "ERR_STREAM_PREMATURE_CLOSE", "EPIPE");
  if (error.status >= 500 && !clientLeft) {
    log.error({ err: thrown, requestId }, "request failed");
    // The cause names the server's own files, so it stays in the log.
    const hint = `Try again. If it keeps failing, the server's log has the cause under ${requestId}.`;
    if (service.cell.isShared && isAboutMissingObject(error.message)) error = latePackError();
    else if (error.code === "failed")
      error = new CairnError("failed", "The server met an unexpected error.", { hint });
  }
  if (response.headersSent) return void response.destroy();
  const isForGit = route?.path.startsWith("/git/") ?? false;
  // Git shows a body only as plain text, and git-lfs only its `message`.
  const words = `${error.message} ${error.hint}`;
  const [text, type] =
    isForGit && route?.path.endsWith("/info/refs")
      ? [`${words}\n`, "text/plain; charset=utf-8"]
      : [
          JSON.stringify({ ...error.toJSON(), message: isForGit ? words : undefined }),
          "application/problem+json",
        ];
  const reply = new Reply(withoutTokens(text), type, { status: error.status });
  if (route && error.status === 401)
    reply.headers["www-authenticate"] = challengeFor(route, response.req, origin);
  if (error.code === "unavailable") reply.headers["retry-after"] = 1;
  await reply.send(response);
}
