import type { IncomingMessage } from "node:http";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { CairnError } from "../../model/errors.ts";
import { failureOf, proxyRefusal } from "./failures.ts";
import { proxyFor } from "./forward-proxy.ts";
import { type Options, startRequest } from "./request.ts";

type Init = Pick<RequestInit, "method" | "headers" | "signal"> & { body?: unknown };

/**
 * As much of `fetch` as calls to a model, a store or a sign-in provider use. Node's own knows no proxy, and gives a slow
 * model only five minutes. This follows no redirect, which would pass a key on. It checks no address, so it is only for
 * those that an operator has set.
 */
export async function fetchService(
  url: string,
  { method, headers, body, signal }: Init = {},
): Promise<Response> {
  const options = { method, headers: Object.fromEntries(new Headers(headers)), signal: signal ?? undefined };
  try {
    const reply = await callService(url, options, body instanceof URLSearchParams ? `${body}` : body);
    const bytes = await buffer(reply);
    // A 204 may not be given even an empty body.
    return new Response(bytes.length > 0 ? bytes : null, {
      status: reply.statusCode,
      statusText: reply.statusMessage,
      headers: reply.headers as Record<string, string>,
    });
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof CairnError) throw error;
    const failure = failureOf(error as Error, {});
    // The AI SDK tries again after an error that is worded as `fetch` words it.
    throw failure.explanation.isLasting ? failure : new TypeError("fetch failed", { cause: failure });
  }
}

/** Sends text, bytes or a stream through the environment's proxy, if it has one. A proxy's own reply is a `NetworkFailure`. */
export function callService(url: string, options: Options, body: unknown): Promise<IncomingMessage> {
  const proxy = proxyFor(url);
  const atProxy = proxy && url.startsWith("http:");
  return new Promise((resolve, reject) => {
    const request = startRequest(url, options, proxy);
    request.on("response", (reply) => {
      if (!atProxy || !isProxysOwn(reply)) return resolve(reply);
      reject(proxyRefusal(proxy.label, reply.statusCode ?? 0));
      request.destroy();
    });
    if (options.timeout) request.on("timeout", () => request.destroy(new Error("no answer came")));
    request.on("error", (cause) => reject(failureOf(cause, { proxy, atProxy })));
    if (body instanceof Readable) body.on("error", (error) => request.destroy(error)).pipe(request);
    else request.end(body);
  });
}

/** A proxy refuses with a page, and these services with JSON or XML. */
function isProxysOwn({ statusCode: status = 0, headers }: IncomingMessage): boolean {
  const isPage = /^text\/html/.test(headers["content-type"] ?? "");
  return status === 407 || (isPage && (status === 401 || status === 403 || status >= 500));
}
