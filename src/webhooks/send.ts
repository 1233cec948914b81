import { createHmac, randomBytes } from "node:crypto";
import { request as httpRequest, type IncomingMessage, type RequestOptions } from "node:http";
import { request as httpsRequest } from "node:https";
import { parseRetryAfter } from "../api/retry-after.ts";
import { connectionTo } from "./targets.ts";

export interface Message {
  url: string;
  secret: string;
  /** The same for every attempt, so that a receiver can drop repeats. */
  id: string;
  body: string;
}

interface SendResult {
  status: number | null;
  error: string | null;
  retryAfterMs: number;
}

export const SECRET_PREFIX = "whsec_";
const TIMEOUT_SECONDS = 15;

export function newSecret(): string {
  return SECRET_PREFIX + randomBytes(32).toString("base64");
}

/** One attempt. Nothing of the reply is kept but its status, and no redirect is followed. */
export async function send(message: Message, allowed: string[], signal: AbortSignal): Promise<SendResult> {
  try {
    const url = new URL(message.url);
    const reply = await post(url, await connectionTo(url, allowed), message, signal);
    const status = reply.statusCode ?? 0;
    const error = status >= 200 && status < 300 ? null : `The target answered HTTP ${status}.`;
    return { status, error, retryAfterMs: parseRetryAfter(reply.headers["retry-after"]) };
  } catch (cause) {
    const { message, code } = cause as NodeJS.ErrnoException;
    return { status: null, error: (message || String(code)).slice(0, 200), retryAfterMs: 0 };
  }
}

function post(url: URL, connection: RequestOptions, message: Message, signal: AbortSignal) {
  const options = {
    ...connection,
    method: "POST",
    headers: { "content-type": "application/json", "user-agent": "Cairn", ...signatureHeaders(message) },
    signal,
  };
  return new Promise<IncomingMessage>((resolve, reject) => {
    const request = (url.protocol === "https:" ? httpsRequest : httpRequest)(url, options, (reply) => {
      resolve(reply);
      request.destroy();
    });
    const giveUp = () => request.destroy(new Error(`There was no answer in ${TIMEOUT_SECONDS} seconds.`));
    const timer = setTimeout(giveUp, TIMEOUT_SECONDS * 1000);
    request.on("error", reject).on("close", () => {
      clearTimeout(timer);
      reject(new Error("The target closed the connection."));
    });
    request.end(message.body);
  });
}

/** As the Standard Webhooks specification has them. */
function signatureHeaders({ id, secret, body }: Message): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(secret.slice(SECRET_PREFIX.length), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}
