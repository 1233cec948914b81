import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";
import { Assistant, CALLBACK, databaseOf } from "./support.ts";

const server = sharedServer();
const DAY_MS = 24 * 3600 * 1000;
const INVALID_GRANT = { status: 400, error: "invalid_grant" };

async function setUp(metadata) {
  const [project, assistant] = await Promise.all([
    server.project(),
    Assistant.register(server.url, metadata),
  ]);
  const { admin } = server;
  return {
    project,
    assistant,
    answer: (changes) => assistant.answerOf(admin, { projects: [project.name] }, changes),
    connect: () => assistant.connect(admin, [project]),
    agents: async () =>
      (await admin.sdk.tokens({ project: project.name })).tokens.filter((token) => token.for),
    lastEvent: async () => (await admin.sdk.audit({ project: project.name, limit: 1 })).events[0],
  };
}

test("a 401 leads to the metadata, which names the address as it was given", async () => {
  const reply = await fetch(`${server.url}/mcp?project=deal`, { method: "POST" });
  const address = `${server.url}/.well-known/oauth-protected-resource/mcp?project=deal`;
  expect([reply.status, reply.headers.get("www-authenticate")]).toEqual([
    401,
    `Bearer realm="Cairn", resource_metadata="${address}", scope="read write"`,
  ]);
  expect(await (await fetch(address)).json()).toMatchObject({
    resource: `${server.url}/mcp?project=deal`,
    authorization_servers: [server.url],
  });
  // Claude and ChatGPT choose how to register, and whether to go on at all, by these.
  expect(await (await fetch(`${server.url}/.well-known/oauth-authorization-server`)).json()).toMatchObject({
    issuer: server.url,
    code_challenge_methods_supported: ["S256"],
    client_id_metadata_document_supported: true,
    token_endpoint_auth_methods_supported: expect.arrayContaining(["none"]),
    authorization_response_iss_parameter_supported: true,
  });
});

test("a grant is an agent in the list, in history and in the audit log, and is revoked like one", async () => {
  const { project, assistant, connect, agents, lastEvent } = await setUp();
  const tokens = await connect();
  const person = (await server.admin.sdk.me()).actor.name;
  expect(tokens).toMatchObject({ token_type: "Bearer", scope: "read write" });
  expect(await assistant.reach(tokens, project)).toBe("write");
  expect(await assistant.reach(tokens, await server.project())).toBe("nothing");
  expect((await project.log()).changes[0].actor).toEqual({ name: "Helper", kind: "agent", for: person });
  const [{ id }] = await agents();
  expect((await server.admin.ok(["token", "list", "--project", project.name])).tokens).toMatchObject([
    { id, name: "Helper", for: person, role: "write", projects: [project.name] },
  ]);
  expect(await lastEvent()).toMatchObject({
    action: "token.create",
    actor: { name: person },
    details: { id, client: assistant.id, sentTo: "assistant.example" },
  });

  await server.admin.ok(["token", "revoke", id]);
  expect(await assistant.reach(tokens, project)).toBe(401);
  expect(await assistant.refresh(tokens)).toMatchObject(INVALID_GRANT);
});

test("a grant never has more than its person, and does not return with them", async () => {
  const { project, assistant } = await setUp();
  const [other, closed] = [await server.project(), await server.project()];
  const member = server.user((await project.addMember("Mina", "write")).token);
  await other.addMember("Mina", "read");
  await expect(assistant.connect(member, [project, closed])).rejects.toMatchObject({ status: 404 });
  expect(await assistant.connect(member, [other])).toMatchObject({ scope: "read" });
  const tokens = await assistant.connect(member, [project, other]);
  const reach = async () => [await assistant.reach(tokens, project), await assistant.reach(tokens, other)];
  expect(await reach()).toEqual(["write", "read"]);
  await project.addMember("Mina", "read");
  expect(await reach()).toEqual(["read", "read"]);
  await project.removeMember("Mina");
  await project.addMember("Mina", "write");
  expect(await reach()).toEqual(["nothing", "read"]);
  await other.removeMember("Mina");
  expect(await reach()).toEqual([401, 401]);
  expect(await assistant.refresh(tokens)).toMatchObject(INVALID_GRANT);
});

