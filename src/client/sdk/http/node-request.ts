import type { ClientRequest, OutgoingHttpHeaders, RequestOptions } from "node:http";
import type { Agent } from "node:https";
import type { Duplex } from "node:stream";
import { failureOf, proxyAdvice } from "./failures.ts";
import { type ForwardProxy, hostOf, portOf } from "./forward-proxy.ts";
import { NetworkFailure } from "./transport.ts";

interface Options extends Pick<RequestOptions, "method" | "path" | "signal" | "timeout"> {
  headers: OutgoingHttpHeaders;
}

/** What an agent is told of the request that needs a connection. Node leaves out the request's own `signal`. */
interface TunnelOptions extends RequestOptions {
  servername?: string;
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
    return moduleFor(url).request(url, { ...options, agent });
  }
  const target = new URL(url);
  if (target.protocol === "https:") {
    tunnels ??= tunnellingAgent();
    const tunnelled: TunnelOptions = {
      ...options,
      agent: tunnels,
      tunnel: { target, proxy, signal: options.signal },
    };
    return moduleFor(url).request(url, tunnelled);
  }
  // Joined as text: resolving a path such as //host would send the token elsewhere.
  const path = target.origin + (options.path ?? target.pathname + target.search);
  return askProxy(proxy, { ...options, path, headers: { ...options.headers, host: target.host } });
}

function moduleFor(url: string) {
  return process.getBuiltinModule(url.startsWith("https:") ? "node:https" : "node:http");
}

/** On a connection of its own, since some proxies close theirs after each reply without saying so. */
function askProxy({ url, headers }: ForwardProxy, options: Options): ClientRequest {
  const host = hostOf(url);
  return moduleFor(url.href).request(url, {
    ...options,
    headers: { ...options.headers, ...headers },
    agent: false,
    // Node would take it from the Host header, which is the target's.
    servername: process.getBuiltinModule("node:net").isIP(host) ? "" : host,
  });
}

/** Node 20 has none, and https-proxy-agent passes a proxy's refusal off as the server's reply. */
function tunnellingAgent(): Agent {
  const agent = new (process.getBuiltinModule("node:https").Agent)(POOLING);
  agent.createConnection = (options, done) => {
    const { tunnel, servername } = options as TunnelOptions;
    const secure = (socket: Duplex) =>
      process.getBuiltinModule("node:tls").connect({ socket, servername, host: hostOf(tunnel.target) });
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
    const request = askProxy(proxy, { method: "CONNECT", path: host, headers, signal, timeout: TUNNEL_MS });
    request.on("timeout", () => request.destroy(new Error("no answer came")));
    request.on("error", (cause) => reject(failureOf(cause, { proxy, atProxy: true, wasSent: false })));
    request.on("connect", ({ statusCode: status = 0 }, socket) => {
      if (status < 300) return resolve(socket.setTimeout(0));
      socket.destroy();
      const { detail, hint } = proxyAdvice(proxy.label, status);
      reject(new NetworkFailure(detail, false, { hint, isLasting: status < 500 && status !== 429 }));
    });
    request.end();
  });
}
