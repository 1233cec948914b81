import { parseRetryAfter } from "../../../api/retry-after.ts";
import { CairnError, ERROR_CODES, hasCode, type Problem } from "../../../model/errors.ts";
import {
  type HttpRequest,
  type HttpResponse,
  jsonOf,
  NetworkFailure,
  type Spool,
  type Transport,
} from "./transport.ts";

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

export interface Call {
  method: string;
  path: string;
  query?: Record<string, string | number | boolean | null | undefined>;
  json?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
  /** Repeating it could do its work twice, so it is retried only when it cannot have arrived. */
  once?: boolean;
  /** Told of a failed attempt that may have done its work all the same. */
  onDoubt?(): void;
}

const DEFAULT_RETRY_SECONDS = 5;
/** A server that says "later" is there, and waits for a database or a store that is failing over. */
const OUTAGE_SECONDS = 30;

/** How long the reply behind an error asked us to stay away. */
const retryAfterMs = new WeakMap<object, number>();

/** A server and a token. Turns replies into data or `CairnError`s, and rides out short outages. */
export class Connection {
  readonly url: string;
  readonly spool: Spool;
  readonly #headers: Record<string, string>;
  private readonly transport: Transport;
  private readonly patienceMs: number;
  private readonly outagePatienceMs: number;

  constructor({ url, token, headers, transport, spool, retrySeconds }: ConnectionOptions) {
    this.url = url;
    this.spool = spool;
    this.#headers = {
      ...(token && { authorization: `Bearer ${token}` }),
      "content-type": "application/json",
      ...headers,
    };
    this.transport = transport;
    this.patienceMs = (retrySeconds ?? DEFAULT_RETRY_SECONDS) * 1000;
    this.outagePatienceMs = (retrySeconds ?? OUTAGE_SECONDS) * 1000;
  }

  /** A secret: it holds the token. */
  get authorization(): string {
    return this.#headers.authorization ?? "";
  }

  json<T>(call: Call): Promise<T> {
    return this.request(call, jsonOf<T>);
  }

  /** Deletes something. A repeat that finds it gone means that the attempt before worked. */
  async remove(path: string): Promise<void> {
    let isInDoubt = false;
    const onDoubt = () => {
      isInDoubt = true;
    };
    await this.json({ method: "DELETE", path, onDoubt }).catch((error) => {
      if (!isInDoubt || !hasCode(error, "not-found")) throw error;
    });
  }

  /** `read` is part of the attempt: a reply that breaks off is asked for again. */
  async request<T>(call: Call, read: (response: HttpResponse) => Promise<T>): Promise<T> {
    // A URL resolves "..", which would lead to another route or project.
    if (call.path.split("/").includes(".."))
      throw new CairnError("invalid", 'No name may be "..".', { hint: "Give paths from the project root." });
    const query = Object.entries(call.query ?? {})
      .flatMap(([name, value]) =>
        value === undefined || value === null ? [] : [`${name}=${encodeURIComponent(value)}`],
      )
      .join("&");
    const request: HttpRequest = {
      method: call.method,
      url: this.url + call.path + (query && `?${query}`),
      headers: { ...this.#headers, ...call.headers },
      body: call.json === undefined ? undefined : JSON.stringify(call.json),
      signal: call.signal,
    };
    return this.patiently(async () => read(await this.send(request)), call);
  }

  /** Sends a request as it is, without the token. */
  async send(request: HttpRequest): Promise<HttpResponse> {
    const response = await this.transport(request);
    if (response.status < 300) return response;
    const error = await errorOf(response);
    retryAfterMs.set(error, parseRetryAfter(response.header("retry-after")));
    throw error;
  }

  /** `isStore` marks a call to the object store behind the server, whose silence is an outage too. */
  async patiently<T>(
    attempt: () => Promise<T>,
    {
      once,
      onDoubt,
      signal,
      isStore,
    }: Pick<Call, "once" | "onDoubt" | "signal"> & { isStore?: boolean } = {},
  ): Promise<T> {
    let failingSince = 0;
    for (let failures = 0; ; failures++) {
      const started = Date.now();
      try {
        signal?.throwIfAborted();
        return await attempt();
      } catch (error) {
        signal?.throwIfAborted();
        if (!isPassing(error)) throw error;
        const isOffline = error instanceof NetworkFailure;
        const isInDoubt = isOffline ? error.mayHaveArrived : error.status >= 500;
        if (isInDoubt) onDoubt?.();
        // A transfer that ran for a while before it broke starts with new patience.
        if (failures === 0 || (Date.now() - started > this.patienceMs && failures < 3))
          failingSince = Date.now();
        const isOutage = isStore || (!isOffline && error.status === 503);
        const deadline = failingSince + (isOutage ? this.outagePatienceMs : this.patienceMs);
        if ((once && isInDoubt) || Date.now() + (retryAfterMs.get(error) ?? 0) >= deadline)
          throw isOffline ? this.unreachable(error) : error;
        await pause(failures, { after: error, signal });
      }
    }
  }

  unreachable(cause: NetworkFailure): CairnError {
    const hint = "Check that `cairn serve` is running at that address, then run the command again.";
    return new CairnError("unavailable", `Cannot reach ${this.url}: ${cause.message}.`, { hint, cause });
  }
}

/** Whether the same request may succeed later. */
export function isPassing(error: unknown): error is NetworkFailure | CairnError {
  if (error instanceof CairnError)
    return error.status === 429 || (error.status >= 500 && error.code !== "damaged");
  return error instanceof NetworkFailure;
}

/**
 * Waits a random time that grows with each failure, so that rivals stop colliding,
 * on top of any wait that the server asked for. An abort cuts it short.
 */
export function pause(
  failures: number,
  { after, signal }: { after?: object; signal?: AbortSignal } = {},
): Promise<void> {
  const ms = ((after && retryAfterMs.get(after)) ?? 0) + Math.random() * Math.min(25 * 2 ** failures, 1000);
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", end);
  });
}

/** Lets the server recognise a repeat. Pages served over plain HTTP have no `crypto.randomUUID`. */
export function idempotencyKey(id = crypto.getRandomValues(new Uint32Array(4)).join("-")) {
  return { "idempotency-key": id };
}

async function errorOf(response: HttpResponse): Promise<CairnError> {
  const { status } = response;
  const problem = await jsonOf<Problem | undefined>(response).catch(() => undefined);
  if (problem?.code && problem.code in ERROR_CODES)
    return new CairnError(problem.code, problem.detail, { ...problem, status });
  const code = status === 429 || status > 500 ? "unavailable" : "failed";
  return new CairnError(code, `The server answered HTTP ${status}.`, {
    hint: "Check that the address is a Cairn server's.",
    status,
  });
}
