import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { get } from "node:https";
import { json } from "node:stream/consumers";
import { MAX_MESSAGE_BYTES } from "../../control/oauth/clients.ts";
import { CairnError } from "../../model/errors.ts";
import { connectionTo } from "../../webhooks/targets.ts";
import { decodedBody } from "./body.ts";

const TIMEOUT_SECONDS = 5;

/** Reads an OAuth client's metadata document. Like a webhook, it reaches only public or allowed addresses, and follows no redirect. */
export async function fetchClientDocument(url: URL, allowed: string[]): Promise<unknown> {
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  try {
    const headers = { accept: "application/json", "user-agent": "Cairn" };
    const request = get(url, { ...(await connectionTo(url, allowed)), headers, signal }).on(
      "error",
      () => {},
    );
    const [reply] = await once(request, "response");
    return await documentIn(reply).finally(() => request.destroy());
  } catch (cause) {
    const { message, code } = cause as NodeJS.ErrnoException;
    const reason = signal.aborted ? `There was no answer in ${TIMEOUT_SECONDS} seconds.` : message || code;
    throw new CairnError("invalid", `The client's description cannot be read from ${url.host}: ${reason}`, {
      hint: "Try again. If it keeps failing, ask the operator whether this server can reach that host.",
      cause,
    });
  }
}

async function documentIn(reply: IncomingMessage): Promise<unknown> {
  if (reply.statusCode !== 200) throw new Error(`It answered HTTP ${reply.statusCode}.`);
  try {
    return await json(decodedBody(reply, MAX_MESSAGE_BYTES));
  } catch {
    // The parser's own message would quote the reply.
    throw new Error(`It is not JSON of at most ${MAX_MESSAGE_BYTES} bytes.`);
  }
}
