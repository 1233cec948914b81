// Linux has all of 127.0.0.0/8 on loopback, so each party has an address of its own and no name is looked up.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { BUN, CLIENT } from "../support/clients.ts";
import { eventually, freePort } from "../support/services.ts";

export const CLIENTS = BUN && CLIENT === "bun" ? ["bun", "node"] : ["node"];
export const SERVER_HOST = "127.0.0.2";
export const STORE_HOST = "127.0.0.4";
/** Where the proxy's own connections come from. */
export const PROXY_HOST = "127.0.0.3";

/** A private CA. */
export class Authority {
  constructor(dir) {
    this.dir = dir;
    this.file = join(dir, "ca.pem");
    this.openssl("req -x509 -subj /CN=Test -days 1 -out ca.pem", "ca.key");
  }

  openssl(words, newKey) {
    const key = newKey ? ` -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${newKey}` : "";
    return execFileSync("openssl", (words + key).split(" "), { cwd: this.dir, stdio: "pipe" });
  }

  /** With 0 days it has expired. */
  issue(address, days = 1) {
    this.openssl(`req -subj /CN=Host -addext subjectAltName=IP:${address} -out host.csr`, "host.key");
    const cert = this.openssl(
      `x509 -req -in host.csr -CA ca.pem -CAkey ca.key -copy_extensions copy -days ${days}`,
    );
    return { cert, key: readFileSync(join(this.dir, "host.key")) };
  }
}

/** Stands before a port, perhaps with TLS, and like a firewall drops what has not come through the proxy. */
export async function startFront(host, port, { tls, admits = () => false } = {}) {
  const seen = [];
  const pass = (incoming, outgoing) => {
    const { method, url: path, headers, socket } = incoming;
    if (socket.remoteAddress !== PROXY_HOST && !admits(incoming)) return socket.destroy();
    seen.push({ method, path, headers, peerPort: socket.remotePort });
    const onward = request({ host: "127.0.0.1", port, method, path, headers }, (reply) => {
      outgoing.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.pipe(outgoing);
    });
    outgoing.on("close", () => outgoing.writableFinished || onward.destroy());
    incoming.pipe(onward).on("error", () => outgoing.destroy());
  };
  const server = tls ? createTlsServer(tls, pass) : createServer(pass);
  await once(server.listen(0, host), "listening");
  const url = `${tls ? "https" : "http"}://${host}:${server.address().port}`;
  return { url, seen, close: () => server.close().closeAllConnections() };
}

/** Tinyproxy, with a password. It refuses hosts that are not `allowed`. */
export async function startProxy(dir, allowed = [SERVER_HOST, STORE_HOST]) {
  const port = await freePort();
  const settings = [
    `Port ${port}`,
    "Listen 127.0.0.1",
    `Bind ${PROXY_HOST}`,
    "BasicAuth user pass-word",
    `Filter "${join(dir, "allowed")}"`,
    "FilterDefaultDeny Yes",
    "LogLevel Critical",
  ];
  writeFileSync(join(dir, "allowed"), `${allowed.join("\n")}\n`);
  writeFileSync(join(dir, "settings"), `${settings.join("\n")}\n`);
  const child = spawn("tinyproxy", ["-d", "-c", join(dir, "settings")], { stdio: "ignore" });
  await eventually(() => once(connect(port, "127.0.0.1").end(), "connect"));
  const origin = `http://127.0.0.1:${port}`;
  return {
    port,
    origin,
    url: origin.replace("//", "//user:pass%2Dword@"),
    close: () => child.kill("SIGKILL"),
  };
}
