import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { calls, ScriptedModel } from "../support/model.ts";
import { lacks } from "../support/needs.ts";
import { Sandbox } from "../support/sandbox.ts";
import { TestServer } from "../support/server.ts";
import { AWS_ENV, Minio } from "../support/services.ts";
import { Authority, PROXY_HOST, SERVER_HOST, STORE_HOST, startFront, startProxy } from "./support.ts";

describe.skipIf(lacks("tinyproxy") || lacks("minio") || lacks("openssl"))("a server behind a proxy", () => {
  const sandbox = new Sandbox();
  let [authority, proxy, minio, model] = [];

  beforeAll(async () => {
    authority = new Authority(sandbox.folder());
    [proxy, minio, model] = await Promise.all([
      startProxy(sandbox.folder()),
      new Minio().start(),
      ScriptedModel.start(),
    ]);
  });
  afterAll(async () => {
    proxy.close();
    model.close();
    await minio.remove();
    sandbox.remove();
  });

  /** A service that only the proxy reaches. */
  async function behindProxy(port, scheme) {
    const front = await startFront(STORE_HOST, port, {
      tls: scheme === "https" && authority.issue(STORE_HOST),
    });
    onTestFinished(() => front.close());
    return front;
  }

  async function start(store, { args = [], env = {} } = {}) {
    const bucket = (await minio.newBucket()).replace(minio.endpoint, store.url);
    const server = new TestServer();
    onTestFinished(() => server.remove());
    const proxies = { HTTP_PROXY: proxy.url, HTTPS_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: authority.file };
    await server.start({ args: ["--objects", bucket, ...args], env: { ...AWS_ENV, ...proxies, ...env } });
    return server;
  }

  test.each(["https", "http"])(
    "reaches its bucket and model by %s, and webhooks directly",
    async (scheme) => {
      const store = await behindProxy(minio.port, scheme);
      const modelFront = await behindProxy(model.server.address().port, scheme);
      const server = await start(store, {
        args: ["--webhook-allow", SERVER_HOST],
        env: { ...model.env(), CAIRN_MODEL_URL: `${modelFront.url}/v1` },
      });
      const project = await server.project();
      const receiver = createServer((_, reply) => reply.end());
      await once(receiver.listen(0, SERVER_HOST), "listening");
      onTestFinished(() => receiver.close().closeAllConnections());
      const addWebhook = (url) =>
        server.admin.http("POST", `/api/v1/projects/${project.name}/webhooks`, { url });
      expect((await addWebhook(store.url)).status).toBe(403);
      await addWebhook(`http://${SERVER_HOST}:${receiver.address().port}`);
      const sender = once(receiver, "request").then(([{ socket }]) => socket.remoteAddress);

      // More than one part of an upload, sent to the server rather than to a signed link.
      const bytes = randomBytes(6_000_000);
      const files = [{ path: "video.bin", base64: bytes.toString("base64") }];
      await server.admin.http("POST", `/api/v1/projects/${project.name}/changes`, { message: "Add", files });
      expect(bytes.equals((await project.read("video.bin")).bytes)).toBe(true);
      expect(store.seen.some(({ path }) => path.includes("partNumber=2"))).toBe(true);
      expect(await sender).not.toBe(PROXY_HOST);

      await project.write("a.md", "Lunch is at noon.");
      const citations = [{ path: "a.md", quote: "at noon" }];
      model.script(
        calls("report", { places: [{ path: "a.md" }] }),
        calls("answer", { answer: "Noon [1].", citations }),
      );
      expect(await project.ask({ question: "Lunch?" })).toMatchObject({ citations });
    },
  );

  test.each(["https", "http"])("names a proxy that refuses its bucket by %s", async (scheme) => {
    const wrong = proxy.url.replace("pass", "wrong-pass");
    const store = await behindProxy(minio.port, scheme);
    const { message } = await start(store, {
      env: { ALL_PROXY: wrong, HTTP_PROXY: "", HTTPS_PROXY: "" },
    }).catch((error) => error);
    expect(message).toContain(`the proxy ${proxy.origin} (ALL_PROXY) wants a valid name and password`);
    expect(message).not.toContain("wrong-pass");
  });
});
