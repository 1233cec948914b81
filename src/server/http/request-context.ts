import type { IncomingMessage } from "node:http";
import type { Parts } from "../parts.ts";

/** One request, before its access has been checked. */
export interface RequestContext<Params = Partial<Record<string, string>>> {
  parts: Parts;
  message: IncomingMessage;
  /** The values of the `{names}` in the endpoint's path. */
  params: Params;
  /** In the reply as `X-Request-Id`, and in every line logged about it. */
  requestId: string;
  /** The server's address as this client reaches it. */
  origin: string;
  /** Aborts when the client leaves or the server closes. */
  abortSignal(): AbortSignal;
}
