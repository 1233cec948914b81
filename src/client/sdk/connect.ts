import { CairnError } from "../../model/errors.ts";
import { Cairn } from "./cairn.ts";
import { Connection } from "./http/connection.ts";
import { nodeTransport } from "./http/node-transport.ts";
import { serverUrl } from "./http/server-url.ts";
import type { Spool, Transport } from "./http/transport.ts";
import { savedLogins, tokenFromEnvironment } from "./login.ts";

export interface ConnectOptions {
  /** By default `CAIRN_URL`, or the saved login's. */
  url?: string;
  /** By default `CAIRN_TOKEN`, the content of `CAIRN_TOKEN_FILE`, or the one saved for that server. */
  token?: string;
  /** Sent with every call to the API. */
  headers?: Record<string, string>;
  /** How long a request keeps trying after a failure; by default `CAIRN_RETRY_SECONDS`, or 5. */
  retrySeconds?: number;
  /** Sends each request, in place of Node's HTTP client. */
  transport?: Transport;
}

/**
 * @example
 * const project = connect().project("deal");
 * const { bytes, seq } = await project.read("notes.md");
 */
export function connect(options: ConnectOptions = {}): Cairn {
  const { CAIRN_URL, CAIRN_RETRY_SECONDS } = process.env;
  const address = options.url ?? (CAIRN_URL || savedLogins()?.current);
  const hint = "Run `cairn login URL`, or set CAIRN_URL and CAIRN_TOKEN.";
  if (!address) throw new CairnError("unauthorized", "No server is known.", { hint });
  const url = serverUrl(address);
  const token = (options.token ?? tokenFromEnvironment() ?? savedLogins()?.tokens[url])?.trim();
  if (!token) throw new CairnError("unauthorized", `There is no token for ${url}.`, { hint });
  if (!/^[!-~]+$/.test(token))
    throw new CairnError("unauthorized", "The token has characters that no token has.", { hint });
  const retrySeconds =
    options.retrySeconds ??
    (/^[\d.]+$/.test(CAIRN_RETRY_SECONDS ?? "") ? Number(CAIRN_RETRY_SECONDS) : undefined);
  const { headers, transport = nodeTransport } = options;
  return new Cairn(new Connection({ url, token, headers, retrySeconds, transport, spool }));
}

const spool: Spool = async (chunks) => (await import("./http/node-spool.ts")).nodeSpool(chunks);
