import { randomUUID } from "node:crypto";
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import type { Directory } from "./directory.ts";
import { relay } from "./relay.ts";

interface Forwarding {
  nodes(): Promise<string[]>;
  /** Replace the client's own. */
  headers: IncomingHttpHeaders;
  repeat?: "safe" | "by-key";
  /** Rejects once the client may no longer have the reply. */
  recheck?(): Promise<unknown>;
}

/** A body up to this size is held, so that it can be sent to a second node. */
const MAX_HELD_BYTES = 4 * 1024 ** 2;
const PATIENCE_MS = 15_000;
const RECHECK_MS = 2000;
const HOP_BY_HOP = /^(connection|keep-alive|transfer-encoding|te|trailer|upgrade|expect|proxy-.*)$/;

/** Passes a client's request to another node, and its reply back, in streams. */
export async function forward(
  directory: Directory,
  message: IncomingMessage,
  response: ServerResponse,
  how: Forwarding,
): Promise<void> {
  const stop = new AbortController();
  response.once("close", () => response.writableFinished || stop.abort());
  const headers = endToEnd({ ...message.headers, ...how.headers });
  if (how.repeat === "by-key") headers["idempotency-key"] ??= randomUUID();
  const { method = "GET", url: path = "/" } = message;
  const isRepeatable = how.repeat !== undefined || method === "GET" || method === "HEAD";
  const body = await holdIfSmall(message);
  const reply = await relay(directory, {
    nodes: how.nodes,
    method,
    path,
    headers,
    body,
    isRepeatable,
    patienceMs: PATIENCE_MS,
    signal: stop.signal,
  });

  const refused = (error: { status?: number }) => (error.status ?? 500) < 500 && stop.abort();
  const watch = setInterval(() => how.recheck?.().catch(refused), RECHECK_MS);
  response.writeHead(reply.statusCode ?? 502, endToEnd(reply.headers));
  await pipeline(reply, response).finally(() => clearInterval(watch));
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(
    Object.entries(headers).filter(([name, value]) => value !== undefined && !HOP_BY_HOP.test(name)),
  );
}

async function holdIfSmall(message: IncomingMessage): Promise<Buffer | AsyncIterable<Buffer>> {
  const chunks = () => message.iterator({ destroyOnReturn: false });
  const held: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks()) {
    held.push(chunk);
    size += chunk.length;
    if (size > MAX_HELD_BYTES) break;
  }
  if (size <= MAX_HELD_BYTES) return Buffer.concat(held);
  return (async function* () {
    yield* held;
    yield* chunks();
  })();
}
