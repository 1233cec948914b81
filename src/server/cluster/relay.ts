import { request as httpRequest, type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import { request as httpsRequest } from "node:https";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { type CairnError, hasCode, unavailable } from "../../model/errors.ts";
import type { Directory } from "./directory.ts";

/** Carries the signed credential from a proxy to a replica. */
export const CREDENTIAL_HEADER = "cairn-credential";

/** A request that any of several nodes can answer. */
export interface RelayRequest {
  /** The candidates, best first. Called again before each round of attempts. */
  nodes(): Promise<string[]>;
  method: string;
  path: string;
  headers: OutgoingHttpHeaders;
  /** A stream can be sent only once. */
  body: Buffer | AsyncIterable<Buffer>;
  /** Whether it may be sent again although a node may have done its work. */
  isRepeatable: boolean;
  /** How long it waits for a node, or for that node's database, to come back. */
  waitMs: number;
  signal?: AbortSignal;
}

const CHECK_EVERY_MS = 1000;
const ROUND_PAUSE_MS = 150;

/** Sends a request on, and fails over from a node that is dead, frozen or draining. */
export async function relay(directory: Directory, request: RelayRequest): Promise<IncomingMessage> {
  const isStream = !Buffer.isBuffer(request.body);
  let cause: unknown;
  for (
    const deadline = Date.now() + request.waitMs;
    Date.now() < deadline;
    await sleep(ROUND_PAUSE_MS, null, request)
  ) {
    for (const url of await request.nodes()) {
      if (isStream && !(await directory.isUp(url))) continue;
      try {
        const reply = await send(directory, url, request);
        if (reply.statusCode !== 503 || isStream || !request.isRepeatable || Date.now() > deadline - 1000)
          return reply;
        reply.resume();
      } catch (error) {
        request.signal?.throwIfAborted();
        void directory.isUp(url);
        cause = error;
        if (isStream || !(request.isRepeatable || hasCode(error, "ECONNREFUSED"))) throw noNodeAnswers(cause);
      }
    }
  }
  throw noNodeAnswers(cause);
}

function send(
  directory: Directory,
  url: string,
  { method, path, headers, body, signal }: RelayRequest,
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const outgoing = (url.startsWith("https:") ? httpsRequest : httpRequest)(
      url,
      { method, path, headers, signal },
      resolve,
    );
    // A frozen process still accepts connections, and a healthy one may be slow, so its health is probed meanwhile.
    const watch = setInterval(async () => {
      if (!(await directory.isUp(url))) outgoing.destroy(new Error(`${url} stopped answering`));
    }, CHECK_EVERY_MS);
    outgoing.on("error", reject).on("close", () => clearInterval(watch));
    if (Buffer.isBuffer(body)) outgoing.end(body);
    else pipeline(body, outgoing).catch(reject);
  });
}

function noNodeAnswers(cause: unknown): CairnError {
  return unavailable("No server that holds this project is answering.", { cause });
}
