import { Cairn } from "./sdk/cairn.ts";
import { blobSpool } from "./sdk/http/blob-spool.ts";
import { Connection, type ConnectionOptions } from "./sdk/http/connection.ts";
import { fetchTransport } from "./sdk/http/fetch-transport.ts";
import { serverUrl } from "./sdk/http/server-url.ts";
import type { Transport } from "./sdk/http/transport.ts";

export { CairnError } from "../model/errors.ts";
export { NetworkFailure } from "../system/network/failures.ts";
export type * from "./index.ts";

declare const location: { origin: string };

export interface ConnectOptions
  extends Partial<Pick<ConnectionOptions, "url" | "token" | "headers" | "retrySeconds">> {
  /** Told at once of each attempt that finds the server away, by its silence or a proxy's word, while the call goes on trying. */
  onUnreachable?(): void;
}

/**
 * The SDK without checkouts. By default it calls the page's own origin, with the page's cookies.
 * @example const project = connect().project("deal");
 */
export function connect({ url = location.origin, onUnreachable, ...options }: ConnectOptions = {}): Cairn {
  const transport: Transport = async (request) => {
    const response = await fetchTransport(request).catch((error) => {
      if (!request.signal?.aborted) onUnreachable?.();
      throw error;
    });
    if (response.status === 502 || response.status === 504) onUnreachable?.();
    return response;
  };
  const platform = { transport, spool: blobSpool };
  return new Cairn(
    new Connection({
      ...options,
      headers: { "x-cairn-csrf": "1", ...options.headers },
      ...platform,
      url: serverUrl(url),
    }),
  );
}
