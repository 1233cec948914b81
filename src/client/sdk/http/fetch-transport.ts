import { NetworkFailure } from "../../../system/network/failures.ts";
import { bytesOf, chunksOf, type HttpRequest, type HttpResponse } from "./transport.ts";

/** As much of the browser's class as is used here. */
declare class XMLHttpRequest {
  status: number;
  response: Blob;
  responseType: string;
  upload: { onprogress(event: { loaded: number }): void };
  onloadend(): void;
  open(method: string, url: string): void;
  setRequestHeader(name: string, value: string): void;
  getResponseHeader(name: string): string | null;
  send(body: unknown): void;
  abort(): void;
}

/** Sends the page's cookies to its own origin, as `fetch` does by default. */
export async function fetchTransport(request: HttpRequest): Promise<HttpResponse> {
  const { method, url, headers, body, signal, onSent } = request;
  if (onSent && body instanceof Blob && typeof XMLHttpRequest !== "undefined") return withProgress(request);
  const whole = typeof body === "object" && Symbol.asyncIterator in body ? await bytesOf({ body }) : body;
  const response = await fetch(url, { method, headers, body: whole as RequestInit["body"], signal }).catch(
    (cause) => {
      throw new NetworkFailure(cause, true);
    },
  );
  const header = (name: string) => response.headers.get(name) ?? undefined;
  return { status: response.status, header, body: readReply(response) };
}

export async function* readReply(
  { body }: Response,
  reword = (cause: Error) => cause,
): AsyncGenerator<Uint8Array> {
  try {
    if (body) yield* chunksOf(body);
  } catch (cause) {
    throw new NetworkFailure(reword(cause as Error), true);
  }
}

/** `fetch` cannot tell how much of a body it has sent. */
function withProgress({ method, url, headers, body, signal, onSent }: HttpRequest): Promise<HttpResponse> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    const abort = () => request.abort();
    request.open(method, url);
    request.responseType = "blob";
    for (const [name, value] of Object.entries(headers))
      if (name !== "content-length") request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded }) => onSent?.(loaded);
    request.onloadend = () => {
      signal?.removeEventListener("abort", abort);
      const header = (name: string) => request.getResponseHeader(name) ?? undefined;
      if (request.status === 0) reject(new NetworkFailure("the upload broke off", true));
      else resolve({ status: request.status, header, body: chunksOf(request.response) });
    };
    signal?.addEventListener("abort", abort);
    request.send(body);
  });
}
