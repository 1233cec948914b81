import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { lacks } from "../support/needs.ts";
import { CLI } from "../support/sandbox.ts";
import { sharedServer } from "../support/shared-server.ts";
import { Authority, CLIENTS, SERVER_HOST, startFront, startProxy } from "./support.ts";

const server = sharedServer();
const OWN_MOUNTS = ["--user", "--map-root-user", "--mount"];
const canMount = spawnSync("unshare", [...OWN_MOUNTS, "test", "-d", "/etc/ssl/certs"]).status === 0;

describe.skipIf(lacks("tinyproxy") || lacks("openssl"))("a private CA", () => {
  let [authority, stranger, front, proxy] = [];

  beforeAll(async () => {
    [authority, stranger] = [1, 2].map(() => new Authority(server.sandbox.folder()));
    const tls = authority.issue(SERVER_HOST);
    front = await startFront(SERVER_HOST, new URL(server.url).port, { tls, admits: () => true });
    proxy = await startProxy(server.sandbox.folder());
  });
  afterAll(() => {
    front.close();
    proxy.close();
  });

  describe.each(CLIENTS)("on %s", (client) => {
    const envWith = (env) => ({ ...server.admin.env, CAIRN_URL: front.url, CAIRN_RUNTIME: client, ...env });
    const run = (args, env) => server.sandbox.run(CLI, args, { env: envWith(env) });

    test("is taken from SSL_CERT_FILE, beside NODE_EXTRA_CA_CERTS", async () => {
      const [right, other] = [authority.file, stranger.file];
      const results = await Promise.all([
        run(["projects"], { SSL_CERT_FILE: right }),
        run(["projects"], { SSL_CERT_FILE: right, NODE_EXTRA_CA_CERTS: other, https_proxy: proxy.url }),
        run(["projects"], { SSL_CERT_FILE: other, NODE_EXTRA_CA_CERTS: right }),
        run(["projects"], { SSL_CERT_FILE: other }),
      ]);
      expect(results.map(({ stderr }) => stderr)).toEqual([
        "",
        "",
        "",
        expect.stringContaining("not signed"),
      ]);
    });

    test.skipIf(!canMount)("is taken from the system's store", async () => {
      const pem = readFileSync(authority.file);
      const store = server.sandbox.folder({ "ca-certificates.crt": pem, "private.pem": pem });
      // As update-ca-certificates leaves it: in the bundle, and under its hash.
      authority.openssl(`rehash ${store}`);
      const script = 'mount --bind "$1" /etc/ssl/certs && "$2" projects';
      const args = [...OWN_MOUNTS, "sh", "-c", script, "sh", store, CLI];
      expect(await server.sandbox.run("unshare", args, { env: envWith({}) })).toMatchObject({ code: 0 });
    });

    test("doctor finds an SSL_CERT_FILE that names no file", async () => {
      const { stdout } = await run(["doctor"], { SSL_CERT_FILE: join(authority.dir, "missing.pem") });
      expect(stdout).toMatch(/SSL_CERT_FILE names .*missing.pem, which cannot be read/);
    });
  });
});
