import { parseRetryAfter } from "../../../api/retry-after.ts";
import { CairnError, ERROR_CODES, type Problem } from "../../../model/errors.ts";
import { NetworkFailure, proxyAdvice } from "../../../system/network/failures.ts";
import { jsonBody } from "./json-body.ts";
import { backOff, isTransient, ReplyError, retryAfterMs } from "./retry.ts";
import { type HttpRequest, type HttpResponse, jsonOf, type Spool, type Transport } from "./transport.ts";

export interface ConnectionOptions {
  url: string;
  /** A page with a session cookie needs none. */
  token?: string;
  /** Sent with every call to the API. */
  headers?: Record<string, string>;
  transport: Transport;
  spool: Spool;
  /** How long a request keeps trying after its first failure: by default 5, or 30 while the server answers 503. */
  retrySeconds?: number;
}

export interface ApiRequest {
  method: string;
  path: string;
  query?: Record<string, string | number | boolean | null | undefined>;
  json?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
  /** Repeating it could do its work twice, so it is retried only when it cannot have arrived. */
  once?: boolean;
  /** Called when an attempt fails in a way that leaves open whether the server ran it. */
  onUncertain?(): void;
  /** The connection is made at once, but `json` is sent only once this has resolved. */
  sendAfter?: Promise<void>;
}

const DEFAULT_RETRY_SECONDS = 5;
/** A server that answers 503 is up, and is waiting for a database or a store to fail over. */
const OUTAGE_SECONDS = 30;

/** A server and a token. Turns replies into data or `CairnError`s, and retries through short outages. */
export class Connection {
  readonly url: string;
  readonly spool: Spool;
  readonly transport: Transport;
  readonly #options: ConnectionOptions;
  readonly #headers: Record<string, string>;
  private readonly retryMs: number;
  private readonly outageRetryMs: number;

  constructor(options: ConnectionOptions) {
    const { url, token, headers, transport, spool, retrySeconds } = options;
    this.#options = options;
    this.url = url;
    this.spool = spool;
    this.#headers = {
      ...(token && { authorization: `Bearer ${token}` }),
      "content-type": "application/json",
      ...headers,
    };
    this.transport = transport;
    this.retryMs = (retrySeconds ?? DEFAULT_RETRY_SECONDS) * 1000;
    this.outageRetryMs = (retrySeconds ?? OUTAGE_SECONDS) * 1000;
  }

  /** The same connection, with more headers on every call. */
  withHeaders(headers: Record<string, string>): Connection {
    return new Connection({ ...this.#options, headers: { ...this.#options.headers, ...headers } });
  }

  /** A secret: it holds the token. */
  get authorization(): string {
    return this.#headers.authorization ?? "";
  }

  urlOf(call: ApiRequest): string {
    const query = Object.entries(call.query ?? {})
      .flatMap(([name, value]) =>
        value === undefined || value === null ? [] : [`${name}=${encodeURIComponent(value)}`],
      )
      .join("&");
    return this.url + call.path + (query && `?${query}`);
  }

  json<T>(call: ApiRequest): Promise<T> {
    return this.request(call, jsonOf<T>);
  }

  /** `read` is part of the attempt: a reply that breaks off is asked for again. */
  async request<T>(call: ApiRequest, read: (response: HttpResponse) => Promise<T>): Promise<T> {
    // A URL resolves "..", which would lead to another route or project.
    if (call.path.split("/").includes(".."))
      throw new CairnError("invalid", 'A path may not have ".." in it.', {
        hint: "Give paths from the project root.",
      });
    const request: HttpRequest = {
      method: call.method,
      url: this.urlOf(call),
      headers: { ...this.#headers, ...call.headers },
      signal: call.signal,
    };
    const json = call.json === undefined ? undefined : jsonBody(call.json);
    return this.withRetries(async () => {
      const response = await this.send(withBody(request, json, call.sendAfter));
      if (response.status === ERROR_CODES.proposed.status) throw await errorOf(response);
      return read(response);
    }, call);
  }

  /** Sends a request as it is, without the token. */
  async send(request: HttpRequest): Promise<HttpResponse> {
    const response = await this.transport(request);
    if (response.status < 300) return response;
    throw await errorOf(response);
  }

  /** `objectStore` is the origin of a direct call to the object store, which gets as long as a server that answers 503. */
  async withRetries<T>(
    attempt: () => Promise<T>,
    {
      once,
      onUncertain,
      signal,
      objectStore,
    }: Pick<ApiRequest, "once" | "onUncertain" | "signal"> & { objectStore?: string } = {},
  ): Promise<T> {
    let failingSince = 0;
    for (let failures = 0; ; failures++) {
      const started = Date.now();
      try {
        signal?.throwIfAborted();
        return await attempt();
      } catch (error) {
        signal?.throwIfAborted();
        if (!isTransient(error)) throw error;
        const isOffline = error instanceof NetworkFailure;
        const mayHaveRun = isOffline ? error.mayHaveArrived : error.status >= 500;
        if (mayHaveRun) onUncertain?.();
        // A transfer that ran for a while before it broke gets the whole retry time again.
        if (failures === 0 || (Date.now() - started > this.retryMs && failures < 3))
          failingSince = Date.now();
        const isOutage = objectStore || (!isOffline && error.status === 503);
        const deadline = failingSince + (isOutage ? this.outageRetryMs : this.retryMs);
        const isHopeless = isOffline && error.explanation.isLasting;
        if (isHopeless || (once && mayHaveRun) || Date.now() + retryAfterMs(error) >= deadline)
          throw isOffline ? this.unreachable(error, objectStore) : error;
        await backOff(failures, { error, signal });
      }
    }
  }

  unreachable(cause: NetworkFailure, objectStore?: string): CairnError {
    const [target, usualHint] = objectStore
      ? [`the store of large files at ${objectStore}`, "Check that this machine may reach that address too."]
      : [this.url, "Check that `cairn serve` is running at that address, then run the command again."];
    const { hint = usualHint } = cause.explanation;
    return new CairnError("unavailable", `Cannot reach ${target}: ${cause.message}.`, { hint, cause });
  }
}

function withBody(
  request: HttpRequest,
  json?: ReturnType<typeof jsonBody>,
  after?: Promise<void>,
): HttpRequest {
  async function* delayed(pieces: AsyncIterable<Uint8Array> | Uint8Array[]) {
    await after;
    yield* pieces;
  }
  if (typeof json === "function") return { ...request, body: delayed(json()) };
  if (!after) return { ...request, body: json };
  const bytes = new TextEncoder().encode(json);
  const headers = { ...request.headers, "content-length": `${bytes.length}` };
  return { ...request, headers, body: delayed([bytes]) };
}

async function errorOf(response: HttpResponse): Promise<CairnError> {
  const { status } = response;
  const sent = await jsonOf<Problem | undefined>(response).catch(() => undefined);
  const isCairns = sent?.code && sent.code in ERROR_CODES;
  const problem = isCairns
    ? sent
    : {
        code: status === 429 || status > 500 ? ("unavailable" as const) : ("failed" as const),
        ...foreignReply(response),
      };
  return new ReplyError({ ...problem, status }, parseRetryAfter(response.header("retry-after")));
}

/** Explains an error reply that is not Cairn's. */
function foreignReply({ status, proxy }: HttpResponse): { detail: string; hint: string } {
  if (!proxy)
    return {
      detail: `The server answered HTTP ${status}.`,
      hint: "Check that the address is a Cairn server's.",
    };
  return {
    detail: `The server, or ${proxy} on the way to it, answered HTTP ${status}.`,
    hint: proxyAdvice(proxy, status).hint,
  };
}
