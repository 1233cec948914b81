import { buildQueryString, HttpResponse } from "@smithy/core/protocols";
import { NodeHttpHandler } from "@smithy/node-http-handler";
import { NetworkFailure } from "../system/network/failures.ts";
import { callService } from "../system/network/fetch.ts";
import { proxyFor } from "../system/network/forward-proxy.ts";

const SILENCE_MS = 30_000;

/** Chooses the route for each request, since the SDK also asks other hosts for its keys through it. */
export class ProxyAwareHandler extends NodeHttpHandler {
  constructor() {
    super({ connectionTimeout: 5000, socketTimeout: SILENCE_MS });
  }

  override async handle(...[request, options]: Parameters<NodeHttpHandler["handle"]>) {
    const { protocol, hostname, port, method, body } = request;
    const origin = `${protocol}//${hostname}${port ? `:${port}` : ""}`;
    if (!proxyFor(origin)) return super.handle(request, options);
    const query = buildQueryString(request.query);
    const path = request.path + (query && `?${query}`);
    // The body is sent without waiting for leave, which not every proxy passes on.
    const { Expect: _, ...headers } = request.headers;
    const signal = options?.abortSignal as AbortSignal | undefined;
    const reply = await callService(
      origin,
      { method, path, headers, signal, timeout: SILENCE_MS },
      body,
    ).catch((error) => {
      // The SDK repeats a call whose error has this mark.
      const mayPass = error instanceof NetworkFailure && !error.explanation.isLasting;
      throw mayPass ? Object.assign(error, { $retryable: {} }) : error;
    });
    const { statusCode = 0, statusMessage: reason } = reply;
    const replyHeaders = reply.headers as Record<string, string>;
    return { response: new HttpResponse({ statusCode, reason, headers: replyHeaders, body: reply }) };
  }
}
