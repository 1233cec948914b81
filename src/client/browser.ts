import { Cairn } from "./sdk/cairn.ts";
import { blobSpool } from "./sdk/http/blob-spool.ts";
import { Connection, type ConnectionOptions } from "./sdk/http/connection.ts";
import { fetchTransport } from "./sdk/http/fetch-transport.ts";
import { serverUrl } from "./sdk/http/server-url.ts";

export { CairnError } from "../model/errors.ts";
export type * from "./index.ts";

declare const location: { origin: string };

export type ConnectOptions = Partial<Pick<ConnectionOptions, "url" | "token" | "headers" | "retrySeconds">>;

/**
 * The SDK without checkouts. By default it calls the page's own origin, with the page's cookies.
 * @example const project = connect().project("deal");
 */
export function connect({ url = location.origin, ...options }: ConnectOptions = {}): Cairn {
  const platform = { transport: fetchTransport, spool: blobSpool };
  return new Cairn(
    new Connection({
      ...options,
      headers: { "x-cairn-csrf": "1", ...options.headers },
      ...platform,
      url: serverUrl(url),
    }),
  );
}
