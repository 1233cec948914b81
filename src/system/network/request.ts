import type { ClientRequest, OutgoingHttpHeaders, RequestOptions } from "node:http";
import type { Agent } from "node:https";
import type { Duplex } from "node:stream";
import type { ConnectionOptions } from "node:tls";
import { trustedAuthorities } from "./authorities.ts";
import { failureOf, proxyRefusal } from "./failures.ts";
import { type ForwardProxy, hostOf, portOf } from "./forward-proxy.ts";

export interface Options extends Pick<RequestOptions, "method" | "path" | "signal" | "timeout"> {
  headers: OutgoingHttpHeaders;
}

type SecureOptions = RequestOptions & Pick<ConnectionOptions, "servername" | "secureContext">;

/** What an agent is told of the request that needs a connection. Node leaves out the request's own `signal`. */
interface TunnelOptions extends SecureOptions {
  tunnel: { target: URL; proxy: ForwardProxy; signal?: AbortSignal };
}

const TUNNEL_MS = 30_000;
/** As in Node's own agent. */
const POOLING = { keepAlive: true, timeout: 5000 };

let tunnels: Agent | undefined;

/** Starts a request, through `proxy` if there is one. */
export function startRequest(url: string, options: Options, proxy: ForwardProxy | undefined): ClientRequest {
  if (!proxy) {
    // With this variable the runtime's own agent would take a proxy, even to this machine.
    const agent = process.env.NODE_USE_ENV_PROXY === "1" ? false : undefined;
    return request(url, { ...options, agent });
  }
  const target = new URL(url);
  if (target.protocol === "https:") {
    tunnels ??= tunnellingAgent();
    const tunnelled: TunnelOptions = {
      ...options,
      agent: tunnels,
      tunnel: { target, proxy, signal: options.signal },
    };
    return request(url, tunnelled);
  }
  // Joined as text: resolving a path such as //host would send the token elsewhere.
  const path = target.origin + (options.path ?? target.pathname + target.search);
  return askProxy(proxy, { ...options, path, headers: { ...options.headers, host: target.host } });
}

function request(url: string, options: SecureOptions): ClientRequest {
  if (!url.startsWith("https:")) return process.getBuiltinModule("node:http").request(url, options);
  const secured: SecureOptions = { ...options, secureContext: trustedAuthorities() };
  return process.getBuiltinModule("node:https").request(url, secured);
}

/** On a connection of its own, since some proxies close theirs after each reply without saying so. */
function askProxy({ url, headers }: ForwardProxy, options: Options): ClientRequest {
  const host = hostOf(url);
  return request(url.href, {
    ...options,
    headers: { ...options.headers, ...headers },
    agent: false,
    // Node would take it from the Host header, which is the target's.
    servername: process.getBuiltinModule("node:net").isIP(host) ? "" : host,
  });
}

/**
 * Node 20 has no such agent. With https-proxy-agent 9, an abort does not end the wait for a silent proxy, and a fault of
 * the proxy's certificate cannot be told from one of the server's.
 */
function tunnellingAgent(): Agent {
  const agent = new (process.getBuiltinModule("node:https").Agent)(POOLING);
  agent.createConnection = (options, done) => {
    const { tunnel, servername, secureContext } = options as TunnelOptions;
    const secure = (socket: Duplex) =>
      process
        .getBuiltinModule("node:tls")
        .connect({ socket, servername, secureContext, host: hostOf(tunnel.target) });
    openTunnel(tunnel)
      .then(secure)
      .then(
        (socket) => done?.(null, socket),
        (error) => done?.(error, undefined as never),
      );
    return undefined;
  };
  return agent;
}

function openTunnel({ target, proxy, signal }: TunnelOptions["tunnel"]): Promise<Duplex> {
  const host = `${target.hostname}:${portOf(target)}`;
  const headers = { host, connection: "keep-alive" };
  return new Promise((resolve, reject) => {
    const asking = askProxy(proxy, { method: "CONNECT", path: host, headers, signal, timeout: TUNNEL_MS });
    asking.on("timeout", () => asking.destroy(new Error("no answer came")));
    asking.on("error", (cause) => reject(failureOf(cause, { proxy, atProxy: true, wasSent: false })));
    asking.on("connect", ({ statusCode: status = 0 }, socket) => {
      if (status < 300) return resolve(socket.setTimeout(0));
      socket.destroy();
      reject(proxyRefusal(proxy.label, status));
    });
    asking.end();
  });
}
