import type { ClientRequest, IncomingMessage } from "node:http";
import { bun } from "../../../system/bun-api.ts";
import { failureOf, NetworkFailure } from "../../../system/network/failures.ts";
import { type ForwardProxy, proxyFor } from "../../../system/network/forward-proxy.ts";
import { startRequest } from "../../../system/network/request.ts";
import { bunTransport, suitsBun } from "./bun-transport.ts";
import { chunksOf, type HttpRequest, type HttpResponse, SILENCE_MS } from "./transport.ts";

/** Node's `fetch` takes longer to load than a whole submit takes to run. */
export async function nodeTransport(request: HttpRequest): Promise<HttpResponse> {
  const proxy = proxyFor(request.url);
  return bun && !proxy && suitsBun(request) ? bunTransport(request) : send(request, proxy);
}

/** Never takes a proxy. For a server's calls to itself and its cluster, whose credentials must not leave that network. */
export function directTransport(request: HttpRequest): Promise<HttpResponse> {
  return send(request, undefined);
}

function send(
  { method, url, headers, body, signal, onSent }: HttpRequest,
  proxy: ForwardProxy | undefined,
): Promise<HttpResponse> {
  // What comes through a tunnel is the target's own.
  const atProxy = proxy && url.startsWith("http:");
  return new Promise((resolve, reject) => {
    const outgoing = startRequest(url, { method, headers, signal, timeout: SILENCE_MS }, proxy);
    outgoing.on("response", (incoming) => {
      const header = (name: string) => incoming.headers[name]?.toString();
      resolve({
        status: incoming.statusCode ?? 0,
        header,
        body: readReply(incoming, outgoing),
        proxy: atProxy ? proxy.label : undefined,
      });
    });
    outgoing.on("timeout", () => outgoing.destroy(new Error("the server stopped answering")));
    outgoing.on("error", (cause) => reject(signal?.aborted ? cause : failureOf(cause, { proxy, atProxy })));
    if (typeof body !== "object" || body instanceof Uint8Array) outgoing.end(body);
    else {
      sendStream(chunksOf(body), outgoing, onSent).catch((error) => {
        reject(error);
        outgoing.destroy();
      });
    }
  });
}

async function sendStream(
  body: AsyncIterable<Uint8Array>,
  outgoing: ClientRequest,
  onSent: HttpRequest["onSent"],
): Promise<void> {
  let sent = 0;
  let closed = () => {};
  outgoing.once("close", () => closed());
  for await (const chunk of body) {
    if (outgoing.destroyed) return;
    await new Promise<void>((resolve) => {
      closed = resolve;
      outgoing.write(chunk, () => resolve());
    });
    sent += chunk.length;
    onSent?.(sent);
  }
  outgoing.end();
}

async function* readReply(incoming: IncomingMessage, outgoing: ClientRequest): AsyncGenerator<Uint8Array> {
  try {
    // Most replies arrive in one piece, and setting up the stream's iterator takes a command over a millisecond.
    if (incoming.complete && incoming.readableLength > 0 && !incoming.destroyed) {
      // Bun gives one piece for each call, and Node 20 all of them.
      const pieces = [];
      for (let piece = incoming.read(); piece !== null; piece = incoming.read()) pieces.push(piece);
      // Until then the connection is not free for the next request, and an abort is an uncaught error in Node.
      await new Promise((resolve) => incoming.once("close", resolve));
      yield* pieces;
    } else yield* incoming;
  } catch (cause) {
    throw new NetworkFailure(cause, true);
  } finally {
    // The server has refused an upload that is still being sent.
    if (!outgoing.writableEnded) outgoing.destroy();
  }
}
