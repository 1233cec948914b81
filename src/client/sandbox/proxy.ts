import { hash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream";
import { CairnError } from "../../model/errors.ts";
import { TOKEN_PREFIX } from "../../model/secrets.ts";
import { tokenIn } from "../../system/network/authorization.ts";
import { proxyFor } from "../../system/network/forward-proxy.ts";
import { startRequest } from "../../system/network/request.ts";

export interface TokenProxy {
  url: string;
  /** Stands in for the token, at this proxy alone. */
  secret: string;
  close(): void;
}

/** Listens on loopback, and passes each request that has its secret on to `server`, signed with `token`. */
export async function startProxy(server: string, token: string): Promise<TokenProxy> {
  // Shaped like a token, so that a file that holds it is never submitted.
  const secret = TOKEN_PREFIX + randomBytes(32).toString("hex");
  const forwardProxy = proxyFor(server);
  const { host, pathname } = new URL(server);
  const listener = createServer({ requestTimeout: 0 }, (incoming, reply) => {
    if (hash("sha256", tokenIn(incoming.headers.authorization)) !== hash("sha256", secret))
      return refuse(reply);
    const options = {
      method: incoming.method,
      path: pathname.replace(/\/$/, "") + incoming.url?.replace(/^(?!\/)/, "/"),
      headers: { ...incoming.headers, host, authorization: `Bearer ${token}` },
    };
    const outgoing = startRequest(server, options, forwardProxy);
    outgoing.on("response", (answer) => {
      reply.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
      pipeline(answer, reply, () => {});
    });
    // A broken connection is passed on as one, which clients know how to retry.
    outgoing.on("error", () => reply.destroy());
    reply.on("close", () => reply.writableFinished || outgoing.destroy());
    incoming.pipe(outgoing);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(listener.address() as AddressInfo).port}`,
    secret,
    close: () => listener.close().closeAllConnections(),
  };
}

function refuse(reply: ServerResponse): void {
  const error = new CairnError("unauthorized", "This address serves one run alone.", {
    hint: "Use the CAIRN_TOKEN that the run was given.",
  });
  reply
    .writeHead(error.status, {
      "content-type": "application/problem+json",
      "www-authenticate": 'Basic realm="Cairn"',
    })
    .end(JSON.stringify(error));
}