test("an agent cannot consent, and an assistant cannot have a person's name", async () => {
  const { project, assistant } = await setUp();
  const agent = await server.agent(project, "scribe");
  await expect(assistant.connect(agent, [project])).rejects.toMatchObject({ code: "forbidden" });
  const { name } = (await server.admin.sdk.me()).actor;
  await expect(assistant.connect(server.admin, [project], { name })).rejects.toMatchObject({
    code: "exists",
  });
});

test("the role is the lesser of the one asked for and the one chosen, also after a refresh", async () => {
  const { project, assistant, answer } = await setUp();
  const asked = await assistant.redeem((await answer({ scope: "read offline_access" })).code);
  const chosen = await assistant.connect(server.admin, [project], { role: "read" });
  for (const first of [asked, chosen]) {
    const tokens = await assistant.refresh(first, { scope: "read write" });
    expect([tokens.scope, await assistant.reach(tokens, project)]).toEqual(["read", "read"]);
  }
});

test("a person who gave only reading is not asked again when the assistant tries to write", async () => {
  const { project, assistant } = await setUp();
  const reader = server.user((await project.addMember("Only a reader", "read")).token);
  for (const tokens of [
    await assistant.connect(server.admin, [project], { role: "read" }),
    await assistant.connect(reader, [project], { role: "write" }),
  ]) {
    const reply = await assistant.callTool(tokens, "write", {
      project: project.name,
      path: "a.md",
      text: "A",
    });
    expect([reply.status, reply.headers.get("www-authenticate")]).toEqual([200, null]);
    expect(await reply.text()).toMatch(/"forbidden".*connected again.*"isError":true/);
  }
});

test("a client that asked only to read gets a challenge for more scope when it writes", async () => {
  const { project, assistant, answer } = await setUp();
  const tokens = await assistant.redeem((await answer({ scope: "read" })).code);
  const reply = await assistant.callTool(tokens, "write", { project: project.name, path: "a.md", text: "A" });
  expect([reply.status, (await reply.json()).code]).toEqual([403, "forbidden"]);
  expect(reply.headers.get("www-authenticate")).toMatch(/error="insufficient_scope".*scope="read write"/);
});

test("a write that is repeated with its key after a refresh is applied once", async () => {
  const { project, assistant, connect } = await setUp();
  const first = await connect();
  const input = { project: project.name, path: "log.md", text: "A line\n", key: "once" };
  await (await assistant.callTool(first, "append", input)).text();
  // Tokens that are signed in one second are the same.
  await sleep(1000);
  const repeat = await assistant.callTool(await assistant.refresh(first), "append", input);
  expect(await repeat.text()).not.toContain("isError");
  expect(await textOf(project, "log.md")).toBe("A line\n");
});

test("an access token is good only for MCP at the address that it was issued for", async () => {
  const { project, assistant, connect } = await setUp();
  const tokens = await connect();
  for (const secret of [tokens.access_token, `tools-${tokens.access_token}`, tokens.refresh_token])
    for (const path of [
      "/api/v1/me",
      `/api/v1/projects/${project.name}/log`,
      `/git/${project.name}.git/info/refs`,
    ])
      expect((await server.user(secret).http("GET", path)).status).toBe(401);
  const elsewhere = new Assistant(server.url.replace("127.0.0.1", "localhost"), assistant.id);
  expect(await elsewhere.reach(tokens, project)).toBe(401);
  for (const access_token of [tokens.refresh_token, (await project.credential()).credential])
    expect(await assistant.reach({ access_token }, project)).toBe(401);
});

