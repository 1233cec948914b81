import { once } from "node:events";
import { createServer } from "node:http";
import * as current from "@modelcontextprotocol/client";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { Assistant, providerFor } from "../oauth/support.ts";
import { lacks } from "../support/needs.ts";
import { textOf } from "../support/server.ts";
import { button, expectPresentable, useWebApp } from "./support.ts";

const SDKS = {
  current: {
    ...current,
    options: { versionNegotiation: { mode: { pin: "2026-07-28" } } },
    answerIn: (query) => query,
    stepsUp: true,
  },
  older: { Client, StreamableHTTPClientTransport, UnauthorizedError, answerIn: (query) => query.get("code") },
};

describe.skipIf(lacks("chromium"))("the consent page", () => {
  const app = useWebApp();
  const site = createServer((_request, reply) => reply.setHeader("content-type", "text/html").end("Back"));
  let callback: string;
  beforeAll(async () => {
    await once(site.listen(0, "127.0.0.1"), "listening");
    app.provider = `http://127.0.0.1:${site.address().port}`;
    callback = `${app.provider}/callback`;
  });
  afterAll(() => site.close());

  async function answerAfter(page, label) {
    await button(page, label).click();
    await page.waitForURL(`${callback}?*`);
    return new URL(page.url()).searchParams;
  }

  async function localAssistant(changes) {
    const assistant = await Assistant.register(app.server.url, { redirect_uris: [callback] });
    return assistant.query({ redirect_uri: callback, ...changes });
  }

  test.each(["current", "older"])("the %s MCP SDK connects, refreshes and is revoked", async (name) => {
    const { server } = app;
    const sdk = SDKS[name];
    const [project, other] = [await server.project(), await server.project()];
    const user = server.user((await project.addMember(`Mina ${name}`, "write")).token);
    await other.addMember(`Mina ${name}`, "write");
    await user.sdk.account.setPassword({ password: "a long password" });
    const authProvider = providerFor(callback);
    const { kept } = authProvider;
    const address = new URL(`${server.url}/mcp?project=${project.name}`);
    const newTransport = () => new sdk.StreamableHTTPClientTransport(address, { authProvider });
    const newClient = () => new sdk.Client({ name: "test", version: "1" }, sdk.options);
    const first = newTransport();
    await expect(newClient().connect(first)).rejects.toThrow(sdk.UnauthorizedError);

    const asking = new URL(kept.url);
    if (sdk.stepsUp) asking.searchParams.set("scope", "read");
    const page = await app.open(asking.href, { user: null });
    await page.getByLabel("Name").fill(`Mina ${name}`);
    await page.getByLabel("Password").fill("a long password");
    await button(page, "Sign in").click();
    await page.getByRole("heading", { name: "Connect Desk helper?" }).waitFor();
    expect(await page.locator("dl").innerText()).toMatch(
      /Nobody has checked it.*A program on this computer/s,
    );
    expect(await page.getByRole("checkbox").count()).toBe(2);
    const allow = async (role, waiting) => {
      await page.getByLabel(project.name, { exact: true }).check();
      await page.getByLabel("Role").selectOption(role);
      const answer = await answerAfter(page, "Allow");
      expect(answer.get("state")).toBe("from-the-client");
      await waiting.finishAuth(sdk.answerIn(answer));
    };
    await allow(sdk.stepsUp ? "Reader" : "Editor", first);

    const [client, transport] = [newClient(), newTransport()];
    await client.connect(transport);
    onTestFinished(() => client.close());
    const call = async (tool, input = {}) =>
      (await client.callTool({ name: tool, arguments: input })).structuredContent;
    expect((await call("projects")).projects).toMatchObject([{ name: project.name }]);
    if (sdk.stepsUp) {
      await expect(call("write", { path: "a.md", text: "Hello\n" })).rejects.toThrow(sdk.UnauthorizedError);
      await page.goto(kept.url);
      await allow("Editor", transport);
    }
    const spent = kept.tokens.refresh_token;
    kept.tokens = { ...kept.tokens, access_token: "no.longer.valid" };
    await Promise.all(["a.md", "b.md"].map((path) => call("write", { path, text: "Hello\n" })));
    expect(kept.tokens.refresh_token).not.toBe(spent);
    expect([await textOf(project, "a.md"), await textOf(project, "b.md")]).toEqual(["Hello\n", "Hello\n"]);

    await page.goto(`/p/${project.name}/settings/agents`);
    const row = page
      .getByRole("listitem")
      .filter({ hasText: `Desk helper for Mina ${name}` })
      .filter({ hasText: "Editor" });
    await row.getByRole("button", { name: /Revoke/ }).click();
    await page
      .getByRole("dialog")
      .getByRole("button", { name: /Revoke/ })
      .click();
    await row.waitFor({ state: "detached" });
    await expect(call("projects")).rejects.toThrow(sdk.UnauthorizedError);
  });

  test("shows where access goes, whatever name the client takes, and needs a project", async () => {
    await app.server.project();
    const assistant = await Assistant.register(app.server.url, { client_name: "Claude" });
    const page = await app.open(`/oauth/authorize?${assistant.query({ scope: "read" })}`);
    expect(await page.locator("dl").innerText()).toMatch(
      /Claude.*Nobody has checked it.*Access goes to\s+assistant\.example/s,
    );
    expect(await page.getByRole("option").allInnerTexts()).toEqual(["Reader"]);
    expect(await page.locator("form").evaluate((form) => form.checkValidity())).toBe(false);
    await expectPresentable(page);
  });

  test("tells the client of a denial, and of a faulty request only after a click", async () => {
    const page = await app.open(`/oauth/authorize?${await localAssistant()}`);
    expect((await answerAfter(page, "Deny")).get("error")).toBe("access_denied");
    await page.goto(`/oauth/authorize?${await localAssistant({ resource: "https://other.example/mcp" })}`);
    await page.getByText("This server grants access only to").waitFor();
    expect((await answerAfter(page, `Go back to ${new URL(callback).host}`)).get("error")).toBe(
      "invalid_target",
    );
    await page.goto(`/oauth/authorize?${await localAssistant({ redirect_uri: `${callback}/other` })}`);
    await page.getByText("an address that the client has not registered").waitFor();
    expect(await page.getByRole("button").count()).toBe(0);
  });

  test("can be opened in a pop-up by another site, but neither framed nor answered by it", async () => {
    const { server } = app;
    const project = await server.project();
    const query = await localAssistant();
    const address = `${server.url}/oauth/authorize?${query}`;
    // The other site differs only in its port, so the browser sends it the session's cookie too.
    const page = await app.open(app.provider);
    await page.setContent(`<iframe src="${address}"></iframe>`);
    expect(await page.frames()[1].locator("#root").count()).toBe(0);
    expect(app.faults.splice(0).join()).toContain("frame-ancestors");

    const data = { query, consent: { name: "Helper", projects: [project.name], role: "write" } };
    const url = `${server.url}/api/v1/consent`;
    const forge = (request) =>
      fetch(request.url, {
        method: "POST",
        mode: "no-cors",
        credentials: "include",
        body: request.body,
      }).catch(() => {});
    await page.evaluate(forge, { url, body: JSON.stringify(data) });
    for (const headers of [{}, { "x-cairn-csrf": "1", origin: app.provider }])
      expect((await page.request.post(url, { data, headers })).status()).toBe(403);
    expect((await server.admin.sdk.tokens({ project: project.name })).tokens).toEqual([]);

    const [popup] = await Promise.all([
      page.waitForEvent("popup"),
      page.evaluate((to) => void window.open(to), address),
    ]);
    await answerAfter(popup, "Deny");
    expect(await popup.evaluate("window.opener !== null")).toBe(true);
  });
});
