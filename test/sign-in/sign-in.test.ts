import { once } from "node:events";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { PROXY_HOST, SERVER_HOST, startProxy } from "../network/support.ts";
import { lacks } from "../support/needs.ts";
import { TestServer } from "../support/server.ts";
import { freePort } from "../support/services.ts";

const PASSWORD = "correct horse battery";
let server: TestServer;
let provider: { close(): void };

/** Keeps cookies as a browser does. */
class Browser {
  cookies = new Map();

  constructor(public home = server.url) {}

  async fetch(url, init = {}) {
    const cookie = [...this.cookies].map((pair) => pair.join("=")).join("; ");
    const reply = await fetch(new URL(url, this.home), {
      redirect: "manual",
      ...init,
      headers: { cookie, ...init.headers },
    });
    for (const line of reply.headers.getSetCookie())
      this.cookies.set(...line.split(";")[0].split(/=(.*)/, 2));
    return reply;
  }

  api(method, route, body, headers = { "x-cairn-csrf": "1" }) {
    return this.fetch(`/api/v1${route}`, { method, headers, body: body && JSON.stringify(body) });
  }

  async person() {
    return (await (await this.api("GET", "/session")).json()).person;
  }

  useLink({ url }, newcomer) {
    return this.api("POST", "/links/use", { secret: url.split("#")[1], newcomer });
  }

  /** Goes through the provider's own sign-in and consent forms, and returns where Cairn sends it in the end. */
  async signInWithProvider(login, start = {}) {
    let { url } = await (await this.api("POST", "/session/provider", start)).json();
    for (;;) {
      let reply = await this.fetch(url);
      if (url.startsWith(this.home)) return reply.headers.get("location");
      const prompt = /name="prompt" value="(\w+)"/.exec(await reply.text())?.[1];
      if (prompt)
        reply = await this.fetch(url, {
          method: "POST",
          body: new URLSearchParams({ prompt, login, password: "any" }),
        });
      url = new URL(reply.headers.get("location"), url).href;
    }
  }
}

/** A server, and the real provider that it signs people in with. */
async function startBoth({ args = [], offers, wantsPost = false, host = "127.0.0.1", env = {} } = {}) {
  // The provider remarks on every default that is meant only for development.
  for (const level of ["info", "warn"]) vi.spyOn(console, level).mockImplementation(() => {});
  const { default: Provider } = await import("oidc-provider");
  const port = await freePort();
  const issuer = `http://${host}:${port}`;
  const server = await TestServer.start({
    args: ["--oidc-issuer", issuer, "--oidc-client", "cairn", ...args],
    env: { CAIRN_OIDC_SECRET: "shared secret", ...env },
  });
  const app = new Provider(issuer, {
    ...(offers && { clientAuthMethods: offers }),
    clients: [
      {
        client_id: "cairn",
        client_secret: "shared secret",
        redirect_uris: [`${server.url}/api/v1/session/provider`],
        token_endpoint_auth_method: wantsPost ? "client_secret_post" : "client_secret_basic",
      },
    ],
    claims: { profile: ["name"], email: ["email"] },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, name: sub.split("#")[0] }) }),
  });
  // By itself it takes either way from any client.
  app.use((call, next) => {
    if (call.path !== "/token" || wantsPost !== Boolean(call.get("authorization"))) return next();
    Object.assign(call, { status: 401, body: { error: "invalid_client" } });
  });
  const provider = app.listen(port, host);
  await once(provider, "listening");
  return { server, provider };
}

beforeAll(async () => {
  ({ server, provider } = await startBoth());
});
afterAll(async () => {
  provider.close();
  await server.remove();
});

test("a sign-in link works once, and sets a cookie that scripts cannot read", async () => {
  const link = await server.admin.ok(["web"]);
  const browser = new Browser();
  expect((await browser.useLink(link)).headers.get("set-cookie")).toMatch(/HttpOnly; SameSite=Lax/);
  expect(await browser.person()).toMatchObject({ admin: true, hasPassword: false });
  expect((await new Browser().useLink(link)).status).toBe(404);
});