test("a denial, or a faulty request, goes back to the client and grants nothing", async () => {
  const { assistant, answer, agents } = await setUp({ redirect_uris: [CALLBACK, `${CALLBACK}?team=1`] });
  const common = { to: CALLBACK, state: "a b&c", iss: server.url };
  expect(await assistant.answerOf(server.admin, undefined, { redirect_uri: `${CALLBACK}?team=1` })).toEqual({
    ...common,
    team: "1",
    error: "access_denied",
  });
  for (const [error, changes] of [
    ["invalid_request", { code_challenge: undefined }],
    ["invalid_request", { code_challenge: "short" }],
    ["invalid_request", { code_challenge_method: "plain" }],
    ["invalid_request", { code_challenge_method: undefined }],
    ["unsupported_response_type", { response_type: "token" }],
    ["invalid_target", { resource: "https://other.example/mcp" }],
    ["invalid_target", { resource: `${server.url}/api/v1` }],
  ])
    expect(await answer(changes)).toEqual({ ...common, error, error_description: expect.any(String) });
  expect(await agents()).toEqual([]);
});

test("no answer goes to an address that is not registered, but for the port on loopback", async () => {
  const { answer } = await setUp({ redirect_uris: [CALLBACK, "http://localhost/callback"] });
  for (const redirect_uri of [
    undefined,
    `${CALLBACK}/more`,
    `${CALLBACK}?next=1`,
    `${CALLBACK}#part`,
    "https://assistant.example:8443/callback",
    "http://localhost:1@other.example/callback",
    "http://localhost:99999/callback",
    "http://localhost:3118/other",
  ])
    await expect(answer({ redirect_uri }), redirect_uri).rejects.toMatchObject({ status: 400 });
  for (const client_id of ["unknown", "a\0b", undefined])
    await expect(answer({ client_id })).rejects.toMatchObject({ status: 400 });
  const redirect_uri = "http://localhost:3118/callback";
  expect(await answer({ redirect_uri })).toMatchObject({ to: redirect_uri, code: expect.any(String) });
});

test("a code needs its client, verifier, address and resource, and a second use ends the grant", async () => {
  const { project, assistant, answer, lastEvent } = await setUp();
  const { code } = await answer();
  for (const [error, changes] of [
    ["invalid_grant", { code_verifier: "x".repeat(43) }],
    ["invalid_grant", { code_verifier: undefined }],
    ["invalid_grant", { redirect_uri: `${CALLBACK}/more` }],
    ["invalid_grant", { client_id: (await Assistant.register(server.url)).id }],
    ["invalid_grant", { code: "unknown" }],
    ["invalid_target", { resource: "https://other.example/mcp" }],
    ["unauthorized_client", { grant_type: "client_credentials" }],
    ["unsupported_grant_type", { grant_type: "other" }],
  ])
    expect(await assistant.redeem(code, changes), JSON.stringify(changes)).toMatchObject({
      status: 400,
      error,
    });
  expect(await assistant.redeem(code, { client_id: "unknown" })).toMatchObject({
    status: 401,
    error: "invalid_client",
  });

  const tokens = await assistant.redeem(code, { redirect_uri: undefined });
  expect(await assistant.redeem(code, { code_verifier: "x".repeat(43) })).toMatchObject(INVALID_GRANT);
  expect(await assistant.reach(tokens, project)).toBe("write");
  expect(await assistant.redeem(code)).toMatchObject(INVALID_GRANT);
  expect(await assistant.reach(tokens, project)).toBe(401);
  expect(await lastEvent()).toMatchObject({
    action: "token.revoke",
    details: { reason: "its authorization code was used twice" },
  });
});

