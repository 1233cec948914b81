import { randomUUID } from "node:crypto";
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { chain } from "../../collections/chain.ts";
import type { Directory } from "./directory.ts";
import { relay } from "./relay.ts";

interface ForwardOptions {
  nodes(): Promise<string[]>;
  /** These replace the client's headers of the same names. */
  headers: IncomingHttpHeaders;
  repeat?: "safe" | "by-key";
  /** Rejects once the client may no longer have the reply. */
  recheck?(): Promise<unknown>;
}

/** A body up to this size is buffered, so that it can be sent to a second node. */
const MAX_BUFFERED_BYTES = 4 * 1024 ** 2;
const WAIT_MS = 15_000;
const RECHECK_MS = 2000;
const HOP_BY_HOP = /^(connection|keep-alive|transfer-encoding|te|trailer|upgrade|expect|proxy-.*)$/;

/** Passes a client's request to another node, and its reply back, in streams. */
export async function forward(
  directory: Directory,
  message: IncomingMessage,
  response: ServerResponse,
  options: ForwardOptions,
): Promise<void> {
  const stop = new AbortController();
  response.once("close", () => response.writableFinished || stop.abort());
  const headers = withoutHopByHop({ ...message.headers, ...options.headers });
  if (options.repeat === "by-key") headers["idempotency-key"] ??= randomUUID();
  const { method = "GET", url: path = "/" } = message;
  const isRepeatable = options.repeat !== undefined || method === "GET" || method === "HEAD";
  const body = await bufferIfSmall(message);
  const reply = await relay(directory, {
    nodes: options.nodes,
    method,
    path,
    headers,
    body,
    isRepeatable,
    waitMs: WAIT_MS,
    signal: stop.signal,
  });

  const stopIfRefused = (error: { status?: number }) => (error.status ?? 500) < 500 && stop.abort();
  const watch = setInterval(() => options.recheck?.().catch(stopIfRefused), RECHECK_MS);
  response.writeHead(reply.statusCode ?? 502, withoutHopByHop(reply.headers));
  await pipeline(reply, response).finally(() => clearInterval(watch));
}

function withoutHopByHop(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(
    Object.entries(headers).filter(([name, value]) => value !== undefined && !HOP_BY_HOP.test(name)),
  );
}

async function bufferIfSmall(message: IncomingMessage): Promise<Buffer | AsyncIterable<Buffer>> {
  const chunks = () => message.iterator({ destroyOnReturn: false });
  const held: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks()) {
    held.push(chunk);
    size += chunk.length;
    if (size > MAX_BUFFERED_BYTES) break;
  }
  if (size <= MAX_BUFFERED_BYTES) return Buffer.concat(held);
  return chain(held, chunks());
}
