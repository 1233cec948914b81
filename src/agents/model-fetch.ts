import type { IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import { failureOf, proxyAdvice } from "../client/sdk/http/failures.ts";
import { proxyFor } from "../client/sdk/http/forward-proxy.ts";
import { startRequest } from "../client/sdk/http/node-request.ts";
import { NetworkFailure } from "../client/sdk/http/transport.ts";

/**
 * As much of `fetch` as the providers use. Node's own knows no proxy, and gives a slow model only five minutes.
 * This follows no redirect, which would pass the key on.
 */
export async function modelFetch(url: string, init: RequestInit = {}): Promise<Response> {
  const proxy = proxyFor(url);
  const headers = Object.fromEntries(new Headers(init.headers));
  const options = { method: init.method, headers, signal: init.signal ?? undefined };
  try {
    const reply = await new Promise<IncomingMessage>((resolve, reject) => {
      startRequest(url, options, proxy).on("response", resolve).on("error", reject).end(init.body);
    });
    const body = await buffer(reply);
    if (proxy && reply.statusCode === 407)
      throw new NetworkFailure(undefined, false, { ...proxyAdvice(proxy.label, 407), isLasting: true });
    return new Response(body, {
      status: reply.statusCode,
      statusText: reply.statusMessage,
      headers: reply.headers as Record<string, string>,
    });
  } catch (error) {
    init.signal?.throwIfAborted();
    const failure = failureOf(error as Error, { proxy });
    // The AI SDK tries again after an error that is worded as `fetch` words it.
    throw failure.explanation.isLasting ? failure : new TypeError("fetch failed", { cause: failure });
  }
}