test.each(["after the next one", "a minute later"])(
  "a refresh token used again %s ends the grant",
  async (when) => {
    const { project, assistant, connect, agents } = await setUp();
    const first = await connect();
    const stranger = await Assistant.register(server.url);
    expect(await stranger.refresh(first)).toMatchObject(INVALID_GRANT);
    expect(await assistant.refresh(first, { resource: CALLBACK })).toMatchObject({ error: "invalid_target" });
    let latest = await assistant.refresh(first);
    expect(latest.refresh_token).not.toBe(first.refresh_token);
    expect(await assistant.refresh(first)).toMatchObject({ refresh_token: latest.refresh_token });
    if (when === "after the next one") latest = await assistant.refresh(latest);
    else {
      const grants = (await databaseOf(server))
        .updateTable("oauth_grants")
        .where("client", "=", assistant.id);
      await grants.set({ refreshed_at: Date.now() - 60_000 }).execute();
    }
    expect(await assistant.reach(latest, project)).toBe("write");
    expect(await assistant.refresh(first)).toMatchObject(INVALID_GRANT);
    expect(await assistant.refresh(latest)).toMatchObject(INVALID_GRANT);
    expect([await assistant.reach(latest, project), await agents()]).toEqual([401, []]);
  },
);

test("a code lasts 5 minutes, and a grant 90 days from its last refresh", async () => {
  const { project, assistant, answer, connect, agents } = await setUp();
  const database = await databaseOf(server);
  const leftMs = async () => Date.parse((await agents())[0].expiresAt) - Date.now();
  const expireIn = async (ms) => {
    const [{ id }] = await agents();
    await database
      .updateTable("tokens")
      .set({ expires_at: Date.now() + ms })
      .where("id", "=", id)
      .execute();
  };
  const { code } = await answer();
  expect(await leftMs()).toBeLessThanOrEqual(300_000);
  await expireIn(-1);
  expect(await assistant.redeem(code)).toMatchObject(INVALID_GRANT);

  const first = await connect();
  await expireIn(DAY_MS);
  const tokens = await assistant.refresh(first);
  expect(Math.round((await leftMs()) / DAY_MS)).toBe(90);
  await expireIn(-1);
  expect(await assistant.reach(tokens, project)).toBe(401);
  expect(await assistant.refresh(tokens)).toMatchObject(INVALID_GRANT);
});

test.each(["access_token", "refresh_token"])("a client ends its grant by revoking its %s", async (kind) => {
  const { project, assistant, connect, agents } = await setUp();
  const tokens = await connect();
  for (const token of ["unknown", server.admin.token, tokens[kind], tokens[kind]])
    expect(await assistant.post("/oauth/revoke", { token })).toEqual({ status: 200 });
  expect([await assistant.reach(tokens, project), await agents()]).toEqual([401, []]);
});

test("a client with a secret must show it, and no secret is stored or logged", async () => {
  const { assistant, answer } = await setUp({ token_endpoint_auth_method: undefined });
  const { client_secret } = assistant.registration;
  const refused = { status: 401, error: "invalid_client" };
  const { code } = await answer();
  expect(await assistant.redeem(code)).toMatchObject(refused);
  expect(await assistant.redeem(code, { client_secret: "wrong" })).toMatchObject(refused);
  const authorization = `Basic ${btoa(`${assistant.id}:${client_secret}`)}`;
  const first = await assistant.redeem(code, { client_id: undefined }, { authorization });
  expect(await assistant.refresh(first)).toMatchObject(refused);
  const tokens = await assistant.refresh(first, { client_secret });
  expect(tokens.status).toBe(200);

  const database = await databaseOf(server);
  const tables = ["oauth_clients", "oauth_grants", "tokens", "answers", "audit"];
  const kept = JSON.stringify(
    await Promise.all(tables.map((table) => database.selectFrom(table).selectAll().execute())),
  );
  expect(kept).toContain(assistant.id);
  for (const secret of [client_secret, code, tokens.access_token, tokens.refresh_token])
    for (const part of [secret.slice(6, 38), secret.slice(-32)])
      expect(kept + server.log).not.toContain(part);
});
