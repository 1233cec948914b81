import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect as connectTcp, createServer as createTcpServer } from "node:net";
import { resolve } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { lacks } from "../support/needs.ts";
import { CLI, Sandbox } from "../support/sandbox.ts";
import { Folder, TestServer, textOf } from "../support/server.ts";
import { AWS_ENV, eventually, freePort, Minio } from "../support/services.ts";
import { Authority, CLIENTS, SERVER_HOST, STORE_HOST, startFront, startProxy } from "./support.ts";

/** Too large to go inside a change. */
const LARGE = 5_000_000;

describe.skipIf(lacks("tinyproxy") || lacks("minio") || lacks("openssl"))("behind a forward proxy", () => {
  const sandbox = new Sandbox();
  const running = [];
  const keep = (service) => running.push(service) && service;
  /** `https` has a private CA and its large files in MinIO. `http` has neither. */
  const sites = {};
  let [authority, proxy, store] = [];

  async function startSite(tls, args = [], env = {}) {
    const server = new TestServer();
    const port = await freePort();
    const front = keep(await startFront(SERVER_HOST, port, { tls }));
    await server.start({ args: [...args, "--port", `${port}`, "--public-url", front.url], env });
    keep({ close: () => server.remove() });
    Object.assign(server, { port, admin: server.user(server.adminToken, `http://127.0.0.1:${port}`) });
    return { server, front };
  }

  beforeAll(async () => {
    authority = new Authority(sandbox.folder());
    proxy = keep(await startProxy(sandbox.folder()));
    const minio = await new Minio().start();
    keep({ close: () => minio.remove() });
    const isServers = ({ headers, url }) => headers.authorization || url.includes("/probe-");
    store = keep(
      await startFront(STORE_HOST, minio.port, { tls: authority.issue(STORE_HOST), admits: isServers }),
    );
    const bucket = (await minio.newBucket()).replace(minio.endpoint, store.url);
    const env = { ...AWS_ENV, NODE_EXTRA_CA_CERTS: authority.file };
    [sites.https, sites.http] = await Promise.all([
      startSite(authority.issue(SERVER_HOST), ["--objects", bucket], env),
      startSite(),
    ]);
  });
  afterAll(async () => {
    for (const service of running.reverse()) await service.close();
    sandbox.remove();
  });

  describe.each(CLIENTS)("on %s", (client) => {
    /** The admin, on a machine with these variables. */
    function userOf(scheme, env = {}) {
      const { server, front } = sites[scheme];
      const user = server.user(server.adminToken, front.url);
      Object.assign(user.env, {
        CAIRN_RUNTIME: client,
        CAIRN_RETRY_SECONDS: "0",
        ...(scheme === "http"
          ? { http_proxy: proxy.url }
          : { HTTPS_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: authority.file, GIT_SSL_CAINFO: authority.file }),
        ...env,
      });
      return user;
    }
    const found = async (folder, name) => (await folder.json("doctor")).checks.find((it) => it.name === name);

    describe.each(["https", "http"])("over %s", (scheme) => {
      test("a checkout submits, downloads and pulls, and doctor names the route", async () => {
        const { server, front } = sites[scheme];
        const project = await server.project({ "a.md": "a\n" });
        const [writer, reader] = await Promise.all([1, 2].map(() => userOf(scheme).checkout(project)));
        const video = randomBytes(LARGE);
        const before = store.seen.length;
        await writer.save({ "a.md": "b\n", "video.bin": video });
        await reader.ok("sync");
        await reader.ok("download", "video.bin");
        expect(reader.read("a.md")).toBe("b\n");
        expect(reader.bytes("video.bin").equals(video)).toBe(true);
        const signed = store.seen
          .slice(before)
          .filter(({ path }) => /^(?!.*probe-).*X-Amz-Signature/.test(path));
        expect(signed.map(({ method }) => method)).toEqual(scheme === "https" ? ["PUT", "GET"] : []);
        expect(await reader.run("git", "fetch")).toMatchObject({ code: 0 });

        const route = expect.stringContaining(`through the proxy ${proxy.origin} `);
        expect((await reader.ok("doctor")).checks).toEqual(
          expect.arrayContaining([
            { name: "runtime", status: "ok", detail: expect.stringMatching(new RegExp(`on ${client}`, "i")) },
            { name: "server", status: "ok", detail: route },
            { name: "large-files", status: "ok", detail: route },
            expect.objectContaining({ name: "git-remote", status: "ok" }),
          ]),
        );
        expect(
          [...front.seen, ...store.seen].filter(({ headers }) => headers["proxy-authorization"]),
        ).toEqual([]);
      });

      test("changes arrive live", async () => {
        const { server, front } = sites[scheme];
        const project = await server.project({ "a.md": "a\n" });
        const folder = await userOf(scheme).checkout(project);
        const watching = folder.user.run(["watch", "--sync"], { cwd: folder.dir });
        onTestFinished(() => watching.child.kill() && watching);
        const isFeed = ({ path, headers }) =>
          path.includes(`/${project.name}/`) && headers.accept === "text/event-stream";
        await eventually(() => expect(front.seen.some(isFeed)).toBe(true));
        await project.write("live.md", "New\n");
        await eventually(() => expect(folder.read("live.md")).toBe("New\n"));
        expect(front.seen.filter(isFeed)).toHaveLength(1);
      });

      test("the MCP bridge reads", async () => {
        const project = await sites[scheme].server.project({ "a.md": "The rent is due.\n" });
        const mcp = new Client({ name: "test", version: "1" });
        const env = { ...sandbox.env, ...userOf(scheme).env };
        await mcp.connect(
          new StdioClientTransport({ command: CLI, args: ["mcp", "--project", project.name], env }),
        );
        onTestFinished(() => mcp.close());
        const { content } = await mcp.callTool({ name: "read", arguments: { path: "a.md" } });
        expect(content[0].text).toContain("The rent is due.");
      });

      test("a run's command uses cairn, Git and curl, and its work is saved", async () => {
        const project = await sites[scheme].server.project({
          "old.bin": Buffer.alloc(LARGE, 1).fill(0, 0, 9),
        });
        const script = [
          "cairn download old.bin",
          "git fetch -q",
          'curl -fsS -H "Authorization: Bearer $CAIRN_TOKEN" "$CAIRN_URL/api/v1/me" > me.json',
          "(cat old.bin; echo more) > new.bin",
        ];
        const user = userOf(scheme, { http_proxy: proxy.url });
        await user.ok(["run", project.name, "--", "sh", "-ec", script.join("\n")]);
        expect(JSON.parse(await textOf(project, "me.json"))).toHaveProperty("actor");
        expect((await project.read("new.bin")).bytes.length).toBe(LARGE + 5);
      });

      test("a proxy that refuses is named, with the cause and never the password", async () => {
        const closed = await startProxy(sandbox.folder(), [STORE_HOST]);
        onTestFinished(() => closed.close());
        const variable = scheme === "http" ? "http_proxy" : "HTTPS_PROXY";
        const cases = [
          [proxy.origin, /HTTP 407/, /NAME:PASSWORD/],
          [proxy.url.replace("pass", "wrong-pass"), /HTTP 40[17]/, /NAME:PASSWORD/],
          [closed.url, /HTTP 403/, /allowed at the proxy/],
          [`http://user:pass-word@127.0.0.1:${await freePort()}`, /to the proxy.*ECONNREFUSED/, /NO_PROXY/],
          [proxy.url.replace("http", "socks5"), /not the address of an HTTP/, /percent-encoded/],
        ];
        for (const [address, detail, hint] of cases) {
          const { exit, checks } = await userOf(scheme, { [variable]: address }).json(["doctor"]);
          const failed = checks.filter(({ status }) => status === "failed");
          expect([exit, failed]).toMatchObject([1, [matching({ name: "server", detail, hint })]]);
          expect(failed[0].detail).toContain(variable);
          expect(JSON.stringify(checks)).not.toMatch(/pass(-|%2D)word/);
        }
      });
    });

    test("hosts in NO_PROXY, and this machine, are reached directly", async () => {
      const { server } = sites.http;
      const open = await startFront(SERVER_HOST, server.port, { admits: () => true });
      onTestFinished(() => open.close());
      const env = { CAIRN_URL: open.url, http_proxy: proxy.origin };
      expect((await userOf("http", env).json(["projects"])).exit).not.toBe(0);
      await userOf("http", { ...env, NO_PROXY: `example.com, ${SERVER_HOST}` }).ok(["projects"]);
      await userOf("http", { ...env, CAIRN_URL: server.admin.url, NODE_USE_ENV_PROXY: "1" }).ok(["projects"]);
    });

    test("a wrong certificate is named at once, with or without a proxy, and gets no request", async () => {
      const stranger = new Authority(sandbox.folder());
      const cases = [
        [stranger.issue(SERVER_HOST), /not signed by an authority that is trusted/, /NODE_EXTRA_CA_CERTS/],
        // The proxy's own address, which must not be taken for the server's.
        [authority.issue("127.0.0.1"), /is for another host/, /issued for/],
        [authority.issue(SERVER_HOST, 0), /has expired/, /clock/],
      ];
      for (const [tls, detail, hint] of cases) {
        const front = await startFront(SERVER_HOST, sites.https.server.port, { tls, admits: () => true });
        onTestFinished(() => front.close());
        for (const NO_PROXY of ["", "*"]) {
          const user = userOf("https", { CAIRN_URL: front.url, NO_PROXY, CAIRN_RETRY_SECONDS: "3600" });
          const { checks } = await user.json(["doctor"]);
          expect(checks).toContainEqual(matching({ name: "server", status: "failed", detail, hint }));
        }
        expect(front.seen).toEqual([]);
      }
    });

    test("a proxy is itself reached over TLS", async () => {
      const secured = createTlsServer(authority.issue("127.0.0.1"), (socket) => {
        const onward = connectTcp(proxy.port, "127.0.0.1").on("error", () => socket.destroy());
        socket
          .on("error", () => onward.destroy())
          .pipe(onward)
          .pipe(socket);
      });
      await once(secured.listen(0, "127.0.0.1"), "listening");
      onTestFinished(() => secured.close());
      const address = `https://user:pass-word@127.0.0.1:${secured.address().port}`;
      const env = { https_proxy: address, http_proxy: address, NODE_EXTRA_CA_CERTS: authority.file };
      for (const scheme of ["https", "http"]) await userOf(scheme, env).ok(["projects"]);
      const { stderr } = await userOf("https", { ...env, NODE_EXTRA_CA_CERTS: "" }).run(["projects"]);
      expect(stderr).toMatch(/the certificate of the proxy https:.* is not signed/);
    });

    test("a store that the proxy refuses is named, and the work is kept for later", async () => {
      const narrow = await startProxy(sandbox.folder(), [SERVER_HOST]);
      onTestFinished(() => narrow.close());
      const project = await sites.https.server.project({ "a.md": "a\n" });
      const folder = await userOf("https", { HTTPS_PROXY: narrow.url }).checkout(project);
      const refusal = new RegExp(`${store.url}: the proxy .* refused`);
      expect(await found(folder, "large-files")).toMatchObject(
        matching({ status: "failed", detail: refusal }),
      );
      folder.write({ "video.bin": randomBytes(LARGE) });
      expect((await folder.user.run(["submit", "-m", "Add"], { cwd: folder.dir })).stderr).toMatch(refusal);
      await new Folder(userOf("https"), folder.dir).ok("submit", "-m", "Add");
      expect((await project.read("video.bin")).bytes.length).toBe(LARGE);
    });

    test("doctor finds a CA that Git lacks, and a file that is no CA", async () => {
      const project = await sites.https.server.project({ "a.md": "a\n" });
      const folder = await userOf("https", { GIT_SSL_CAINFO: undefined }).checkout(project);
      const git = { status: "warning", detail: /certificate/, hint: /GIT_SSL_CAINFO/ };
      expect(await found(folder, "git-remote")).toMatchObject(matching(git));
      for (const [name, detail] of Object.entries({ "a.md": /no PEM/, "missing.pem": /cannot be read/ })) {
        const user = userOf("https", { NODE_EXTRA_CA_CERTS: folder.path(name) });
        expect(await found(new Folder(user, sandbox.dir), "certificates")).toMatchObject(
          matching({ detail }),
        );
      }
    });
  });

  test("a run's token goes to the server alone, whatever path its command asks for", async () => {
    const { server, front } = sites.http;
    const other = await startFront(STORE_HOST, server.port);
    onTestFinished(() => other.close());
    const project = await server.project();
    const path = `${other.url.slice("http:".length)}/api/v1/me`;
    const script = `curl -sS -o /dev/null -H "Authorization: Bearer $CAIRN_TOKEN" "$CAIRN_URL${path}"`;
    const env = { CAIRN_URL: front.url, http_proxy: proxy.url };
    await server.admin.ok(["run", project.name, "--", "sh", "-c", script], { env });
    expect([front.seen.some((it) => it.path === path), other.seen]).toEqual([true, []]);
  });

  test("the SDK keeps one tunnel for its calls, and an abort ends the wait for a silent proxy", async () => {
    const { server, front } = sites.https;
    const silent = createTcpServer((socket) => socket.on("error", () => {}).resume());
    await once(silent.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => silent.close());
    const program = (code, HTTPS_PROXY) => {
      const source = `import { connect } from ${JSON.stringify(resolve("dist/index.js"))}; const cairn = connect(); ${code}`;
      const env = {
        ...server.admin.env,
        CAIRN_URL: front.url,
        NODE_EXTRA_CA_CERTS: authority.file,
        HTTPS_PROXY,
      };
      return sandbox.run(process.execPath, ["--input-type=module", "-e", source], { env });
    };
    const calls = await program("for (let i = 0; i < 5; i++) await cairn.me();", proxy.url);
    expect(calls).toMatchObject({ code: 0, stderr: "" });
    expect(new Set(front.seen.slice(-5).map(({ peerPort }) => peerPort)).size).toBe(1);

    const waiting = program(
      `const stop = new AbortController();
      process.on("SIGUSR2", () => stop.abort());
      await cairn.call("whoAmI", { signal: stop.signal }).catch((error) => console.log(error.name));`,
      `127.0.0.1:${silent.address().port}`,
    );
    await once(silent, "connection");
    waiting.child.kill("SIGUSR2");
    expect(await waiting).toMatchObject({ code: 0, stdout: "AbortError\n" });
  });

  test("a server's calls to itself never go to a proxy", async () => {
    const port = await freePort();
    const args = [
      "--host",
      SERVER_HOST,
      "--port",
      `${port}`,
      "--public-url",
      `http://${SERVER_HOST}:${port}`,
    ];
    const server = await TestServer.start({ args, env: { HTTP_PROXY: proxy.origin } });
    onTestFinished(() => server.remove());
    const project = await server.project({ "a.md": "The rent is due.\n" });
    const params = { name: "read", arguments: { project: project.name, path: "a.md" } };
    const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
    const reply = await server.admin.http(
      "POST",
      "/mcp",
      { jsonrpc: "2.0", id: 1, method: "tools/call", params },
      headers,
    );
    expect(await reply.text()).toContain("The rent is due.");
  });
});

/** An expected object, in which a regular expression stands for text that it matches. */
function matching(expected) {
  const entries = Object.entries(expected);
  return Object.fromEntries(
    entries.map(([key, value]) => [key, value instanceof RegExp ? expect.stringMatching(value) : value]),
  );
}