test("a cookie alone changes nothing, and no other site's page is served", async () => {
  const browser = new Browser();
  await browser.useLink(await server.admin.ok(["web"]));
  expect((await browser.api("POST", "/projects", { name: "forged" }, {})).status).toBe(403);
  expect(
    (
      await browser.api(
        "POST",
        "/projects",
        { name: "forged" },
        { "x-cairn-csrf": "1", origin: "http://other.example" },
      )
    ).status,
  ).toBe(403);
  expect((await browser.api("POST", "/projects", { name: "meant" })).status).toBe(201);
});

test("an invited person joins, signs out and in, and their agent outlives the session", async () => {
  const project = await server.project({ "a.md": "a\n" });
  const link = await server.admin.ok(["member", "invite", "--project", project.name]);
  const browser = new Browser();
  expect((await browser.useLink(link, { name: "editor", password: "short" })).status).toBe(400);
  await browser.useLink(link, { name: "editor", password: PASSWORD });
  expect(await project.members()).toContainEqual({ name: "editor", role: "write" });
  const { token } = await (
    await browser.api("POST", "/tokens", { name: "helper", projects: [project.name] })
  ).json();

  const stolen = Object.assign(new Browser(), { cookies: new Map(browser.cookies) });
  await browser.api("DELETE", "/session");
  expect((await stolen.api("GET", `/projects/${project.name}`)).status).toBe(401);
  expect((await server.user(token).sdk.project(project.name).state()).seq).toBe(1);

  expect((await browser.api("POST", "/session", { name: "editor", password: "wrong" })).status).toBe(401);
  await browser.api("POST", "/session", { name: "Editor", password: PASSWORD });
  expect(await browser.person()).toMatchObject({ name: "editor", admin: false });
});

test("a new password needs the old one, and ends the other sessions", async () => {
  const [here, there] = [new Browser(), new Browser()];
  await here.useLink(await (await server.project()).invite("read"), { name: "changer", password: PASSWORD });
  await there.api("POST", "/session", { name: "changer", password: PASSWORD });
  expect(
    (await here.api("PUT", "/me/password", { password: "another long one", current: "wrong" })).status,
  ).toBe(403);
  await here.api("PUT", "/me/password", { password: "another long one", current: PASSWORD });
  expect([await there.person(), (await here.person()).name]).toEqual([null, "changer"]);
});

test("adding someone who signs in yields no token of theirs, unless an admin lets them back in", async () => {
  const [home, other] = [await server.project(), await server.project()];
  const browser = new Browser();
  await browser.useLink(await home.invite("read"), { name: "absent", password: PASSWORD });
  await browser.api("DELETE", "/session");
  const owner = server.user((await other.addMember("other-owner", "owner")).token).sdk.project(other.name);
  for (const adder of [owner, owner, home])
    expect((await adder.addMember("absent", "write")).token).toBeUndefined();

  await browser.api("POST", "/session", { name: "absent", password: PASSWORD });
  const { token } = await home.addMember("absent", "write");
  await browser.useLink(await server.user(token).ok(["web"]));
  expect((await browser.api("PUT", "/me/password", { password: "one to remember" })).status).toBe(200);
  expect((await server.admin.sdk.audit({ project: home.name })).events[0].details.token).toBeTypeOf("string");
});

test("an agent gets no link and sets no password, and an invitation lapses with its maker's role", async () => {
  const project = await server.project();
  const agent = await server.agent(project, "agent");
  expect(await agent.json(["web"])).toMatchObject({ exit: 4 });
  await expect(agent.sdk.account.setPassword({ password: PASSWORD })).rejects.toMatchObject({
    code: "forbidden",
  });

  const { token } = await project.addMember("deputy", "owner");
  const link = await server.user(token).sdk.project(project.name).invite("owner");
  await project.addMember("deputy", "write");
  expect((await new Browser().useLink(link, { name: "late", password: PASSWORD })).status).toBe(404);
});

