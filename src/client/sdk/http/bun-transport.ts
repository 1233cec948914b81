import { failureOf } from "../../../system/network/failures.ts";
import { readReply } from "./fetch-transport.ts";
import { bytesOf, type HttpRequest, type HttpResponse, SILENCE_MS } from "./transport.ts";

const MAX_BODY_BYTES = 1024 ** 2;

/**
 * Bun's `fetch` answers in a fifth of the time that its `node:http` takes to load. It does not tell how much it has sent,
 * and repeats a PUT or DELETE by itself, so those requests are not for it.
 */
export function suitsBun({ method, headers, body, onSent }: HttpRequest): boolean {
  const isShort = typeof body !== "object" || Number(headers["content-length"]) <= MAX_BODY_BYTES;
  return (method === "GET" || method === "POST") && isShort && !onSent;
}

/** Never takes a proxy. */
export async function bunTransport({
  method,
  url,
  headers,
  body,
  signal,
}: HttpRequest): Promise<HttpResponse> {
  const whole = typeof body === "object" && Symbol.asyncIterator in body ? await bytesOf({ body }) : body;
  const options = { proxy: false, decompress: false, redirect: "manual", timeout: SILENCE_MS };
  const response = await fetch(url, {
    method,
    headers,
    body: whole,
    signal,
    ...options,
  } as RequestInit).catch((cause) =>
    Promise.reject(signal?.aborted ? cause : failureOf(inPlainWords(cause), {})),
  );
  const header = (name: string) => response.headers.get(name) ?? undefined;
  return { status: response.status, header, body: readReply(response, inPlainWords) };
}

const CAUSES: Record<string, string> = {
  ECONNREFUSED: "the connection was refused (ECONNREFUSED)",
  ECONNRESET: "the connection broke off (ECONNRESET)",
  TimeoutError: "the server stopped answering",
};

/** Bun's own messages give advice to a programmer. */
function inPlainWords(cause: Error & { code?: string }): Error {
  const message = CAUSES[cause.code ?? ""] ?? CAUSES[cause.name];
  return message ? Object.assign(new Error(message, { cause }), { code: cause.code }) : cause;
}