test("the provider lets in only those who are invited or known, and a name gives nobody another's account", async () => {
  expect(await new Browser().signInWithProvider("analyst#1")).toBe("/sign-in?problem=forbidden");
  const project = await server.project();
  const invitation = async () => (await project.invite("read")).url.split("#")[1];
  expect(
    await new Browser().signInWithProvider("analyst#1", { invitation: await invitation(), returnTo: "/p/x" }),
  ).toBe("/p/x");

  const [again, namesake] = [new Browser(), new Browser()];
  await again.signInWithProvider("analyst#1");
  await namesake.signInWithProvider("analyst#2", { invitation: await invitation() });
  expect([(await again.person()).name, (await namesake.person()).name]).toEqual(["analyst", "analyst 2"]);
  expect((await again.api("POST", "/session/provider", { returnTo: "//other.example" })).status).toBe(400);
  expect((await new Browser().fetch("/api/v1/session/provider?code=x&state=y")).headers.get("location")).toBe(
    "/sign-in?problem=unauthorized",
  );
});

test("linking an account that is another person's says so, and changes nothing", async () => {
  const project = await server.project();
  const [holder, linker] = [new Browser(), new Browser()];
  await holder.signInWithProvider("holder#1", {
    invitation: (await project.invite("read")).url.split("#")[1],
  });
  await linker.useLink(await project.invite("read"), { name: "linker", password: PASSWORD });
  expect(await linker.signInWithProvider("holder#1", { returnTo: "/account" })).toBe(
    "/sign-in?problem=exists",
  );
  expect([(await linker.person()).name, (await holder.person()).name]).toEqual(["linker", "holder"]);
});

test("guessing a password is slowed down", async () => {
  const guesses = Array.from({ length: 12 }, () =>
    new Browser().api("POST", "/session", { name: "target", password: "guess" }),
  );
  const statuses = (await Promise.all(guesses)).map(({ status }) => status);
  expect(statuses.toSorted()).toEqual([...Array(10).fill(401), 429, 429]);
});

test.for([
  ["it offers nothing else", { offers: ["client_secret_post"] }, true],
  ["--oidc-auth says so", { args: ["--oidc-auth", "client_secret_post"] }, true],
  ["neither holds, the log names the option", {}, false],
])("a provider wants the secret in the body: if %s", async ([, options, getsIn]) => {
  const args = ["--oidc-admit", "all", ...(options.args ?? [])];
  const own = await startBoth({ ...options, args, wantsPost: true });
  onTestFinished(() => own.provider.close() && own.server.remove());
  const browser = new Browser(own.server.url);
  await browser.signInWithProvider("analyst");
  expect((await browser.person())?.name).toBe(getsIn ? "analyst" : undefined);
  expect(own.server.log.includes("--oidc-auth")).toBe(!getsIn);
});

test.skipIf(lacks("tinyproxy"))(
  "the server reaches the provider through the environment's proxy",
  async () => {
    const proxy = await startProxy(server.sandbox.folder());
    onTestFinished(() => proxy.close());
    const own = await startBoth({
      args: ["--oidc-admit", "all"],
      host: SERVER_HOST,
      env: { HTTP_PROXY: proxy.url },
    });
    onTestFinished(() => own.provider.close() && own.server.remove());
    const proxied = [];
    own.provider.prependListener(
      "request",
      ({ url, socket }) => socket.remoteAddress === PROXY_HOST && proxied.push(url),
    );
    const browser = new Browser(own.server.url);
    await browser.signInWithProvider("Ada");
    expect(await browser.person()).toMatchObject({ name: "Ada" });
    expect(proxied).toEqual(["/.well-known/openid-configuration", "/token", "/me"]);

    proxy.close();
    await new Browser(own.server.url).signInWithProvider("Ada");
    await vi.waitFor(() => expect(own.server.log).toContain(`the proxy ${proxy.origin} (HTTP_PROXY)`));
  },
);
